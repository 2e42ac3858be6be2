import numpy as np
import pytest

from ttaudio import simulate
from ttaudio.experiments.measures import overlap, presence
from ttaudio.turns.learner import Outcome
from ttaudio.turns.simulation import Simulation


def reward(**options):
    traces = (simulate(2, 11_000, learner="paper", seed=seed, **options) for seed in range(3))
    return np.mean([presence(trace.calls).prod(axis=1)[-1000:].mean() for trace in traces])


def test_the_default_gives_the_papers_figure_5():
    assert 0.8 < reward() < 0.94


def test_the_printed_variant_does_not_learn():
    assert reward(paper={"gain": 0.3, "every_step": True}) < 0.5


@pytest.mark.parametrize("seed", range(6))
def test_the_reflex_alone_overlaps_a_third_of_the_time(seed):
    trace = simulate(2, 40_000, learner="paper", learning=False, seed=seed)
    assert overlap(trace.calls) == pytest.approx(1 / 3, abs=0.02)


def test_an_agents_presence_is_the_one_recomputed_from_the_calls():
    simulation = Simulation(3, learner="paper", seed=4, paper={"gain": 0.3})
    expected = presence(simulation.run(500).calls, simulation.group.settings.paper)[-1]
    assert list(simulation.group.agents["1"].learner.presence(499).values()) == pytest.approx(expected, rel=1e-6)


def test_a_person_enters_the_presences_and_is_dropped_when_long_gone():
    simulation = Simulation(2, learner="paper")
    learner = simulation.group.agents["0"].learner
    learner.hear(0, Outcome(False, 1, "human-1", human=True), 1)
    assert learner.presence(0)["human-1"] == 1
    assert len(learner.actor) == 4
    simulation.run(400)
    assert list(learner.presence(400)) == ["0", "1"]
