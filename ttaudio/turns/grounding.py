"""Algorithm 1 of Meisner and Šabanović (2010): explore, discover the core tests, then act so as to predict well."""

import math
import random
from dataclasses import dataclass

import numpy as np

from ttaudio.turns.dynamics import Dynamics
from ttaudio.turns.psr import PredictiveState

LEAST_EXPLORATION = 0.01
STEADY = 0.1  # the one-step error has stopped changing when its means over two spells differ by less
CURIOSITY = 0.35  # the benefit of the doubt for an action never tried, in units of predictability
KEPT_AFTER_CHANGE = 0.1  # share of the counts that outlives a change of mind


@dataclass(frozen=True)
class Pace:
    """Time scales, in steps. The defaults suit a person, who gives few exchanges and may change their mind."""

    spell: int = 5  # exploration falls by 1/e, the error is compared and the core tests are re-selected in this time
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

    def act(self, *, explore: bool = True) -> int:
        tries = self.dynamics.tries
        tried = tries[self.dynamics.row % self.dynamics.observations] + tries.sum(0)
        if explore and self._random.random() <= self.exploration:
            novelty = (1 + tried) ** -3.0
            return self._random.choices(range(len(novelty)), novelty.tolist())[0]
        worth = (self.psr.one_step() ** 2).sum(1)  # the chance that a guess drawn from the prediction is right
        if explore:
            worth += CURIOSITY / np.sqrt(1 + tried)
        return self._random.choice(np.flatnonzero(worth >= worth.max() - 1e-6).tolist())

    def observe(self, action: int, observation: int) -> None:
        """Learn from what followed an action."""
        predicted = self.psr.one_step()[action]
        self._error += 1 - 2 * predicted[observation] + predicted @ predicted  # Brier score
        self._doubt = max(0.0, self._doubt + math.log(self.dynamics.chance[observation] / predicted[observation]))
        changed = self._doubt > self._pace.alarm
        if changed:
            self.dynamics.fade(KEPT_AFTER_CHANGE)
        self.dynamics.count(action, observation)
        self.exploration = max(LEAST_EXPLORATION, self.exploration * math.exp(-1 / self._pace.spell))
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
        return {"matrix": self.dynamics.memory(), "exploration": self.exploration, "discovered": self.discovered}

    def recall(self, memory: dict) -> None:
        exploration, discovered = float(memory["exploration"]), bool(memory["discovered"])
        self.dynamics.recall(memory["matrix"])
        self._begin()
        self.exploration, self.discovered = min(1.0, max(LEAST_EXPLORATION, exploration)), discovered
        self.psr.undiscover()
        if discovered:
            self.psr.discover()

    def _begin(self) -> None:
        self.exploration = 1.0  # the paper's alpha
        self.discovered = False
        self._steps, self._doubt = 0, 0.0
        self._error, self._earlier_error = 0.0, math.inf

    def _end_spell(self) -> bool:
        """Whether the one-step error has stopped changing, now or earlier."""
        error = self._error / self._pace.spell
        self.discovered |= bool(abs(error - self._earlier_error) < STEADY)
        self._error, self._earlier_error = 0.0, error
        return self.discovered
