import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from benchmarks._microphone import INSTRUMENTS, RATE, clap, clock, glide, note, room, scene, talk, through, with_hiss
from tests.microphone import hear, hear_all, kinds, of, pitches, tune, whistle
from tests.sounds import rendered, synthesizer, tone
from ttaudio.hearing.listener import Listener

TUNE = [48, 67, 55, 79, 60, 72]


@pytest.mark.parametrize("instrument", INSTRUMENTS)
def test_each_note_is_one_call_with_its_pitch_and_time(instrument):
    calls = of("call", hear(with_hiss(tune(TUNE, instrument))))
    assert [call.pitch for call in calls] == pytest.approx(TUNE, abs=0.5)
    assert [call.time for call in calls] == pytest.approx(0.5 + 0.6 * np.arange(6), abs=0.02)
    assert np.median([call.known_at - call.time for call in calls]) < 0.07


def test_notes_are_heard_through_the_reverberation_of_those_before():
    assert pitches(hear(with_hiss(through(tune(TUNE, "plucked"), room(1.5, 0, direct=-3))))) == TUNE


@pytest.mark.parametrize("pitch", [28, 33, 36, 45, 88, 100, 108])
def test_the_range_runs_from_a_bass_to_a_whistle(pitch):
    assert pitches(hear(tune([pitch], "plucked"))) == [pitch]


def test_a_pitch_between_semitones_is_not_rounded():
    assert of("call", hear(with_hiss(tune([60.4], "bowed"))))[0].pitch == pytest.approx(60.4, abs=0.05)


def test_the_onset_comes_within_20_ms_and_does_not_wait_for_the_pitch():
    onset, call, _ = hear(with_hiss(tune([45])))
    assert (onset.kind, onset.pitch) == ("onset", None)
    assert 0.5 < onset.known_at < 0.52 < call.known_at


def test_a_note_struck_again_while_it_rings_is_a_new_call():
    strokes = [(0.5 + 0.2 * index, note(67, 0.6, "struck")) for index in range(5)]
    assert pitches(hear(with_hiss(scene(2.5, strokes)))) == [67] * 5


def test_legato_is_several_calls_in_one_sound():
    line = np.convolve(np.repeat([57, 57, 59, 60, 64, 62], RATE * 3 // 10), np.full(1500, 1 / 1500), "valid")
    heard = hear(with_hiss(scene(3, [(0.5, glide(line))])))
    assert kinds(heard) == ["onset", *["call"] * 5, "release"]
    assert pitches(heard) == [57, 59, 60, 64, 62]
    assert [call.time for call in heard[2:-1]] == pytest.approx([1.09, 1.39, 1.69, 1.99], abs=0.04)


@pytest.mark.parametrize(("depth", "speed"), [(0.3, 4.5), (0.6, 5.5), (1.0, 6.5)])
def test_vibrato_is_one_call(depth, speed):
    time = clock(2.5)
    line = 62 + depth * np.minimum(1, time / 0.4) * np.sin(2 * np.pi * speed * time)
    heard = hear(with_hiss(scene(3.5, [(0.5, glide(line))])))
    assert kinds(heard) == ["onset", "call", "release"]
    assert heard[-1].time == pytest.approx(3, abs=0.08)


def test_a_trill_soon_becomes_one_note():
    line = 62 + np.sin(2 * np.pi * 4.5 * clock(2.5))
    assert 1 <= len(of("call", hear(with_hiss(scene(3.5, [(0.5, glide(line))]))))) <= 3


def test_a_swell_from_nothing_is_heard():
    swell = note(64, 3, "flute") * 10 ** (np.minimum(clock(3) - 2, 0) * 1.2)
    assert pitches(hear(with_hiss(scene(4, [(0.5, swell)])))) == [64]


@pytest.mark.parametrize(("decay", "within"), [(0.05, 0.12), (0.6, 0.25), (1.8, 0.8)])
def test_the_release_does_not_wait_for_the_room_to_die_away(decay, within):
    audio = through(scene(4, [(0.5, note(57, 1.5))]), room(decay, 1))
    (release,) = of("release", hear(with_hiss(audio)))
    assert 2 < release.known_at < 2 + within


def test_claps_are_calls_without_pitch():
    rng, times = np.random.default_rng(0), 0.5 + 0.15 * np.arange(8)
    calls = of("call", hear(with_hiss(scene(2.2, [(time, clap(rng)) for time in times]))))
    assert [call.pitch for call in calls] == [None] * 8
    assert [call.time for call in calls] == pytest.approx(times, abs=0.01)


def test_soft_stamps_on_a_floor_are_heard_in_a_noisy_room():
    rng, times, time = np.random.default_rng(0), 2 + 0.6 * np.arange(8), clock(0.4)
    stamp = 0.012 * np.sin(2 * np.pi * 70 * time) * time / 0.04 * np.exp(1 - time / 0.04)
    noise = lfilter([1], [1, -0.9], rng.normal(0, 0.0012, 7 * RATE))
    calls = of("call", hear(noise + scene(7, [(at, stamp) for at in times])))
    assert [call.time for call in calls] == pytest.approx(times, abs=0.05)


def test_speech_is_one_sound_through_its_stops():
    heard = hear(with_hiss(scene(5.5, [(0.5, talk(4, np.random.default_rng(1)))])))
    (release,) = of("release", heard)
    assert release.time > 4.35
    assert of("call", heard)


def test_the_gain_changes_nothing():
    audio = with_hiss(tune(TUNE, "plucked"))
    loud, quiet = hear(4 * audio), hear(audio / 16)
    assert kinds(loud) == kinds(quiet)
    assert [call.known_at for call in of("call", loud)] == [call.known_at for call in of("call", quiet)]
    assert [each.strength for each in loud] == pytest.approx([each.strength for each in quiet], abs=0.01)


def test_strength_follows_the_playing():
    notes = [(0.5 + 0.6 * index, gain * note(60, 0.4, "plucked")) for index, gain in enumerate([1, 0.25, 3])]
    usual, soft, loud = (call.strength for call in of("call", hear(with_hiss(scene(2.5, notes)))))
    assert 0 < soft < usual - 0.2 < loud - 0.4 <= 0.6


@pytest.mark.parametrize("rate", [8000, 11_025, 44_100, 96_000, 192_000])
def test_any_rate_is_heard_in_tune(rate):
    (call,) = of("call", hear(with_hiss(scene(1.2, [(0.5, note(69, 0.4, "plucked", rate))], rate)), rate=rate))
    assert (call.pitch, call.time) == (pytest.approx(69, abs=0.05), pytest.approx(0.5, abs=0.01))


@pytest.mark.parametrize("gains", [(1, 0), (0, 0, 0, 1), (1, 1), (1, -1)])
def test_the_voice_may_be_on_any_channels_either_way_round(gains):
    assert pitches(hear(with_hiss(np.outer(tune([60, 64]), gains)))) == [60, 64]


def test_separate_channels_are_heard_at_the_same_time():
    audio = with_hiss(np.c_[tune([50]), 0 * tune([50]), tune([71])])
    calls = of("call", hear(audio, separate=[1]))
    assert sorted((call.source.channel, round(call.pitch)) for call in calls) == [(1, 50), (2, 71)]


@given(st.lists(st.integers(0, RATE), max_size=8))
@settings(max_examples=8)
def test_how_the_stream_is_cut_changes_nothing(cuts):
    played = scene(1, [(0.05, note(72, 0.9, "plucked"))])[:, None]
    audio = with_hiss(scene(1, [(0.6, note(55, 0.2))])[:, None] + 0.3 * played)
    listener = Listener(RATE, 1, speakers=1)
    pieces = zip(np.split(audio, sorted(cuts)), np.split(played, sorted(cuts)), strict=True)
    heard = [each for piece in pieces for each in listener.hear(*piece)]
    assert heard == hear_all(audio, played)
    assert pitches(heard) == [55]


def test_nothing_is_known_before_its_sound_has_come():
    audio = with_hiss(tune(TUNE[:2]))
    heard = hear(audio)
    for count, each in enumerate(heard, 1):
        assert hear(audio[: round(each.known_at * RATE)]) == heard[:count]


@pytest.mark.parametrize("instrument", INSTRUMENTS)
@pytest.mark.parametrize("cut", [0.7, 0.803])
def test_a_take_cut_off_mid_note_adds_only_its_release(instrument, cut):
    audio = with_hiss(tune([57], instrument))
    audio[round(cut * RATE) :] = 0
    assert kinds(hear(audio)) == ["onset", "call", "release"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("damage", [np.nan, np.inf, -1e30, 1e300])
def test_damaged_samples_do_no_harm(damage):
    audio, played = with_hiss(tune([60, 64])).astype(float), np.zeros((round(2.2 * RATE), 1))
    audio[::5000] = played[::7000] = audio[:300] = damage
    assert pitches(hear(audio, played)) == [60, 64]


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 2**32))
@settings(max_examples=10)
def test_whatever_comes_in_every_sound_begins_and_ends_in_order(seed):
    rng = np.random.default_rng(seed)
    sounds = [note(rng.uniform(30, 105), 0.2), rng.normal(size=5000), np.ones(3000), np.zeros(9000), clap(rng)]
    noises = [[sounds[index] * 10 ** rng.uniform(-9, 1.5) for index in rng.integers(5, size=12)] for _ in range(2)]
    audio, played = (np.r_[np.resize(np.concatenate(noise), 2 * RATE), np.zeros(RATE)] for noise in noises)
    sounding, known = False, 0.0
    for each in hear(audio, played[:, None]):
        assert each.kind == "call" or sounding == (each.kind == "release")
        assert 0 <= each.time <= each.known_at >= known
        assert 0 <= each.strength <= 1
        sounding, known = each.kind != "release", each.known_at
    assert not sounding


def test_the_display_shows_the_level_and_the_sounding_pitch():
    listener = Listener(RATE, 1)
    assert (listener.level, listener.pitch) == (-120, None)
    listener.hear(tune([69], "bowed")[: round(0.8 * RATE), None])
    assert (listener.level, listener.pitch) == (pytest.approx(-20, abs=1.5), pytest.approx(69, abs=0.1))
    listener.hear(np.zeros((2 * RATE, 1)))
    assert (listener.level, listener.pitch) == (-120, None)


@pytest.mark.parametrize("pitch", [45, 57, 64])
def test_a_pure_tone_that_fades_in_is_in_tune(pitch):
    assert of("call", hear(scene(1, [(0.5, whistle(pitch, 0.4))])))[0].pitch == pytest.approx(pitch, abs=0.06)


@pytest.mark.parametrize("pitch", [50, 62, 66, 90])
def test_a_metal_bar_has_the_pitch_of_its_lowest_partial(pitch):
    bar = rendered(synthesizer("bell"), RATE, [tone("bell", RATE // 4, pitch, number=pitch % 4)])
    assert pitches(hear(bar)) == [pitch]


def test_the_end_of_a_note_with_vibrato_is_heard_as_soon_as_a_plain_one():
    line = 62 + 0.8 * np.sin(2 * np.pi * 6 * clock(1.5))
    (release,) = of("release", hear(with_hiss(scene(3, [(0.5, glide(line))]))))
    assert release.known_at < 2.15
