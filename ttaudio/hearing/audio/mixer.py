"""Adds several microphone channels into one source."""

import numpy as np

MEMORY = 0.9  # a hop
OPPOSED = 0.02  # the sum has lost this much of its parts' power


class Mixer:
    """A plain sum, except that a channel wired the other way round, which would cancel the rest, is turned over."""

    def __init__(self, channels: list[int]) -> None:
        self._channels = channels
        self._signs = np.ones(len(channels), np.float32)
        self._parts = self._sum = 0.0

    def mix(self, hop: np.ndarray) -> np.ndarray:
        if len(self._channels) == 1:
            return hop[self._channels[0]]
        parts = hop[self._channels]
        mixed = self._signs @ parts
        self._parts = MEMORY * self._parts + float(np.vdot(parts, parts))
        self._sum = MEMORY * self._sum + float(mixed @ mixed)
        if self._sum < OPPOSED * self._parts:
            self._signs = np.where(parts @ parts[abs(parts).sum(axis=1).argmax()] < 0, np.float32(-1), np.float32(1))
            self._sum = self._parts
            return self._signs @ parts
        return mixed
