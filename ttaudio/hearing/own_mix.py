"""The agents' dry mix, heard through the detectors that hear people."""

from dataclasses import replace

import numpy as np

from ttaudio.hearing.heard import Heard
from ttaudio.hearing.listener import Listener
from ttaudio.settings.tuning import hertz

WINDOW, KEPT = 0.08, 0.6  # seconds
MISTUNING = 0.03
SOLO = 0.58  # of the new energy lies at a solo's pitch; two calls leave at most about half there


class OwnMix:
    """The detectors give one pitch for two calls as well, so a call that its pitch does not explain loses it."""

    def __init__(self, rate: int) -> None:
        self._rate, self._listener = rate, Listener(rate, 1, patience=np.inf)
        self._taper = np.hanning(round(WINDOW * rate))
        self._hertz = np.fft.rfftfreq(len(self._taper), 1 / rate)
        self._recent = np.zeros(round(KEPT * rate), np.float32)
        self._position = 0
        self._waiting: list[Heard] = []

    def hear(self, dry: np.ndarray) -> list[Heard]:
        """Onsets and calls."""
        self._recent = np.concatenate([self._recent[len(dry) :], dry])
        self._position += len(dry)
        self._waiting += (heard for heard in self._listener.hear(dry[:, None]) if heard.kind != "release")
        ready = [heard for heard in self._waiting if self._start(heard) + len(self._taper) <= len(self._recent)]
        self._waiting = [heard for heard in self._waiting if heard not in ready]
        return [
            replace(heard, known_at=max(heard.known_at, heard.time + WINDOW), pitch=self._solo_pitch(heard))
            for heard in ready
        ]

    def _start(self, heard: Heard) -> int:
        return round(heard.time * self._rate) - self._position + len(self._recent)

    def _solo_pitch(self, heard: Heard) -> float | None:
        start, size = self._start(heard), len(self._taper)
        if heard.pitch is None or start < size:
            return None
        before, after = abs(np.fft.rfft(self._recent[start - size : start + size].reshape(2, -1) * self._taper)) ** 2
        new, fundamental = np.maximum(after - before, 0), hertz(heard.pitch)
        near = abs(self._hertz - fundamental) < max(2 / WINDOW, MISTUNING * fundamental)
        return heard.pitch if new @ near > SOLO * new.sum() else None
