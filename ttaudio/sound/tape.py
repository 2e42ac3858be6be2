"""Delay lines and changes of sample rate, as a few large numpy operations."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

FRAME = 32  # slow samples resampled by one row of a matrix product
TAPS = 16  # the resampling filter's length, in slow samples


class Tape:
    """Tracks of samples, written at the head and read some way behind it. No step is longer than `step`."""

    def __init__(self, tracks: int, history: int, step: int) -> None:
        self._history = self._head = history
        self._length = 2 * history + 2 * step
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

    def read(self, taps: np.ndarray, samples: int) -> np.ndarray:
        """For each tap, a copy of the latest samples as it delays them."""
        if samples not in self._windows:
            self._windows[samples] = sliding_window_view(self._flat, samples)
        return self._windows[samples][taps + (self._head - samples)]

    def clear(self) -> None:
        self._flat[:] = 0


class Resampler:
    """Filters and changes the rate by a whole factor, in whole frames. Unlike soxr's, its delay is short and fixed."""

    def __init__(self, tracks: int, down: int, up: int, response: np.ndarray, most: int) -> None:
        """`response` is the filter at the faster rate, and `most` the most slow samples at once."""
        self._frame, history = FRAME * down, len(response) // up
        inputs, outputs = np.arange(-history, self._frame)[:, None], np.arange(FRAME * up)
        lag = outputs * down - inputs * up
        self._matrix = (up * np.append(response, 0)[np.where((lag >= 0) & (lag < len(response)), lag, -1)]).astype("f")
        self._history, self._samples = history, np.zeros((tracks, history + most * down), np.float32)
        self._frames = sliding_window_view(self._samples, history + self._frame, axis=1)[:, :: self._frame]

    def inlet(self, samples: int) -> np.ndarray:
        """Where to write the next samples before `convert`."""
        return self._samples[:, self._history : self._history + samples]

    def convert(self, samples: int) -> np.ndarray:
        frames = self._frames[:, : samples // self._frame].reshape(-1, len(self._matrix))
        converted = np.dot(frames, self._matrix).reshape(len(self._samples), -1)
        self._samples[:, : self._history] = self._samples[:, samples : samples + self._history]
        return converted

    def clear(self) -> None:
        self._samples[:] = 0


def low_pass(factor: int) -> np.ndarray:
    """Keeps what the slow rate can carry, to about 0.35 of it, and stops from 0.5."""
    time = np.arange(TAPS * factor) - (TAPS * factor - 1) / 2
    response = np.sinc(0.76 * time / factor) * np.kaiser(len(time), 5.5)
    return response / response.sum()
