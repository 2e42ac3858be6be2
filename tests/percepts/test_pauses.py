import numpy as np

from ttaudio.percepts.key import KeyFinder
from ttaudio.percepts.pauses import Pauses
from ttaudio.settings.tuning import SCALES


def taught(notes):
    pauses = Pauses()
    for length, gap in notes:
        pauses.learn(length, gap)
    return pauses


def test_a_stranger_is_given_about_a_third_of_a_second():
    assert 0.25 < Pauses().wait_after(0.3) < 0.35


def test_a_long_note_comes_to_mean_the_end_of_a_phrase():
    pauses = taught([(0.2, 0.6), (0.2, 0.9), (0.2, 0.7), (0.8, 4)] * 10)
    assert pauses.wait_after(0.8) < 0.3 < 0.9 < pauses.wait_after(0.2)


def test_a_memory_keeps_the_latest_notes_in_order():
    notes = [[0.1 + i / 1000, 0.2] for i in range(300)]
    twin = Pauses()
    twin.recall(taught(notes).memory())
    assert np.allclose(twin.memory(), notes[-240:])


def test_the_key_and_tuning_of_a_sharp_singer():
    finder = KeyFinder()
    for pitch in [65, 67, 69, 72, 74, 65] * 3:
        finder.hear(pitch + 0.3)
    assert finder.key(SCALES["pentatonic"], 2) == 5
    assert round(finder.detuning, 2) == 0.3
