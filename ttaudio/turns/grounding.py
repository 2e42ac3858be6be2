"""Algorithm 1 of Meisner and Šabanović (2010): explore, discover the core tests, then act so as to predict well."""

import math
import random
from dataclasses import dataclass

import numpy as np

from ttaudio.turns.dynamics import Dynamics
from ttaudio.turns.psr import PredictiveState

LEAST_EXPLORATION = 0.01
STEADY = 0.5  # the error has stopped changing when two spells' means differ by under STEADY / sqrt(spell)
SLIPS = 0.15  # share of responses that may be slips, so that one surprise is no change of mind
ELSEWHERE = 1.0  # an action's predictability after other histories counts as this many tries after this one
NOVELTY_POWER = 3.0  # an action tried twice as often is explored an eighth as often
CURIOSITY = 0.35  # the benefit of the doubt for an action never tried, in units of predictability
HOPE = 1.5  # the same for an action that may yet turn out to bring a habit, so that it is tried until that is known
PROOF = 4.0  # nats by which predictions must beat chance before anything counts as grounded
KEPT_AFTER_CHANGE = 0.1  # share of the counts that outlives a change of mind


@dataclass(frozen=True)
class Pace:
    """Time scales, in steps. The defaults suit a person, who gives few exchanges and may change their mind."""

    exploring: float = 5.0  # exploration falls by 1/e
    spell: int = 5  # between comparisons of the one-step error and, once that is steady, between discoveries
    horizon: float = 60.0  # counts fade by 1/e
    refit: int = 1  # between estimates of the matrix
    alarm: float = 4.0  # nats by which predictions must fall behind chance for the algorithm to start again


class Grounding:
    """Alternate `act` and `observe`. There is no reward: only how well the next observation can be predicted."""

    def __init__(self, actions: int, observations: int, *, symbols: int, pace: Pace, seed: int) -> None:
        self.dynamics = Dynamics(actions, observations, symbols=symbols, horizon=pace.horizon)
        self.psr = PredictiveState(self.dynamics)
        self._pace, self._random = pace, random.Random(int(seed))
        self._begin()

    def _begin(self) -> None:
        self.exploration = 1.0  # the paper's alpha
        self.discovered = False
        self._steps, self._proven = 0, False
        self._doubt = self._credit = 0.0  # how far predictions have fallen behind chance, and run ahead of it
        self._error, self._earlier_error = 0.0, math.inf

    @property
    def grounded(self) -> bool:
        return self.discovered and self._proven

    def act(self, *, explore: bool = True) -> int:
        """An exploration move favours novelty; an exploitation move is the most predictable."""
        dynamics = self.dynamics
        tried = dynamics.tries[dynamics.row % dynamics.observations] + dynamics.tries.sum(0)
        if explore and self._random.random() <= self.exploration:
            novelty = (1 + tried) ** -NOVELTY_POWER
            return self._random.choices(range(dynamics.actions), novelty.tolist())[0]
        hope = HOPE * (1 + np.tanh(dynamics.habit / 2)) / 2
        worth = self._worth() + explore * (CURIOSITY / np.sqrt(1 + tried) + hope)
        return self._random.choice(np.flatnonzero(worth >= worth.max() - 1e-6).tolist())

    def observe(self, action: int, observation: int) -> None:
        """Learn from what followed an action."""
        predicted = self.psr.one_step()[action]
        self._error += 1 - 2 * predicted[observation] + predicted @ predicted  # Brier score
        lead = math.log(SLIPS + (1 - SLIPS) * predicted[observation] / self.dynamics.chance[observation])
        self._doubt, self._credit = max(0.0, self._doubt - lead), max(0.0, self._credit + lead)
        self._proven |= self._credit > PROOF
        changed = self._doubt > self._pace.alarm
        if changed:
            self.dynamics.fade(KEPT_AFTER_CHANGE)
        self.dynamics.count(action, observation)
        self.exploration = max(LEAST_EXPLORATION, self.exploration * math.exp(-1 / self._pace.exploring))
        self._steps += 1

        if changed:
            self._begin()
            self.dynamics.estimate()
            self.psr.undiscover()
        elif self._steps % self._pace.spell == 0 and self._end_spell():
            self.dynamics.estimate()
            self.psr.discover()
        elif self._steps % self._pace.refit == 0:
            self.dynamics.estimate()
            self.psr.fit()
        self.psr.update(action, observation)

    def memory(self) -> dict:
        return {"matrix": self.dynamics.memory(), "exploration": self.exploration, "grounded": self.grounded}

    def recall(self, memory: dict) -> None:
        exploration, grounded = float(memory["exploration"]), bool(memory["grounded"])
        self.dynamics.recall(memory["matrix"])
        self._begin()
        self.exploration = min(1.0, max(LEAST_EXPLORATION, exploration))
        self.discovered = self._proven = grounded
        self.psr.undiscover()
        if grounded:
            self.psr.discover()

    def _worth(self) -> np.ndarray:
        """How predictable each action's result is now. Where it is little tried, like histories speak for it."""
        dynamics, psr = self.dynamics, self.psr
        tries = dynamics.counts.sum(2) + 1e-9
        foreseen = _predictability(psr.one_step(psr.states)) * tries
        alike = slice(dynamics.row % dynamics.observations, None, dynamics.observations)  # the same last observation
        worth = foreseen.sum(0) / tries.sum(0)
        worth = (foreseen[alike].sum(0) + ELSEWHERE * worth) / (tries[alike].sum(0) + ELSEWHERE)
        here = tries[dynamics.row]
        return (here * _predictability(psr.one_step()) + ELSEWHERE * worth) / (here + ELSEWHERE)

    def _end_spell(self) -> bool:
        """Whether the one-step error has stopped changing, now or earlier."""
        error = self._error / self._pace.spell
        self.discovered |= bool(abs(error - self._earlier_error) < STEADY / math.sqrt(self._pace.spell))
        self._error, self._earlier_error = 0.0, error
        return self.discovered


def _predictability(chances: np.ndarray) -> np.ndarray:
    """The chance that a guess drawn from a prediction is right."""
    return (chances * chances).sum(-1)
