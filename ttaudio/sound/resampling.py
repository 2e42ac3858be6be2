"""Changes of sample rate by a whole factor, as matrix products. Unlike soxr's, their delay is short and fixed."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

FRAME = 16  # slow samples for each row of the product


def low_pass(factor: int, taps: int, cutoff: float) -> np.ndarray:
    """A filter for the fast rate that delays by `taps` / 2 slow samples. `cutoff` is a share of the slow rate."""
    time = np.arange(taps * factor + 1) - taps * factor / 2
    response = np.sinc(2 * cutoff * time / factor) * np.kaiser(len(time), 6.5)
    return response / response.sum()


def polyphase(response: np.ndarray, *, down: int = 1, up: int = 1) -> np.ndarray:
    """The matrix that takes one frame, and the samples before it, through the filter to the other rate."""
    inputs, outputs = np.arange(-((len(response) - 1) // up), FRAME * down)[:, None], np.arange(FRAME * up)
    lag = outputs * down - inputs * up
    return up * np.append(response, 0).astype(np.float32)[np.where((lag >= 0) & (lag < len(response)), lag, -1)]


class Resampler:
    def __init__(self, matrix: np.ndarray, tracks: int, most: int, *, down: int = 1) -> None:
        """`matrix` is from `polyphase`, and `most` is the most samples that go in at once."""
        self._matrix, self._frame = matrix, FRAME * down
        self._history = len(matrix) - self._frame
        self._samples = np.zeros((tracks, self._history + most), np.float32)
        self._frames = sliding_window_view(self._samples, len(matrix), axis=1)[:, :: self._frame]
        self.inlet = self._samples[:, self._history :]

    def convert(self, samples: int) -> np.ndarray:
        """(tracks, samples at the other rate) for this many, in whole frames, written at the start of `inlet`."""
        frames = self._frames[:, : samples // self._frame].copy().reshape(-1, len(self._matrix))
        self._samples[:, : self._history] = self._samples[:, samples : samples + self._history]
        return (frames @ self._matrix).reshape(len(self._samples), -1)

    def clear(self) -> None:
        self._samples[:, : self._history] = 0
