"""Single seeded runs of the turn-taking model, each returning little. Workers import this, so it draws nothing."""

from typing import Any

import numpy as np

from ttaudio.experiments import measures
from ttaudio.settings.preset import Paper
from ttaudio.turns.simulation import REFLEX, Simulation, Trace, simulate

REWARD_WINDOW = 1000  # steps, as in the paper
REWARD_STRIDE = 50
STEPS_A_TURN = REFLEX + 1  # at most


def reward_curve(agents: int, steps: int, constants: dict[str, Any], seed: int) -> np.ndarray:
    """The running mean of the 2015 model's reward after every REWARD_STRIDE steps."""
    trace = simulate(agents, steps, seed=seed, learner="paper", paper=constants)
    reward = measures.presence(trace.calls, Paper(**constants)).prod(1)
    return measures.running_mean(reward, REWARD_WINDOW)[REWARD_STRIDE - 1 :: REWARD_STRIDE]


def settling_time(learner: str, agents: int, limit: int, seed: int) -> float:
    """Open steps before a new group settles; infinite if it has not within `limit` steps."""
    return _until_settled(Simulation(agents, seed=seed, learner=learner), limit)


def resettling_time(before: int, after: int, limit: int, seed: int) -> float:
    """Open steps before a settled group of `before` agents is settled again as one of `after`."""
    simulation = Simulation(before, seed=seed)
    _until_settled(simulation, limit)
    resize(simulation, after)
    return _until_settled(simulation, limit)


def resize(simulation: Simulation, agents: int) -> None:
    """The agents numbered last leave, or new ones join."""
    present = len(simulation.group.agents)
    simulation.leave(range(agents, present))
    simulation.join(range(present, agents))


def misheard(agents: int, miss: float, rounds: int, seed: int) -> tuple[float, float, float]:
    """Overlap, fairness and the share of open steps used, over `rounds` rounds that follow as many of practice."""
    simulation, steps = Simulation(agents, seed=seed, miss=miss), rounds * agents * STEPS_A_TURN
    simulation.run(steps)
    calls = open_calls(simulation.run(steps))
    return measures.overlap(calls), measures.fairness(calls), float(calls.any(1).mean())


def open_calls(trace: Trace) -> np.ndarray:
    return trace.calls[trace.open]


def _until_settled(simulation: Simulation, limit: int) -> float:
    agents, start = len(simulation.group.agents), simulation.step
    calls, took = np.zeros((0, agents), bool), np.inf
    while took == np.inf and (done := simulation.step - start) < limit:
        more = max(done // 2, measures.settling_window(agents) * STEPS_A_TURN)
        calls = np.vstack([calls, open_calls(simulation.run(min(more, limit - done)))])
        took = measures.settling(calls)
    return took
