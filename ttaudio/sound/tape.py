"""Many delay lines, read in one numpy operation."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


class Tape:
    """Tracks of samples, written at the head and read some way behind it. No step is longer than `step`."""

    def __init__(self, tracks: int, history: int, step: int) -> None:
        self._history = self._head = history
        self._length = history + 3 * step  # so that the history is seldom moved back to the start
        self._flat = np.zeros(tracks * self._length, np.float32)
        self._tracks = self._flat.reshape(tracks, -1)
        self._windows: dict[int, np.ndarray] = {}

    def advance(self, samples: int) -> np.ndarray:
        """The next samples of every track, to be written."""
        if self._head + samples > self._length:
            self._tracks[:, : self._history] = self._tracks[:, self._head - self._history : self._head]
            self._head = self._history
        self._head += samples
        return self._tracks[:, self._head - samples : self._head]

    def taps(self, tracks: np.ndarray, delays: np.ndarray) -> np.ndarray:
        return tracks * self._length - delays

    def read(self, taps: np.ndarray, ago: int, samples: int) -> np.ndarray:
        """For each tap, a copy of the samples from `ago` before the head, as it delays them."""
        if samples not in self._windows:
            self._windows[samples] = sliding_window_view(self._flat, samples)
        return self._windows[samples][taps + (self._head - ago)]

    def clear(self) -> None:
        self._flat[:] = 0
