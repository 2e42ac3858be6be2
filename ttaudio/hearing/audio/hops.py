"""Cuts a stream at any rate into hops at about 12 kHz, so that all that follows has one size and one cost."""

from collections.abc import Iterator

import numpy as np

RATE = 12_000
HOP = 64
HOP_SECONDS = HOP / RATE  # a 256-frame block at 48 kHz
LOUDEST = 100.0  # 40 dB over full scale; anything beyond is damage, not sound

_LOBES = 8  # of the resampling filter on each side: it delays by under a millisecond
_PASSBAND = 0.9
_KAISER = 6.0


def hops(seconds: float) -> int:
    return round(seconds / HOP_SECONDS)


class Hops:
    """Every hop takes the same whole number of frames, so the working rate is off by up to 1%: see `rate`.

    A library's streaming resampler holds back tens of milliseconds and hands them over in bursts; one fixed matrix
    does neither.
    """

    def __init__(self, rate: int, channels: int) -> None:
        self.frames = round(rate * HOP_SECONDS)
        self.rate = rate * HOP / self.frames
        step = self.frames / HOP
        lobe = max(step, 1) / _PASSBAND
        reach = _LOBES * lobe
        self._kept = self._filled = int(2 * reach) + 1
        centres = self._kept - 1 - reach + step * np.arange(1, HOP + 1)
        offsets = np.arange(self._kept + self.frames) - centres[:, None]
        taper = np.i0(_KAISER * np.sqrt(np.maximum(0, 1 - (offsets / reach) ** 2))) * (abs(offsets) < reach)
        taps = np.sinc(offsets / lobe) * taper
        self._resample = (taps / taps.sum(axis=1, keepdims=True)).T.astype(np.float32)
        self._held = np.zeros((channels, self._kept + self.frames), np.float32)

    def cut(self, audio: np.ndarray) -> Iterator[np.ndarray]:
        """Takes (frames, channels) and yields each hop that it completes, as (channels, HOP)."""
        while len(audio):
            room = self._held.shape[1] - self._filled
            piece, audio = audio[:room], audio[room:]
            if piece.dtype == np.float64:
                piece = piece.clip(-2 * LOUDEST, 2 * LOUDEST)  # so that it fits in single precision
            self._held[:, self._filled : self._filled + len(piece)] = piece.T
            self._filled += len(piece)
            if len(piece) == room:
                if not abs(self._held).max() <= LOUDEST:
                    self._mend()
                yield self._held @ self._resample
                self._held[:, : self._kept] = self._held[:, self.frames :]
                self._filled = self._kept

    def _mend(self) -> None:
        """Bridges damaged samples, since a hole in a loud note would be heard as a click."""
        for channel in self._held:
            whole = abs(channel) <= LOUDEST
            channel[~whole] = np.interp(np.flatnonzero(~whole), np.flatnonzero(whole), channel[whole])
