"""A call while it sounds: its voice's samples, between a fade in and whatever ends it."""

from functools import lru_cache

import numpy as np

from ttaudio.sound.sampler import SampledVoice
from ttaudio.sound.tone import Tone
from ttaudio.sound.voices import Voice


@lru_cache(maxsize=128)
def fall(samples: int) -> np.ndarray:
    """From 1 to 0, level at both ends so that it cannot click, and quick at first like a natural decay."""
    x = np.arange(1, samples + 1, dtype=np.float32) / samples
    return np.square(np.square(1 - x)) * (1 + 4 * x)


@lru_cache(maxsize=128)
def rise(samples: int) -> np.ndarray:
    return 1 - fall(samples)


class Sounding:
    """All times are samples on the stream's clock."""

    __slots__ = "_cursor", "_fades", "_rest", "end", "gains", "release", "start", "tone", "voice"

    def __init__(
        self, tone: Tone, voice: Voice | SampledVoice, start: int, end: int, attack: int, gains: np.ndarray
    ) -> None:
        self.tone, self.voice, self.start, self.end, self.gains = tone, voice, start, end, gains
        self.release = 0  # how long it takes to fade when let go; 0 if it would only ring on
        self._cursor = start
        self._fades = [(start, rise(attack))]
        self._rest: np.ndarray | None = None

    def fade(self, start: int, samples: int) -> None:
        """Fall silent over these samples. A call that has not yet sounded never does."""
        if start <= self.start:
            self.end = self.start
        elif start + samples <= self.end:
            self.end = start + samples
            self._fades.append((start, fall(samples)))

    def give_up_voice(self, now: int, fade: int) -> None:
        """Fade, and compute all that is left at once, so that the voice can begin another call."""
        if self.end > self._cursor:
            self.fade(now, fade)
            self._rest = np.empty(max(0, self.end - self._cursor), np.float32)
            self.voice.read(self._rest)

    def fill(self, row: np.ndarray, begin: int) -> None:
        """Write the block that begins at `begin`."""
        first, last = self._cursor, min(self.end, begin + len(row))
        if last - first < len(row):
            row[: first - begin].fill(0)
            row[last - begin :].fill(0)
            row = row[first - begin : last - begin]
        if self._rest is None:
            self.voice.read(row)
        else:
            row[:], self._rest = self._rest[: len(row)], self._rest[len(row) :]
        for start, curve in self._fades:
            if start < last and first < start + len(curve):
                since = max(first, start)
                curve = curve[since - start : last - start]
                faded = row[since - first : since - first + len(curve)]
                faded *= curve
        self._cursor = last
