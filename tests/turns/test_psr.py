import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttaudio.turns.dynamics import Dynamics
from ttaudio.turns.psr import MAX_CORE_TESTS, PredictiveState


def trained(respond, steps=1500, policy=lambda rng, seen: rng.randrange(2)):
    rng, seen = random.Random(0), [0, 0]
    dynamics = Dynamics(2, 2, symbols=3, horizon=np.inf)
    for step in range(steps):
        action = policy(rng, seen)
        seen.append(respond(rng, seen, action))
        dynamics.count(action, seen[-1])
        dynamics.advance(action, seen[-1])
        if step % 20 == 19:
            dynamics.estimate()
    psr = PredictiveState(dynamics)
    psr.discover()
    return psr


def coin(rng, seen, action):
    return rng.randrange(2)


def sticky(rng, seen, action):
    return seen[-1] if action == 0 and rng.random() < 0.9 else rng.randrange(2)


def doubling(rng, seen, action):
    return 1 - seen[-2] if action == 0 else rng.randrange(2)


@pytest.mark.parametrize(("system", "dimension"), [(coin, 1), (sticky, 2), (doubling, 4)])
def test_discovery_finds_the_dimension(system, dimension):
    assert len(trained(system).core_tests) == dimension


def test_a_system_with_a_hidden_past_needs_core_tests_of_two_steps():
    assert max(map(len, trained(doubling).core_tests)) == 2


def test_a_test_longer_than_any_counted_is_predicted_from_the_core_tests():
    psr = trained(sticky, 4000)
    psr.update(1, 1)
    assert psr.predict(((0, 1),) * 10) == pytest.approx(0.95**10, abs=0.08)
    assert psr.predict(((0, 0),) + ((0, 1),) * 9) < 0.01


def test_the_outcomes_of_a_plan_sum_to_one():
    psr = trained(sticky)
    tests = (tuple(zip((0, 1, 0), outcome, strict=True)) for outcome in product(range(2), repeat=3))
    assert sum(map(psr.predict, tests)) == pytest.approx(1, abs=1e-3)


def test_the_state_is_the_prediction_of_the_core_tests():
    psr = trained(doubling)
    for observation in (0, 1):
        psr.update(1, observation)
    assert [psr.predict(test) for test in psr.core_tests] == pytest.approx(psr.state, abs=0.03)
    assert psr.predict(((0, 1), (0, 0), (0, 0), (0, 1))) > 0.9


def test_a_policy_that_watches_observations_does_not_bias_a_longer_test():
    psr = trained(coin, 4000, policy=lambda rng, seen: seen[-1] if rng.random() < 0.8 else 1 - seen[-1])
    assert psr.dynamics.column(((0, 1), (1, 1))) == pytest.approx(0.25, abs=0.04)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), max_size=40))
def test_any_experience_gives_probabilities(steps):
    psr = PredictiveState(dynamics := Dynamics(3, 4, symbols=3, horizon=20))
    for step in steps:
        dynamics.count(*step)
        dynamics.estimate()
        psr.discover()
        psr.update(*step)
        assert psr.one_step().sum(1) == pytest.approx(1)
        assert len(psr.core_tests) <= MAX_CORE_TESTS
    assert 0 <= psr.predict(tuple(steps)) <= 1
