"""Measures of turn-taking, from nothing but who called when. `calls` is boolean, (steps, members)."""

import numpy as np

from ttaudio.settings.preset import Paper

SETTLED = 0.95  # share of solos, and fairness, from which a window counts as settled
LEAST_WINDOW, WINDOW_ROUNDS = 40, 4


def solos(calls: np.ndarray) -> np.ndarray:
    """`calls` without the clashes."""
    return calls & (calls.sum(1, keepdims=True) == 1)


def overlap(calls: np.ndarray) -> float:
    """The share of sounding steps that are clashes; 1 when nobody calls."""
    callers = calls.sum(1)
    return float(np.mean(callers[callers > 0] > 1)) if callers.any() else 1.0


def fairness(calls: np.ndarray) -> float:
    """Jain's index of the members' solos: 1 when all have as many, and by our rule 0 when one has none."""
    return float(_jain(solos(calls).sum(0)))


def settling(calls: np.ndarray) -> float:
    """Steps before the first settled window; infinite without one. Pass the open steps: `calls[trace.open]`."""
    window = settling_window(calls.shape[1])
    totals = np.vstack([np.zeros(calls.shape[1]), solos(calls).cumsum(0)])
    counts = totals[window:] - totals[:-window]
    settled = (counts.sum(1) >= SETTLED * window) & (_jain(counts) >= SETTLED)
    return float(settled.argmax()) if settled.any() else np.inf


def settling_window(members: int) -> int:
    return max(LEAST_WINDOW, WINDOW_ROUNDS * members)


def presence(calls: np.ndarray, constants: Paper | None = None) -> np.ndarray:
    """The 2015 paper's presence of each member after each step. Its product over members is the reward."""
    paper, (steps, members) = constants or Paper(), calls.shape
    estimates = np.empty(calls.shape)
    fading = paper.decay ** np.maximum(0, np.arange(steps) - paper.hold + 1)
    for estimate, heard in zip(estimates.T, solos(calls).T, strict=True):
        level, since = 1 / members, 0
        for step in np.flatnonzero(heard).tolist():
            estimate[since:step] = level * fading[: step - since]
            level, since = min(1, (estimate[step - 1] if step else level) + paper.gain), step
        estimate[since:] = level * fading[: steps - since]
    return estimates


def running_mean(values: np.ndarray, window: int) -> np.ndarray:
    """The mean of the last `window` values, or at first of all there are."""
    totals = np.cumsum(values, dtype=float)
    totals[window:] = totals[window:] - totals[:-window]
    return totals / np.minimum(np.arange(1, len(totals) + 1), window)


def _jain(counts: np.ndarray) -> np.ndarray:
    index = counts.sum(-1) ** 2 / (counts.shape[-1] * np.maximum(1, (counts**2).sum(-1)))
    return index * counts.all(-1)
