import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sounds import RATE, decibels
from ttaudio.sound.modes import BENCH, Bench, Modes


@pytest.fixture(scope="module")
def modes():
    building = BENCH.set(Bench(RATE, 20_000, []))
    made = Modes(8)
    BENCH.reset(building)
    return made


@given(st.lists(st.tuples(st.floats(20, 19_000), st.floats(0.01, 1), st.floats(0.01, 20)), min_size=1, max_size=8))
def test_a_strike_is_the_sum_of_its_dying_sines(modes, struck):
    modes.strike(struck)
    modes.ringing.read(sound := np.empty(RATE, np.float32))
    time = np.arange(RATE) / RATE
    exact = sum(size * np.sin(2 * np.pi * hz * time) * 1000 ** (-time / ring) for hz, size, ring in struck)
    assert decibels(sound - exact * (sound @ exact) / (exact @ exact)) < decibels(sound) - 50


@pytest.mark.parametrize("mode", [(440, np.nan, 1), (440, 1, np.nan), (440, 1, -1), (440, np.inf, 1)])
def test_a_mode_that_would_run_wild_is_refused(modes, mode):
    with pytest.raises(ValueError, match="three numbers"):
        modes.strike([mode])
