import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks._microphone import RATE, clap, clock, note, room, scene, talk, through, with_hiss
from tests.microphone import hear, kinds, of, pitches, tune


def hum(hertz, seconds):
    return 0.01 * sum(np.sin(2 * np.pi * hertz * k * clock(seconds) + k * k) / k for k in range(1, 12))


def rumble(seconds):
    return lfilter([0.002], [1, -0.98], np.random.default_rng(0).normal(size=round(seconds * RATE)))


@pytest.mark.parametrize("hertz", [50, 60, 120, 147])
def test_a_drone_from_the_first_sample_is_nobody_and_hides_nobody(hertz):
    heard = hear(with_hiss(hum(hertz, 3.1) + 0.1 * tune([64], start=2)))
    assert (kinds(heard), pitches(heard)) == (["onset", "call", "release"], [64])


@pytest.mark.parametrize("hertz", [50, 60, 100, 120])
def test_mains_hum_that_is_switched_on_holds_nobody_back_for_a_second(hertz):
    heard = hear(with_hiss(scene(4, [(1, hum(hertz, 3))])), patience=60)
    assert heard[-1].kind == "release"
    assert heard[-1].known_at < 2


def test_the_empty_first_blocks_of_a_sound_card_do_not_make_a_drone_somebody():
    assert hear(np.r_[np.zeros(1024), with_hiss(hum(147, 2))]) == []


@pytest.mark.parametrize("start", [0.04, 0.2])
@pytest.mark.parametrize("microphone", [with_hiss, np.asarray])
def test_a_singer_who_begins_at_once_is_heard(start, microphone):
    assert pitches(hear(microphone(tune([57, 60], start=start)))) == [57, 60]


def test_a_take_trimmed_to_its_first_note_loses_no_other():
    assert pitches(hear(with_hiss(tune([57, 57, 60], start=0))))[-2:] == [57, 60]


def test_noise_that_swells_and_fades_is_nobody():
    assert hear(with_hiss(rumble(16) * 10 ** -np.cos(2 * np.pi * clock(16) / 16))) == []


def test_a_room_that_falls_quiet_is_heard_keenly_at_once():
    assert pitches(hear(with_hiss(scene(4.6, [(0, 10 * rumble(3)), (3.5, 0.05 * note(55))])))) == [55]


def test_a_dropout_is_nobody():
    audio = with_hiss(hum(147, 3) + rumble(3))
    audio[RATE : RATE + 5000] = 0
    assert of("call", hear(audio)) == []


def test_a_stuck_note_becomes_background_and_a_voice_is_heard_over_it():
    heard = hear(with_hiss(scene(8, [(0.5, 5 * hum(220, 8)), (6, note(64))])), patience=3)
    assert kinds(heard) == ["onset", "call", "release"] * 2
    assert heard[2].time == pytest.approx(3.5, abs=0.05)
    assert pitches(heard) == [57, 64]


def test_chatter_becomes_background_and_a_clear_voice_is_heard_over_it():
    rng = np.random.default_rng(0)
    sounds = [(0.5, talk(13, rng, 48)), (0.5, talk(13, rng, 56)), (11, 3 * note(67, 1))]
    heard = hear(with_hiss(scene(13.5, sounds)), patience=5)
    assert of("release", heard)[0].time == pytest.approx(5.5, abs=1)
    assert pitches(each for each in heard if each.time > 6.5) == [67]
    assert not [each for each in heard if 6.5 < each.time < 10.9]


def test_a_melody_in_a_hall_never_becomes_background():
    keys = [48, 67, 55, 79, 60, 72] * 2
    assert pitches(hear(with_hiss(through(tune(keys, "plucked"), room(2.5, 0))), patience=2)) == keys


def test_steady_clapping_never_becomes_background():
    rng = np.random.default_rng(0)
    claps = [(0.5 + index / 4, clap(rng)) for index in range(24)]
    assert pitches(hear(with_hiss(scene(7, claps)), patience=2)) == [None] * 24


def test_sensitivity_moves_the_least_that_is_heard():
    faint, soft = (with_hiss(gain * tune([76], "bowed")) for gain in (0.003, 0.03))
    assert (pitches(hear(faint)), pitches(hear(faint, sensitivity=7))) == ([], [76])
    assert (pitches(hear(soft)), pitches(hear(soft, sensitivity=-20))) == ([76], [])
