from ttaudio.percepts.key import KeyFinder
from ttaudio.percepts.pauses import Phrasing
from ttaudio.settings.tuning import SCALES


def test_a_long_note_comes_to_mean_the_end_of_a_phrase():
    phrasing = Phrasing()
    for length, gap in [(0.2, 0.6), (0.2, 0.9), (0.2, 0.7), (0.8, 4)] * 10:
        phrasing.note(length, gap)
    assert phrasing.more_coming(0.8, 0.1) < 0.05
    assert phrasing.more_coming(0.2, 0.5) > 0.9


def test_a_singers_breaths_are_endings():
    phrasing = Phrasing()
    for gap in [0.05, 0.1, 0.08, 0.7] * 5:
        phrasing.note(0.3, gap)
    assert 0.1 < phrasing.ending_gap < 0.7


def test_the_key_and_tuning_of_a_sharp_singer():
    finder = KeyFinder()
    for pitch in [65, 67, 69, 72, 74, 65] * 3:
        finder.hear(pitch + 0.3)
    assert finder.key(SCALES["pentatonic"], 2) == 5
    assert round(finder.detuning, 2) == 0.3
