"""The last two things that happen to the sound: the master gain, and the limiter."""

import math
from collections.abc import Iterable

import numpy as np

from ttaudio.sound.agenda import Order
from ttaudio.sound.studio import Studio

KNEE = 10 ** (-3 / 20)  # against the ceiling; quieter samples pass untouched
RECOVERY_DB = 15  # a second: slow enough that a bass note's own cycles hardly move the gain
ROUNDING = 2 / 32768  # room for 16-bit rounding and dither
SHORTEST_RAMP = 0.005
LOUDEST_ADDED = 8


class Master:
    def __init__(self, studio: Studio) -> None:
        self._fader, self._limiter = Fader(studio.rate), Limiter(studio.rate, studio.block, studio.ceiling)
        self._out = np.zeros((studio.block, studio.space.count), np.float32)
        self.stems = {stem: np.zeros_like(self._out) for stem in studio.stems}

    def finish(self, begin: int, orders: Iterable[Order], buses: np.ndarray, add: np.ndarray | None) -> np.ndarray:
        """A premix's block, which is used up, as (frames, channels). `add` joins in the centre, with no reverb."""
        for start, _, action, details in orders:
            if action == "ramp":
                self._fader.ramp(start, *details)
        mix = buses.sum(axis=0) if self.stems else buses[0]
        if add is not None:
            mix += np.nan_to_num(add).clip(-LOUDEST_ADDED, LOUDEST_ADDED) / math.sqrt(len(mix))
        gains = self._fader.gains(begin, len(self._out))
        if not isinstance(gains, float) or gains != 1:
            mix *= gains
        if (limits := self._limiter.gains(mix)) is not None:
            mix *= limits
            gains = gains * limits
        ceiling = self._limiter.ceiling
        for index, out in enumerate(self.stems.values()):  # alone, a stem can peak where the others cancelled it
            _interleave((buses[index] * gains).clip(-ceiling, ceiling), out)
        return _interleave(mix, self._out)


def _interleave(channels: np.ndarray, out: np.ndarray) -> np.ndarray:
    """A channel at a time: numpy transposes few long rows slowly."""
    for index, channel in enumerate(channels):
        out[:, index] = channel
    return out


class Fader:
    """A gain that moves along half cosines, each from wherever the last had reached."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._ramps = [(-1, 1, 1.0, 1.0)]  # start, samples, from, to

    def ramp(self, start: int, gain: float, seconds: float) -> None:
        """Ramps come in order of time. At the stream's start nothing can click, so one of no length is a jump."""
        if math.isfinite(gain + seconds):
            now = gain if start == seconds == 0 else float(_along(self._ramps[-1], np.array(start)))
            self._ramps.append((start, round(max(seconds, SHORTEST_RAMP) * self._rate), now, gain))

    def gains(self, begin: int, frames: int) -> float | np.ndarray:
        ramps, self._ramps = self._ramps, self._ramps[-1:]
        start, samples, _, gain = ramps[-1]
        if start + samples <= begin:
            return gain
        gains = np.empty(frames, np.float32)
        for ramp in ramps:
            first = max(ramp[0] - begin, 0)
            gains[first:] = _along(ramp, np.arange(begin + first, begin + frames))
        return gains


def _along(ramp: tuple[int, int, float, float], times: np.ndarray) -> np.ndarray:
    start, samples, before, after = ramp
    progress = np.minimum((times - start) / samples, 1).astype(np.float32)
    return after + (before - after) * (1 + np.cos(np.pi * progress)) / 2


class Limiter:
    """Adds no delay. One gain for all channels follows their peak at once, round a soft knee, and recovers slowly."""

    def __init__(self, rate: int, block: int, ceiling: float) -> None:
        self.ceiling = 10 ** (ceiling / 20) - ROUNDING
        self._knee = KNEE * self.ceiling
        self._recovery = 10 ** (-RECOVERY_DB / 20 * np.arange(1, block + 1) / rate)
        self._peak = 0.0

    def gains(self, mix: np.ndarray) -> np.ndarray | None:
        """The gain for each frame of `mix` (channels, block), or None if it needs none."""
        if self._peak <= self._knee and max(mix.max(), -mix.min()) <= self._knee:
            return None
        peaks = np.maximum(abs(mix).max(axis=0) / self._recovery, self._peak)
        peaks = np.maximum(np.maximum.accumulate(peaks) * self._recovery, self._knee)
        self._peak = peaks[-1]
        room, over = self.ceiling - self._knee, peaks - self._knee
        return ((self._knee + room * over / np.sqrt(room * room + over * over)) / peaks).astype(np.float32)
