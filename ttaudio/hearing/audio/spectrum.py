"""The one short-time spectrum that onsets, pitch, background and echo all share."""

import aubio
import numpy as np

from ttaudio.hearing.audio.hops import HOP, RATE

SIZE = 1024
BINS = SIZE // 2 + 1
HERTZ = np.fft.rfftfreq(SIZE, 1 / RATE)
TOP = 5400  # Hz: where the resampling filter cuts

_RISE, _FALL = 640, 112
# Lopsided: long enough to part a bass voice's harmonics, yet weighted to the last few milliseconds.
WINDOW = np.r_[np.zeros(SIZE - _RISE - _FALL), np.hanning(2 * _RISE)[:_RISE], np.hanning(2 * _FALL)[_FALL:]]
WINDOW *= np.sqrt(2 / SIZE / np.sum(WINDOW**2))  # the bins add up to the mean square


def _bands() -> np.ndarray:
    """Overlapping triangles, 80 Hz apart in the bass and a quarter of an octave in the treble."""
    edges = np.geomspace(40 + 500, TOP + 500, 22) - 500
    bank = aubio.filterbank(len(edges) - 2, SIZE)
    bank.set_norm(0)
    bank.set_triangle_bands(aubio.fvec(edges), RATE)
    return bank.get_coeffs().copy()


BANDS = _bands()


class Spectrum:
    """Power in each bin of the latest samples of some channels."""

    def __init__(self, channels: int) -> None:
        self.samples = np.zeros((channels, SIZE))

    def push(self, hop: np.ndarray) -> None:
        self.samples[:, :-HOP] = self.samples[:, HOP:]
        self.samples[:, -HOP:] = hop

    def power(self) -> np.ndarray:
        return np.square(abs(np.fft.rfft(self.samples * WINDOW)), dtype=np.float32)
