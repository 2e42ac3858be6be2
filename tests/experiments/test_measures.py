import numpy as np
import pytest

from ttaudio.experiments import measures
from ttaudio.settings.preset import Paper
from ttaudio.turns.simulation import Simulation


def rounds(members, count):
    return np.tile(np.eye(members, dtype=bool), (count, 1))


def test_overlap_is_a_share_of_the_sounding_steps():
    assert measures.overlap(np.array([[1, 1], [0, 0], [1, 0], [0, 1], [0, 1]], bool)) == 0.25


def test_silence_is_not_turn_taking():
    silence = np.zeros((100, 2), bool)
    assert (measures.overlap(silence), measures.fairness(silence), measures.settling(silence)) == (1, 0, np.inf)


def test_fairness_counts_only_solos():
    assert measures.fairness(np.array([[1, 0], [1, 0], [1, 0], [0, 1], [1, 1]], bool)) == pytest.approx(0.8)


def test_a_group_that_leaves_one_out_never_settles():
    assert measures.settling(np.hstack([rounds(31, 20), np.zeros((620, 1), bool)])) == np.inf


def test_settling_allows_two_clashes_in_its_window():
    assert measures.settling(np.vstack([np.ones((30, 2), bool), rounds(2, 30)])) == 28


def test_a_trace_shorter_than_the_window_has_not_settled():
    assert measures.settling(rounds(2, 19)) == np.inf


@pytest.mark.parametrize("gain", [1, 0.3])
def test_presence_from_a_trace_is_the_learners_own(gain):
    simulation, calls, own = Simulation(3, learner="paper", paper={"gain": gain}), [], []
    for step in range(300):
        calls.append(simulation.run(1).calls[0])
        own.append(list(simulation.group.agents["0"].learner.presence(step).values()))
    assert measures.presence(np.array(calls), Paper(gain=gain)) == pytest.approx(np.array(own))


def test_a_running_mean_starts_with_what_there_is():
    assert measures.running_mean(np.array([2, 4, 6, 8]), 2).tolist() == [2, 3, 5, 7]
