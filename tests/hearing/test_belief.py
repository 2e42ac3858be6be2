import numpy as np
import pytest

from benchmarks._microphone import RATE, automatic_gain, clap, note, scene, talk, with_hiss
from tests.microphone import hear_all, of, tune


def visits(audio):
    return [each.known_at for each in hear_all(with_hiss(audio)) if each.kind in ("call", "note") and each.visit]


@pytest.mark.parametrize("stray", [5 * clap(np.random.default_rng(0)), note(65, 1.2, "bowed")])
def test_a_slam_or_a_horn_is_a_call_but_no_visit(stray):
    audio = scene(2.2, [(0.4, stray)])
    assert of("call", hear_all(with_hiss(audio)))
    assert not visits(audio)


def test_a_singer_is_believed_at_the_second_note_and_a_clapper_at_the_third_clap():
    rng = np.random.default_rng(0)
    assert 1.1 < visits(tune([57, 60, 62]))[0] < 1.7
    assert 1.4 < visits(scene(2.5, [(0.4 + index / 2, clap(rng)) for index in range(4)]))[0] < 1.7


def test_a_drone_that_becomes_background_is_no_note():
    assert not of("note", hear_all(with_hiss(scene(2.5, [(0.4, note(65, 3, "bowed"))])), patience=1))


def test_an_automatic_gain_that_lifts_a_murmur_invents_nobody_and_hides_nobody():
    rng = np.random.default_rng(0)
    murmur = sum(talk(7, rng, pitch) for pitch in (47, 52, 58)) / 25 + rng.normal(0, 1e-3, 7 * RATE)
    audio = automatic_gain(murmur + scene(7, [(4, tune([62, 65, 69], start=0))]), recovery=10)
    assert 4 < visits(audio)[0] < 6
