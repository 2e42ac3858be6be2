"""The system-dynamics matrix Pr(Q|H) of Meisner and Šabanović (2010), estimated online.

A row is a history, known by its last few symbols (... action, observation). A column is a test. Only one-step
frequencies are counted. A longer test's column is their product along the test, which, unlike a count of whole
tests, is not biased by how the actions were chosen.
"""

import math

import numpy as np

from ttaudio.errors import UserError

Test = tuple[tuple[int, int], ...]  # (action, observation) pairs, of any length

MOVE_PRIOR, ARRIVAL_PRIOR = 0.6, 0.7  # imagined counts of each move, and of arriving at each observation
COARSE_PRIOR = 1.5  # imagined counts with which a shorter history's estimate enters a longer one's
LENGTH_PENALTY = 1.5  # nats of evidence that each further symbol of history must earn
FAMILIAR = 0.4  # hearings at which an observation is half in use
MANY = 2.5  # observations in use; with fewer, arrivals add only noise to the moves
SLIP = 0.1  # how often a habit is broken
UNHEARD = 0.02  # weight of an observation that has not been made lately
FORGOTTEN, MAX_COUNT = 1e-4, 1e12
ROW_PRIOR = 30.0  # imagined visits shared among the rows, so that a rare history still matters


class Dynamics:
    """`symbols` is the length of a row's history. Counts fade by 1/e in `horizon` steps."""

    def __init__(self, actions: int, observations: int, *, symbols: int, horizon: float) -> None:
        self.actions, self.observations = actions, observations
        self._sizes = np.cumprod([(observations, actions)[back % 2] for back in range(symbols)]).tolist()
        self.rows: int = self._sizes[-1]
        self.row = 0  # the present history; its latest symbol is the lowest digit
        self.counts = np.zeros((self.rows, actions, observations))
        self._evidence = np.zeros(symbols)  # log-likelihood that each length of history has gained on the shorter
        self._retention = 1 - 1 / horizon
        self._successor = np.arange(self.counts.size).reshape(self.counts.shape) % self.rows
        self._stays = np.eye(observations, dtype=bool)[:, None]  # (last observation, any action, next observation)
        self.estimate()

    def count(self, action: int, observation: int) -> None:
        self.fade(self._retention)
        for length, (coarse, fine) in enumerate(self._levels):
            self._evidence[length] += math.log(
                fine[self.row % len(fine), action, observation] / coarse[self.row % len(coarse), action, observation]
            )
        self.counts[self.row, action, observation] += 1

    def advance(self, action: int, observation: int) -> None:
        self.row = int(self._successor[self.row, action, observation])

    def fade(self, share: float) -> None:
        self.counts *= share
        self.counts[self.counts < FORGOTTEN] = 0  # or after months they would be denormal numbers, which are slow
        self._evidence *= share

    def estimate(self) -> None:
        """Bring `one_step` (row, action, observation), `tries`, `chance` and `weights` up to date with the counts."""
        counts = [self.counts.reshape(-1, size, self.actions, self.observations).sum(0) for size in self._sizes]
        self.tries = counts[0].sum(2)  # (last observation, action)
        heard = counts[0].sum((0, 1)) + self.tries.sum(1)
        in_use = UNHEARD + heard / (heard + FAMILIAR)
        self.chance = in_use / in_use.sum()  # a guess that knows only which observations occur

        # Until there is evidence otherwise, an action is as likely to bring a repeat after any observation.
        # Nothing here depends on how the observations are numbered.
        by_chance = self.tries[..., None] * self.chance
        repeat, change = (
            ((counts[0] * move).sum((0, 2)) + MOVE_PRIOR) / ((by_chance * move).sum((0, 2)) + MOVE_PRIOR)
            for move in (self._stays, ~self._stays)
        )
        table = np.where(self._stays, repeat[:, None], change[:, None]) * self.chance
        table /= table.sum(2, keepdims=True)
        if in_use.sum() > MANY:  # it may also favour some arrivals, beyond what those moves explain
            table *= (counts[0].sum(0) + ARRIVAL_PRIOR) / ((self.tries[..., None] * table).sum(0) + ARRIVAL_PRIOR)
            table /= table.sum(2, keepdims=True)
        self.habit = self._habit(counts[0])
        self._levels = []
        for length, counted in enumerate(counts):
            grouped = counted.reshape(-1, *table.shape)
            fine = (grouped + COARSE_PRIOR * table) / (grouped.sum(3, keepdims=True) + COARSE_PRIOR)
            self._levels.append((table, fine.reshape(counted.shape)))
            trust = (1 + math.tanh((self._evidence[length] - LENGTH_PENALTY * length) / 2)) / 2
            table = (table + trust * (fine - table)).reshape(counted.shape)
        self.one_step = table

        visits = self.counts.reshape(-1, self.observations, self.actions * self.observations).sum(2)
        visits += ROW_PRIOR / len(visits) * self.chance
        self.weights = visits.ravel() / visits.sum()

    def _habit(self, counts: np.ndarray) -> np.ndarray:
        """For each action, the log odds that it makes each observation lead to one other, and not to any by chance."""
        hits, slips = counts * np.log(1 + (1 - SLIP) / (SLIP * self.chance)), counts.sum(2) * math.log(SLIP)
        best = hits.max(2)
        return (best + np.log(np.exp(hits - best[..., None]) @ self.chance) + slips).sum(0)

    def column(self, test: Test) -> np.ndarray:
        """Pr(test | h) for every row h."""
        column = np.ones((self.rows, 1))
        for action, observation in reversed(test):
            column = self.preceded(column, action, observation)
        return column[:, 0]

    def preceded(self, columns: np.ndarray, action: int, observation: int) -> np.ndarray:
        """From the columns (row, test) of some tests, those of the same tests after one more step."""
        return self.one_step[:, action, observation, None] * columns[self._successor[:, action, observation]]

    def extensions(self, column: np.ndarray) -> np.ndarray:
        """The columns (row, action * observations + observation) of every one-step extension of a test."""
        return (self.one_step * column.take(self._successor)).reshape(self.rows, -1)

    def memory(self) -> dict:
        seen = np.flatnonzero(self.counts)
        return {
            "shape": list(self.counts.shape),
            "cells": seen.tolist(),
            "counts": self.counts.take(seen).tolist(),
            "evidence": self._evidence.tolist(),
            "row": self.row,
        }

    def recall(self, memory: dict) -> None:
        if memory["shape"] != list(self.counts.shape):
            raise UserError("This memory is of a partner with another number of gestures. Use the same number.")
        counts, row = np.zeros_like(self.counts), range(self.rows).index(memory["row"])
        cells = np.array(memory["cells"], int)
        counts.ravel()[cells] = np.array(memory["counts"], float).reshape(len(cells))
        evidence = np.array(memory["evidence"], float).reshape(self._evidence.shape)
        if not (np.isfinite(evidence.sum()) and 0 <= counts.min() <= counts.max() < MAX_COUNT):
            raise ValueError("counts must be finite and not negative")
        self.counts, self._evidence, self.row = counts, evidence, row
        self.estimate()
