import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sounds import rendered, synthesizer, tone
from ttaudio.settings.venue import Space
from ttaudio.sound.space import Panner

units = st.floats(-1, 1)
metres = st.floats(-1000, 1000)
spaces = st.builds(Space, channels=st.integers(1, 64), one_each=st.booleans()) | st.builds(
    Space, loudspeakers=st.lists(st.tuples(metres, metres), min_size=1, max_size=9)
)


def gains(place, number=0, **space):
    return Panner(Space(**space)).gains(place, number)[:-2]


@given(space=spaces, place=st.tuples(units, units), number=st.integers(0, 300))
def test_power_is_the_same_everywhere(space, place, number):
    found = Panner(space).gains(place, number)[:-2]
    assert len(found) == space.count and np.sum(found**2) == pytest.approx(1, abs=1e-5)


def test_stereo_runs_from_left_to_right():
    np.testing.assert_allclose([gains((x, 0)) ** 2 for x in (-1, 0, 1)], [[1, 0], [0.5, 0.5], [0, 1]], atol=1e-6)


def test_a_ring_goes_clockwise_from_front_left():
    corners = (-0.7, 0.7), (0.7, 0.7), (0.7, -0.7), (-0.7, -0.7)
    assert all(gains(corner, channels=4)[i] ** 2 > 0.95 for i, corner in enumerate(corners))


def test_given_positions_count_wherever_the_origin_is():
    room = np.array([[4, 0], [0, 6], [0, 0], [4, 6]])
    near = [gains((-0.5, 0.8), loudspeakers=(room + shift).tolist()) for shift in (0, 100)]
    assert near[0].argmax() == 1 and np.allclose(*near)


def test_a_line_of_loudspeakers_follows_x():
    line = [[x, 3] for x in range(5)]
    assert [gains((x, 0.5), loudspeakers=line).argmax() for x in (-0.85, -0.5, 0, 0.5, 0.85)] == [0, 1, 2, 3, 4]


def test_one_each_goes_round():
    assert [np.flatnonzero(gains((0, 0), n, channels=3, one_each=True)).tolist() for n in range(4)] == [
        [0],
        [1],
        [2],
        [0],
    ]


def test_a_call_comes_from_its_place_among_sixty_four():
    behind = rendered(synthesizer("marimba", channels=64), 4800, [tone("marimba", place=(0.05, -1))])
    assert behind.shape == (4800, 64) and behind.std(axis=0).argmax() == 32
