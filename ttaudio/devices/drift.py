"""Carries a microphone's samples from its own clock to the sound card's, at a constant delay."""

import numpy as np
import soxr

MARGIN = 0.008  # seconds in hand, beside a block of each device
SMOOTHING = 2.0  # seconds over which the delay is averaged
CORRECTION = 10.0  # seconds in which an error in the delay is worked off
MAX_DRIFT = 0.002
STALL = 0.03  # an excess beyond this is dropped at once


class Bridge:
    """Times are seconds on a clock that both sides share."""

    def __init__(self, rate_in: int, rate_out: int, channels: int, block: int) -> None:
        self._rate_in, self._rate = rate_in, rate_out
        self._resampler = soxr.ResampleStream(rate_in * (1 + 2 * MAX_DRIFT), rate_out, channels, vr=True)
        self._resampler.set_io_ratio(rate_in, rate_out)
        self._held = np.zeros((0, channels), np.float32)
        self._silence = np.zeros((block, channels), np.float32)
        self._target = MARGIN + block / rate_out + block / rate_in
        self._arrived = 0.0
        self._error = 0.0
        self._flowing = False

    def push(self, samples: np.ndarray, now: float) -> None:
        self._held = np.concatenate([self._held, self._resampler.resample_chunk(samples)])[-self._rate :]
        self._arrived = now

    def pull(self, now: float) -> np.ndarray:
        """The next block; silence while the microphone is behind or gone."""
        block = len(self._silence)
        # Counting what the microphone has gathered since it last delivered smooths away the blocks' sawtooth.
        gathered = min(max(now - self._arrived, 0), block / self._rate_in)
        excess = len(self._held) / self._rate + gathered - self._target
        if len(self._held) < block or (not self._flowing and excess < 0):
            self._flowing = False
            return self._silence
        if not self._flowing or excess > STALL:
            self._held, self._flowing, excess = self._held[round(excess * self._rate) :], True, 0
        self._error += (excess - self._error) * block / self._rate / SMOOTHING
        drift = min(max(self._error / CORRECTION, -MAX_DRIFT), MAX_DRIFT)
        self._resampler.set_io_ratio(self._rate_in * (1 + drift), self._rate)
        taken, self._held = self._held[:block], self._held[block:]
        return taken
