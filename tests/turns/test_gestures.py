import math
import random
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.phrases import SHAPES, loosely, note, phrase
from ttaudio.turns.gestures import MAX_GESTURES, Gestures, features


def named(*phrases):
    gestures = Gestures()
    numbers = [gestures.classify(features(notes)) for notes in phrases]
    return [gestures.names().get(number) for number in numbers]


def test_loosely_played_shapes_become_one_gesture_each():
    rng = random.Random(0)
    shapes = [rng.choice(list(SHAPES)) for _ in range(100)]
    assert named(*(loosely(shape, rng) for shape in shapes)) == shapes


def test_register_and_density_part_phrases_of_one_shape():
    assert named(phrase("falling", root=45, spacing=0.8), phrase("falling", root=70)) == [
        "low slow falling",
        "high quick falling",
    ]


def test_claps_are_gestures_too():
    slow, quick = ([note(i * spacing, 0.05, None, 1) for i in range(4)] for spacing in (0.6, 0.15))
    assert named(slow, quick) == ["slow tapped", "quick tapped"]


def test_a_chord_counts_as_its_top_note():
    melody = phrase("rising")
    bass = [replace(each, time=each.time + 0.01) for each in phrase("falling", root=36)]
    assert features(melody + bass).tolist() == features(melody).tolist()


def test_a_gesture_long_unplayed_gives_up_its_place():
    high = phrase("rising", root=90)
    names = named(*map(phrase, SHAPES), *[phrase("rising")] * 40, high)
    assert names[-1] == "high rising"


def test_a_slow_drift_stays_one_gesture():
    assert set(named(*(phrase("rising", root=50 + i / 5) for i in range(100)))) == {"rising"}


def test_gestures_that_drift_together_merge():
    closing = (phrase("rising", root=60 + side * max(0, 8 - i / 8)) for i in range(120) for side in (-1, 1))
    assert set(named(*closing)[-2:]) == {"rising"}


def test_notes_that_are_not_numbers_are_ignored():
    assert features([note(0, 1, math.nan, 1), note(math.inf, 1, 60, 1)]) is None


NOTES = st.builds(note, st.floats(0, 30), st.floats(0, 9), st.none() | st.floats(0, 127), st.floats(0, 1))


@given(st.lists(st.lists(NOTES, min_size=1, max_size=8), max_size=12))
def test_any_playing_gives_a_few_gestures_with_distinct_names(phrases):
    gestures = Gestures()
    for notes in phrases:
        assert np.isfinite(point := features(notes)).all()
        assert gestures.classify(point) in gestures.names()
    assert len(set(gestures.names().values())) == len(gestures.names()) <= MAX_GESTURES
