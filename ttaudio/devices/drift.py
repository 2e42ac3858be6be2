"""Carries a microphone's samples from its own clock to the sound card's, at a constant delay."""

import math
from collections import deque
from statistics import median

import numpy as np
import soxr

from ttaudio.devices.stream_clock import StreamClock

MICROPHONE_BLOCK = 256  # frames, at most; longer blocks would only add to the delay
RESAMPLING = 240  # of the microphone's frames, which soxr holds back
MARGIN = 0.008  # seconds in hand, beside a block of the card and a period of the microphone
SMOOTHING = 2.0  # seconds over which the delay is averaged
CORRECTION = 10.0  # seconds in which an error in the delay is worked off
SLACK = 0.001  # seconds of error left alone, so that two devices on one clock stay locked for echo removal
MAX_DRIFT = 0.002
STALL = 0.03  # seconds; an excess beyond this is dropped at once
JUMP, LASTING = 0.002, 0.4  # seconds; so sudden an error, if it lasts, is a dropout and is undone at once
BURSTS = 15  # from which a side's period is judged
NEW_PERIOD = 1.4  # a period that changes by less than this factor is only jitter
Delivery = tuple[float, int, int, bytes]  # when it came, its rate, its channels, and its float32 samples


def bridge_delay(block: float, period: float) -> float:
    """Seconds, given those of the card's block and of the microphone's period."""
    return MARGIN + block + period


class Pace:
    """One side's steady time. A host whose period is longer than our block calls in bursts."""

    def __init__(self) -> None:
        self.period = self.now = 0.0
        self._clock, self._time = StreamClock(), 0.0
        self._last = self._burst = -math.inf
        self._gaps: deque[float] = deque(maxlen=BURSTS)

    def step(self, stamp: float, seconds: float) -> None:
        """A callback for so many seconds of sound came at `stamp`. `now` is when it would have come in a steady run."""
        if stamp - self._last > seconds / 2:
            self._gaps.append(max(stamp - self._burst, seconds))
            usual = median(self._gaps) if len(self._gaps) > 2 else seconds
            if not self.period / NEW_PERIOD < usual < self.period * NEW_PERIOD:
                self.period = usual
            self._burst = stamp
        if stamp - self._last > self.period + STALL:  # sound may have been lost, so the count no longer tells the time
            self._clock = StreamClock()
        self._last, self._time = stamp, self._time + seconds
        self.now = self._clock.origin(stamp, self._time) + self._time


class Bridge:
    """Times are seconds on a clock that both sides share."""

    def __init__(self, rate_in: int, rate_out: int, channels: int, block: int) -> None:
        self._rate_in, self._rate = rate_in, rate_out
        self._resampler = soxr.ResampleStream(rate_in * (1 + 2 * MAX_DRIFT), rate_out, channels, vr=True)
        self._resampler.set_io_ratio(rate_in, rate_out)
        self._held = np.zeros((0, channels), np.float32)
        self._silence = np.zeros((block, channels), np.float32)
        self._microphone, self._card = Pace(), Pace()
        self._error = self._astray = 0.0
        self._flowing_at: float | None = None  # the delay

    def push(self, samples: np.ndarray, now: float) -> None:
        self._held = np.concatenate([self._held, self._resampler.resample_chunk(samples)])[-self._rate :]
        self._microphone.step(now, len(samples) / self._rate_in)

    def pull(self, now: float) -> np.ndarray:
        """The next block; silence while the microphone is behind or gone."""
        block = len(self._silence)
        self._card.step(now, block / self._rate)
        target = bridge_delay(block / self._rate, self._microphone.period)
        # Counting what the microphone has gathered since it last delivered smooths away the sawtooth of its periods.
        excess = len(self._held) / self._rate + self._card.now - self._microphone.now - target
        self._astray = self._astray + block / self._rate if abs(excess - self._error) > JUMP + 2 / self._rate else 0
        if self._flowing_at != target or excess > STALL or self._astray > LASTING:
            self._flowing_at = target if excess >= 0 else None
            self._held, self._error, excess = self._held[round(max(excess, 0) * self._rate) :], 0, 0
        if len(self._held) < block or self._flowing_at is None:
            self._flowing_at = None
            return self._silence
        self._error += (excess - self._error) * block / self._rate / SMOOTHING
        drift = math.copysign(min(max(abs(self._error) - SLACK, 0) / CORRECTION, MAX_DRIFT), self._error)
        self._resampler.set_io_ratio(self._rate_in * (1 + drift), self._rate)
        taken, self._held = self._held[:block], self._held[block:]
        return taken


class SeparateMicrophone:
    """Blocks from the deliveries of a microphone that may come and go, and may have fewer channels than are wanted."""

    def __init__(self, deliveries: deque[Delivery], rate: int, channels: int, block: int) -> None:
        self._deliveries, self._rate = deliveries, rate
        self._silence = np.zeros((block, channels), np.float32)
        self._bridge: Bridge | None = None
        self._bridged_rate = 0

    def pull(self, now: float) -> np.ndarray:
        block, wanted = self._silence.shape
        for _ in range(len(self._deliveries)):
            arrived, rate, channels, data = self._deliveries.popleft()
            if not self._bridge or rate != self._bridged_rate:
                self._bridge, self._bridged_rate = Bridge(rate, self._rate, wanted, block), rate
            heard = np.frombuffer(data, np.float32).reshape(-1, channels)
            samples = np.zeros((len(heard), wanted), np.float32)
            samples[:, :channels] = heard
            self._bridge.push(samples, arrived)
        return self._bridge.pull(now) if self._bridge else self._silence
