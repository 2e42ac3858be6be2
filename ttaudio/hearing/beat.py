"""Following a person's beat: a forward filter over its period and phase."""

from math import ceil, inf
from typing import NamedTuple

import numpy as np

from ttaudio.hearing.heard import Heard

PERIODS = np.geomspace(0.28, 1.2, 96)
PHASES = np.arange(48) / 48


class Pulse(NamedTuple):
    time: float  # the first beat after now
    period: float
    confidence: float  # 0 to 1


def _peaks(*places: float) -> np.ndarray:
    away = (PHASES - np.array(places)[:, None] + 0.5) % 1 - 0.5
    return np.exp(-0.5 * (away[:, None] * PERIODS[:, None] / 0.025) ** 2).sum(0)


class BeatFollower:
    def __init__(self) -> None:
        octaves = np.log2(PERIODS)
        self._prior = np.exp(-0.5 * ((octaves - np.log2(0.6)) / 0.6) ** 2)[:, None] * np.ones(len(PHASES))
        self._prior /= self._prior.sum()
        self._drift = np.exp(-0.5 * ((octaves - octaves[:, None]) / 0.01) ** 2)
        self._drift /= self._drift.sum(0)
        self._likelihood = 0.1 + _peaks(0) + 0.6 * _peaks(0.5) + 0.3 * _peaks(0.25, 0.75)
        self._likelihood /= self._likelihood.mean(1, keepdims=True)
        self._belief = self._prior.copy()
        self._time = -inf
        self._best: Pulse | None = None

    def hear(self, heard: Heard) -> None:
        """Takes everything that the ears report, in their order."""
        if heard.kind != "call":
            return
        gap, self._time = min(heard.time - self._time, 10), heard.time
        turn = np.exp(-2j * np.pi * np.arange(len(PHASES) // 2 + 1) * gap / PERIODS[:, None])
        moved = np.fft.irfft(np.fft.rfft(self._belief) * turn).clip(0)
        belief = (self._drift @ moved + 1e-3 * self._prior) * self._likelihood
        self._belief = belief / belief.sum()
        row, column = np.unravel_index(self._belief.argmax(), belief.shape)
        period = float(PERIODS[row])
        confidence = min(1.0, 4 * float(self._belief.max()))
        self._best = Pulse(heard.time - float(PHASES[column]) * period, period, confidence) if gap < 10 else self._best

    def pulse(self, now: float) -> Pulse | None:
        if self._best is None:
            return None
        time, period, _ = self._best
        return self._best._replace(time=time + period * ceil((now - time) / period + 1e-9))
