from contextlib import closing

import numpy as np
import pytest

from benchmarks import feedback
from benchmarks._microphone import RATE, SPEAKERS, Loop, note, rms, room, scene, through, with_hiss
from tests.microphone import hear, of, pitches, tune, whistle
from ttaudio.engine import Engine, Setup
from ttaudio.hearing.audio.canceller import BINS, Canceller
from ttaudio.hearing.audio.hops import HOP
from ttaudio.settings.library import load_preset

TUNE = [50, 65, 58, 71]


def agents(seconds, channels=1, keys=(60, 64, 67, 72, 76)):
    """Three calls a second, each from one loudspeaker."""
    rng, played = np.random.default_rng(0), np.zeros((round(seconds * RATE), channels))
    for time in np.arange(0.3, seconds, 1 / 3):
        played[:, rng.integers(channels)] += scene(seconds, [(time, note(rng.choice(keys), 0.5, "struck"))])
    return played


def bleed(played, decay=0.8, latency=0.03, seed=0):
    return sum(through(np.tanh(each), room(decay, seed + n, latency=latency)) for n, each in enumerate(played.T))


def test_without_the_loudspeakers_signal_their_calls_are_a_person():
    assert len(of("call", hear(with_hiss(bleed(agents(4)))))) > 8


@pytest.mark.parametrize(
    ("channels", "decay", "latency", "gain"), [(1, 0.2, 0.002, 1), (2, 1.8, 0.08, 8), (4, 0.8, 0.25, 1), (1, 1, 0, 0)]
)
def test_a_person_is_heard_from_the_first_seconds_and_the_loudspeakers_never(channels, decay, latency, gain):
    played = agents(5.4, channels)
    person = 0.6 * max(gain, 1) * tune(TUNE, "plucked", start=2.5)
    heard = hear(with_hiss(gain * bleed(played, decay, latency) + person), played)
    assert heard[0].time > 2.45
    assert pitches(heard) == TUNE


def test_pitches_never_played_before_are_not_a_person():
    played = np.r_[agents(8), agents(3, keys=(54, 61, 70, 83, 90))]
    assert hear(with_hiss(bleed(played)), played) == []


def test_a_moved_microphone_is_not_a_person_and_hears_one_again():
    played = agents(14.9)
    moved = np.clip(np.arange(len(played)) / RATE - 7, 0, 0.5) / 0.5
    echo = (1 - moved) * bleed(played) + moved * bleed(played, latency=0.035, seed=5)
    assert pitches(hear(with_hiss(echo + 0.5 * tune(TUNE, "plucked", start=12)), played)) == TUNE


def test_a_microphone_that_dies_is_not_a_person():
    played = agents(6)
    audio = with_hiss(bleed(played))
    audio[4 * RATE :] = 0
    assert hear(audio, played) == []


def test_the_canceller_learns_the_paths_of_two_loudspeakers():
    played = np.random.default_rng(0).normal(0, 0.1, (2, 3000 * HOP)).astype(np.float32)
    echo, canceller, left = sum(through(each, room(0.1, n)) for n, each in enumerate(played)), Canceller(2), []
    for microphone, speakers in zip(np.split(echo, 3000), np.split(played, 3000, axis=1), strict=True):
        left.append(canceller.cancel(microphone, speakers))
        if canceller.is_due:
            canceller.adapt(np.ones(BINS, np.float32), np.zeros(BINS, np.float32))
    assert rms(np.array(left[-200:])) < 0.1 * rms(echo)


def test_two_minutes_of_the_closed_loop_make_no_phantom():
    calls, phantoms = feedback.play("forest", 1.0, 120)
    assert calls > 200
    assert phantoms == 0
    assert feedback.play("forest", 1.0, 8, removal=False)[1] > 0


def test_a_singer_is_heard_in_the_closed_loop():
    with closing(Engine(load_preset("forest"), Setup(block=feedback.BLOCK, inputs=1, echo=SPEAKERS))) as engine:
        events = list(Loop(engine, 1.0, 0).events(9, tune(TUNE, start=6)))
    assert [round(event["pitch"]) for event in events if event["type"] == "call" and event["human"]] == TUNE


@pytest.mark.parametrize("start", [2.5, 2.9, 3.3, 3.7])
def test_a_path_wrongly_learned_from_a_gated_microphone_does_not_bend_the_pitch(start):
    person = scene(11, [(start + 3 * turn, whistle(64, 1.5)) for turn in range(3)])
    heard = [call.pitch for call in of("call", hear(person, agents(11, keys=(62, 64, 66, 74))))]
    assert heard[-2:] == pytest.approx([64, 64], abs=0.1)


def test_a_gated_microphone_is_heard_at_once_from_its_second_note():
    person = scene(11, [(2.5 + 3 * turn, whistle(64, 1.5)) for turn in range(3)])
    calls = of("call", hear(person, agents(11, keys=(62, 64, 66, 74))))
    assert [call.known_at for call in calls if call.time > 5] == pytest.approx([5.53, 8.53], abs=0.04)


def test_a_microphone_that_is_muted_and_unmuted_is_not_taken_for_a_gated_one():
    played = agents(17)
    audio = with_hiss(bleed(played))
    audio[: 2 * RATE] = audio[11 * RATE : 13 * RATE] = 0
    assert hear(audio, played) == []
