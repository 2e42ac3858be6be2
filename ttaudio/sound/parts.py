"""What a patch is written with: its base class, the call it is given, and parts that stay in tune and in level."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np

from ttaudio.sound.loudness import loudness
from ttaudio.sound.modes import Mode, Modes
from ttaudio.sound.silent_pyo import pyo

__all__ = ["Call", "Line", "Mode", "Modes", "Patch", "Wave", "loudness"]

TOP = 0.42  # the highest frequency played, as a share of the sample rate
WAVE_SAMPLES = 2048
MAX_HARMONICS = 64
TRAIT_STRIDES = [1.1673039783**-power for power in (3, 2, 4, 1)]  # the golden ratio of four dimensions


@dataclass(frozen=True, slots=True)
class Call:
    hz: float
    seconds: float  # how long it is held
    strength: float  # 0 to 1. It already sets the level; a patch uses it for timbre
    number: int  # the member's
    chance: Random

    def trait(self, which: int) -> float:
        """From -1 to 1: always the same for this member, and far from its neighbours'. `which` is 0 to 3."""
        return (self.number + 1) * TRAIT_STRIDES[which] % 1 * 2 - 1

    def vary(self, share: float) -> float:
        """A factor within `share` of 1, different every time."""
        return 1 + share * (2 * self.chance.random() - 1)


class Patch:
    """An instrument. `__init__` builds a pyo graph once, and whatever it sends `.out()` is heard."""

    attack = 0.002  # seconds over which a call fades in
    release: float | None = 0.1  # seconds over which it fades once no longer held; None lets it ring
    treble = 18_000.0  # the highest frequency it needs. A graph runs at no higher a sample rate than this asks for
    graph_seconds = math.inf  # after which its pyo graph is silent and is not run, though its Modes may ring on

    def play(self, call: Call) -> float | None:
        """Set the graph going. May return the seconds after which it has died away by itself."""
        raise NotImplementedError("a patch needs a method play(self, call)")


class Wave(pyo.Osc):
    """Anything blown or sung: an oscillator whose harmonics are set for each call, and never alias."""

    def __init__(self, freq: float | pyo.PyoObject = 440.0, mul: float | pyo.PyoObject = 1.0) -> None:
        super().__init__(pyo.DataTable(WAVE_SAMPLES), freq, mul=mul)
        self._oscillator = self.getBaseObjects()[0]
        self._top = TOP * self.getSamplingRate()

    def shape(self, hz: float, harmonics: Sequence[float], reach: float = 1.03) -> None:
        """Take these amplitudes at the standard loudness, for `hz` bent up by at most the factor `reach`."""
        harmonics = harmonics[: min(MAX_HARMONICS, int(self._top / (hz * reach)) or hz < self._top)]
        root = math.sqrt(sum([loudness(hz * n) * size * size for n, size in enumerate(harmonics, 1)]) or 1)
        sizes = np.array([size / root for size in harmonics], np.float32)
        cycle = np.asarray(self.table.getBuffer())  # never kept: a view that outlives its table crashes Python
        np.dot(sizes, _sines()[: len(sizes)], out=cycle)
        self._oscillator.reset()


class Line(pyo.Linseg):
    """A pitch or a level that moves in straight lines."""

    def __init__(self) -> None:
        super().__init__([(0, 0), (1, 0)])
        self._line = self.getBaseObjects()[0]
        self._top = TOP * self.getSamplingRate()

    def draw(self, *points: tuple[float, float]) -> None:
        """Go through these (seconds, value), the first at 0 seconds, and stay at the last."""
        top = self._top  # no glide may alias
        self._line.setList([(time, top if value > top else value) for time, value in points])
        self._line.play()


@cache
def _sines() -> np.ndarray:
    """One cycle of each harmonic. Signs in no pattern keep the peaks of a bright wave low."""
    harmonics = np.arange(1, MAX_HARMONICS + 1)[:, None]
    signs = np.where(harmonics * (harmonics - 1) * math.sqrt(0.1) % 1 < 0.5, 1, -1)
    return (signs * np.sin(2 * np.pi * harmonics * np.arange(WAVE_SAMPLES) / WAVE_SAMPLES)).astype(np.float32)
