import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttaudio.percepts.cycle import CycleFinder


def last_found(times):
    finder = CycleFinder()
    return [finder.hear(time, 60, 0.5) for time in times][-1]


@given(st.lists(st.integers(1, 4), min_size=3, max_size=10), st.floats(0.11, 0.19))
def test_an_exact_cycle_predicts_its_next_round(intervals, step):
    times = np.cumsum(intervals * 12) * step
    cycle = last_found(times[: 8 * len(intervals)])
    rounds = np.arange(40)[:, None] * cycle.steps
    predicted = cycle.start + cycle.step * (rounds + [place + late for place, late in cycle.strokes.items()]).ravel()
    assert abs(times[8 * len(intervals) :, None] - predicted).min(axis=1).max() < 0.013


def test_random_playing_has_no_cycle():
    rngs = map(np.random.default_rng, range(40))
    assert sum(last_found(np.cumsum(rng.uniform(0.1, 0.9, 30))) is not None for rng in rngs) == 0


@given(st.lists(st.floats(0, 5), min_size=1, max_size=60))
def test_any_playing_gives_a_usable_cycle_or_none(intervals):
    cycle = last_found(np.cumsum(intervals))
    assert cycle is None or (cycle.step > 0 and "x" in cycle.pattern)


@pytest.mark.parametrize("pattern", ["x..x..x...x.x...", "x.x.xx.x.x.x", "x...x...x...x..."])
def test_a_cycle_is_found_though_no_round_repeats_the_last(pattern):
    rounds = np.tile([mark == "x" for mark in pattern], (7, 1))
    rounds[[1, 3, 5], [0, 7, np.flatnonzero(rounds[0])[2]]] ^= True
    meant = 0.14 * np.flatnonzero([mark == "x" for mark in 8 * pattern])
    cycle = last_found(0.14 * np.flatnonzero(rounds))
    assert all(cycle.expects(time) for time in meant)
    assert len(cycle.strokes) / (cycle.steps * cycle.step) == pytest.approx(len(meant) / (8 * 0.14 * len(pattern)))


def test_random_playing_in_time_seldom_seems_a_cycle_even_for_a_moment():
    fooled = 0
    for rng in map(np.random.default_rng, range(12)):
        finder = CycleFinder()
        cycles = [finder.hear(time, 60, 0.5) for time in 0.14 * np.cumsum(rng.geometric(0.45, 80))]
        fooled += any(cycle and cycle.evidence > 2.5 for cycle in cycles)
    assert fooled <= 1
