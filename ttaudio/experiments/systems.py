"""Small hidden-state systems whose exact predictions are known, and a learner run on them."""

import random
from dataclasses import dataclass
from itertools import product

import numpy as np

from ttaudio.turns.dynamics import Test
from ttaudio.turns.grounding import Grounding, Pace

MISOBSERVED = 0.05
SYMBOLS = 6  # of history in a row of the matrix: three steps
REPORTS = 40  # in one run


@dataclass(frozen=True)
class System:
    """A POMDP with two actions and two observations."""

    name: str
    transitions: np.ndarray  # (action, state, next state)
    shows: tuple[int, ...]  # the observation of each state, unless it is misobserved

    def operators(self) -> np.ndarray:
        """Pr(observation, next state | state, action) as (action, observation, state, next state)."""
        emissions = np.where(np.arange(2)[:, None] == self.shows, 1 - MISOBSERVED, MISOBSERVED)
        return self.transitions[:, None] * emissions[:, None]

    def dimension(self) -> int:
        """The rank of the matrix of every test's chance from each state, for tests as long as could matter."""
        operators, columns = self.operators(), np.ones((len(self.shows), 1))
        for _ in self.shows:
            columns = np.hstack([operators[step] @ columns for step in product(range(2), repeat=2)])
        return int(np.linalg.matrix_rank(columns))


def imitation() -> System:
    """The paper's Figure 1: action a leads to state a, with chance 0.9 if already there and otherwise 0.8."""
    return System("imitation", np.array([[[0.9, 0.1], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9]]]), (0, 1))


def doubling() -> System:
    """A player who, given action 1, plays each gesture twice (19 times in 20), and given 0 plays at random.

    The state is the last two gestures. The last one alone says nothing about the next.
    """
    transitions = np.zeros((2, 4, 4))
    for before, last, then in product(range(2), repeat=3):
        transitions[:, 2 * before + last, 2 * last + then] = 0.5, 0.95 if then != before else 0.05
    return System("doubling", transitions, (0, 1, 0, 1))


@dataclass(frozen=True)
class Study:
    """One run. Errors are of one-step predictions against the exact ones, over each stretch up to `steps`."""

    steps: np.ndarray
    error: np.ndarray  # mean
    worst_error: np.ndarray
    counting_error: np.ndarray  # mean, of counts per (last observation, action)
    dimension: np.ndarray  # NaN before discovery
    core_tests: list[Test]


def study(system: System, steps: int, seed: int) -> Study:
    """Algorithm 1 on the system, at a pace that suits a world which never changes its mind."""
    spell = steps // REPORTS
    pace = Pace(spell=spell, exploring=steps, horizon=np.inf, refit=spell // 5, alarm=np.inf)
    learner = Grounding(2, 2, symbols=SYMBOLS, pace=pace, seed=seed)
    world, operators = random.Random(f"world {seed}"), system.operators()
    states, emitted = len(system.shows), operators.sum(3)
    state, belief, last, counts = 0, np.eye(states)[0], 0, np.ones((2, 2, 2))
    ours, counting, exact = np.zeros((3, REPORTS * spell, 2))
    dimension = []
    for step in range(len(exact)):
        exact[step], ours[step] = emitted[:, 1] @ belief, learner.psr.one_step()[:, 1]
        counting[step] = counts[last, :, 1] / counts[last].sum(1)
        action = learner.act()
        outcome = world.choices(range(2 * states), operators[action, :, state].ravel().tolist())[0]
        observation, state = divmod(outcome, states)
        learner.observe(action, observation)
        counts[last, action, observation] += 1
        belief, last = belief @ operators[action, observation], observation
        belief /= belief.sum()
        if (step + 1) % spell == 0:
            dimension.append(len(learner.psr.core_tests) if learner.discovered else np.nan)
    error, counting_error = (abs(guess - exact).reshape(REPORTS, -1) for guess in (ours, counting))
    return Study(
        spell * np.arange(1, REPORTS + 1),
        error.mean(1),
        error.max(1),
        counting_error.mean(1),
        np.array(dimension),
        learner.psr.core_tests,
    )
