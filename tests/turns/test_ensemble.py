from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttaudio import UserError, simulate
from ttaudio.experiments.measures import fairness, overlap, settling
from ttaudio.turns.ensemble import BOUND, CROWD_BOUND, EnsembleLearner
from ttaudio.turns.identification import Identification
from ttaudio.turns.learner import Learner, Outcome
from ttaudio.turns.simulation import Simulation


def settles_after(trace):
    return settling(trace.calls[trace.open])


def settled(agents, seed=0, **options):
    simulation = Simulation(agents, seed=seed, **options)
    simulation.run(150 * agents + 300)
    return simulation


@pytest.mark.parametrize(("agents", "most", "seeds"), [(2, 15, 9), (3, 25, 9), (8, 80, 5), (16, 160, 3), (64, 960, 1)])
def test_it_settles(agents, most, seeds):
    assert np.median([settles_after(simulate(agents, 90 * agents + 400, seed=s)) for s in range(seeds)]) <= most


def test_without_learning_it_does_not_settle():
    assert settles_after(simulate(8, 6000, learning=False)) == np.inf


def test_the_order_is_not_the_agents_numbering():
    orders = {tuple(settled(5, seed).run(25).calls.nonzero()[1]) for seed in range(6)}
    assert len(orders) > 3


@given(st.integers(1, 6), st.integers(0, 6), st.sampled_from(["ensemble", "paper"]), st.integers(0, 99))
def test_a_step_is_open_when_the_reflexes_period_was_silent(agents, reflex, learner, seed):
    trace = simulate(agents, 120, reflex=reflex, learner=learner, seed=seed)
    sounding = trace.calls.any(axis=1)
    assert list(trace.open) == [not sounding[max(0, step - reflex) : step].any() for step in range(120)]
    assert not sounding[~trace.open].any()


def test_the_reflex_inhibits_more_in_a_larger_crowd():
    few, many = (settled(agents, learning=False).group.agents["0"].learner.crowd for agents in (2, 24))
    assert many > few + 1.5


def test_one_call_in_ten_misheard_leaves_the_turns_clean():
    calls = settled(8, miss=0.1).run(3000).calls
    assert overlap(calls) < 0.01
    assert fairness(calls) > 0.95


def test_agents_out_of_earshot_do_not_keep_out_of_each_others_way():
    near, far = (overlap(settled(6, earshot=earshot).run(1500).calls) for earshot in (50, 0.3))
    assert near < 0.02 < far


def test_acquired_identification_comes_first_and_turns_follow():
    simulation = Simulation(4, identification="acquired")
    simulation.run(40)
    assert all(abs(w) < 0.3 for agent in simulation.group.agents.values() for w in agent.learner.weights.values())
    assert settles_after(simulation.run(2000)) < 200


def test_pitches_that_lie_together_are_one_caller():
    identification, rng = Identification(), Random(0)
    for _ in range(60):
        identification.name(rng.choice([48, 60, 72]) + rng.choice([0, 2]))
    names = [identification.name(pitch) for pitch in (48, 50, 60, 62, 72, 74)]
    assert names[::2] == names[1::2]
    assert len(set(names)) == 3


@pytest.mark.parametrize(("before", "after"), [(3, 4), (8, 9), (8, 16), (8, 7), (16, 2)])
def test_the_group_resettles_after_joining_and_leaving(before, after):
    simulation = settled(before)
    simulation.join(range(before, after))
    simulation.leave(range(after, before))
    assert settles_after(simulation.run(2500)) <= 60 + 5 * after


@pytest.mark.parametrize("seed", range(6))
def test_agents_who_come_back_do_not_wait_for_each_other_for_ever(seed):
    simulation = settled(8, seed)
    away = list(simulation.group.agents.values())[3:]
    simulation.leave(range(3, 8))
    simulation.run(300)
    simulation.group.join(*away)
    assert settles_after(simulation.run(2500)) <= 100


def test_frozen_weights_stay_and_forgotten_ones_go():
    simulation = settled(4)
    agent = simulation.group.agents["0"]
    simulation.group.learning = False
    weights = dict(agent.learner.weights)
    simulation.join([4])
    simulation.run(500)
    assert agent.learner.weights == weights
    agent.forget()
    assert max(map(abs, agent.learner.weights.values())) < 0.3


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 3), st.sampled_from([None, "a", "b", "person"])), max_size=200))
def test_whatever_it_hears_its_weights_stay_bounded_and_its_memory_returns(steps):
    learner = EnsembleLearner("me", Random(0), grace=len(steps) % 2)
    for step, (called, rivals, who) in enumerate(steps):
        if who == "person":
            learner.hear(step, Outcome(False, 1, who, human=True), 1)
        sounds = min(2, called + rivals)
        learner.hear(step, Outcome(called, sounds, ("me" if called else who) if sounds == 1 else None), True)
    assert all(abs(weight) <= BOUND + CROWD_BOUND for weight in learner.weights.values())
    twin = EnsembleLearner("me", Random(1))
    twin.recall(learner.memory())
    assert (twin.weights, twin.crowd) == (learner.weights, learner.crowd)
    assert list(twin.presence(0)) == [
        name for name in learner.presence(0) if name not in learner.memory()["roster"]["punctual"]
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"agents": 0},
        {"agents": 9999},
        {"steps": -1},
        {"steps": "many"},
        {"reflex": -1},
        {"miss": 2},
        {"lerner": "paper"},
        {"paper": {"gain": 0.3}},
        {"pace": 0.5, "learner": "paper"},
    ],
)
def test_a_bad_option_is_refused_by_name(options):
    with pytest.raises(UserError, match=next(iter(options))):
        simulate(**options)


def test_a_whole_number_may_be_of_any_type():
    assert np.array_equal(simulate(np.int64(3), 1e3, seed=1.0).calls, simulate(3, 1000, seed=1).calls)


@pytest.mark.parametrize(("change", "numbers"), [("leave", [9]), ("leave", 1), ("join", [1]), ("join", [-1])])
def test_an_impossible_change_of_members_is_refused(change, numbers):
    simulation = Simulation(4)
    with pytest.raises(UserError):
        getattr(simulation, change)(numbers)
    assert len(simulation.group.agents) == 4


def test_a_researchers_own_learner_takes_the_place_of_ours():
    class Counting(Learner):
        def __init__(self, name, rng):
            self.me, self.solos = int(name), 0

        def log_odds(self, step):
            return 30 if self.solos % 3 == self.me else -30

        def hear(self, step, outcome, pace):
            self.solos += outcome.sounds == 1

    assert simulate(3, 30, learner=Counting).calls.nonzero()[1].tolist() == [0, 1, 2] * 2
