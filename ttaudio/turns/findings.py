"""Reading what has been grounded out of a predictive state representation."""

from typing import NamedTuple

import numpy as np

from ttaudio.turns.dynamics import Test
from ttaudio.turns.psr import PredictiveState

SURE = 0.75  # a finding is at least this likely ...
MIN_SUPPORT = 3.0  # ... its first step has happened this often lately ...
MIN_LEAD = 0.2  # ... and that step is this much likelier than after some other way of answering


class Finding(NamedTuple):
    """After the gestures of `history`, `test` comes true with this `chance`. Its steps are (way, next gesture)."""

    history: tuple[int, ...]
    test: Test
    chance: float


def read(psr: PredictiveState) -> list[Finding]:
    """The sure predictions of one-step tests and core tests, surest first.

    The gesture before last is named only where the last alone foretells nothing.
    """
    dynamics = psr.dynamics
    gestures, ways = dynamics.observations, dynamics.actions
    shape = (-1, min(ways, dynamics.rows // gestures), gestures)  # gesture before last, way, last gesture
    weights = dynamics.weights.reshape(*shape, 1)

    def by_history(rows: np.ndarray) -> np.ndarray:
        """Sums over rows as (0 for any or 1 + the gesture before last, last gesture, ...)."""
        pairs = rows.reshape(*weights.shape[:3], -1).sum(1)
        return np.concatenate([pairs.sum(0, keepdims=True), pairs])

    states = by_history(psr.states * dynamics.weights[:, None]) / by_history(weights)
    chances = psr.one_step(states)
    support = by_history(dynamics.counts).reshape(chances.shape)
    telling = (support >= MIN_SUPPORT) & (chances >= SURE) & (chances - chances.min(2, keepdims=True) >= MIN_LEAD)
    telling[1:] &= ~telling[0].any(2, keepdims=True)
    found = []
    for before, last, way, then in np.argwhere(telling).tolist():
        history = (before - 1, last) if before else (last,)
        found.append(Finding(history, ((way, then),), float(chances[before, last, way, then])))
        for test, chance in zip(psr.core_tests, states[before, last].tolist(), strict=True):
            if len(test) > 1 and test[0] == (way, then) and chance >= SURE:
                found.append(Finding(history, test, chance))
    return sorted(found, key=lambda finding: -finding.chance)
