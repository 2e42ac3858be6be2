"""Struck sounds: sums of dying sines, computed as matrix products.

A mode is a complex number that turns and shrinks at a steady rate. So its samples in any frame are its value at that
frame's start times one table, and all the modes over many frames are one product of those values with those tables.
"""

import cmath
import math
from collections.abc import Sequence
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from ttaudio.sound.chunked import Chunked
from ttaudio.sound.loudness import HEARD_SECONDS, USUAL_ENERGY, loudness

NEPERS_IN_60_DB = math.log(1000)
RUNG_OUT = -48 / 60 * NEPERS_IN_60_DB  # where a struck call ends, against its strongest mode
MODE_FLOOR = -62 / 60 * NEPERS_IN_60_DB  # where one mode is no longer computed
BEATING_HZ = 12
LOUDEST = 100  # times the usual loudness
FRAME = 96  # samples in a frame, and frames in a chunk
CHUNK = FRAME * FRAME
TINY = 1e-12 + 1e-12j  # products of smaller numbers would be denormal, which some processors take very slowly

Mode = tuple[float, float, float]


class Bench(NamedTuple):
    """Where a patch is being built."""

    rate: int
    top: float  # the highest frequency that it may play
    modes: list["Modes"]  # all that it has made


BENCH: ContextVar[Bench] = ContextVar("bench")


class Modes:
    """Anything struck or plucked: up to `count` sines, each dying at its own rate. It sends itself out."""

    def __init__(self, count: int) -> None:
        if (bench := BENCH.get(None)) is None:
            raise ValueError("Modes are made in a patch's __init__, and struck in its play()")
        self._count, self._rate, self._top = count, bench.rate, bench.top
        self.ringing: Ringing | None = None
        bench.modes.append(self)

    def strike(self, modes: Sequence[Mode], level: float = 1) -> float:
        """Ring each (Hz, amplitude, seconds to fall 60 dB), at `level` times the usual loudness. Returns seconds."""
        if len(modes) > self._count:
            raise ValueError(f"{len(modes)} modes were struck, so it needs Modes({len(modes)})")
        modes = [mode for mode in modes if mode[0] < self._top and mode[1]]
        if not modes:
            return 0
        energy, (_, sizes, rings) = _heard_energy(modes), zip(*modes, strict=True)
        if not (abs(level) < LOUDEST and 0 < energy < math.inf and min(rings) > 0):
            raise ValueError(f"each mode must be three numbers and ring for some time, at a level under {LOUDEST}")
        scale, strongest = level * math.sqrt(USUAL_ENERGY / energy), max(map(abs, sizes))
        heard, seconds = [], 0.0
        for hz, size, ring in modes:
            decay, under = ring / NEPERS_IN_60_DB, math.log(abs(size) / strongest)
            if under > MODE_FLOOR:
                heard.append((decay * (under - MODE_FLOOR) * self._rate, hz, size * scale, decay))
                if (rung := decay * (under - RUNG_OUT)) > seconds:
                    seconds = rung
        heard.sort(reverse=True)
        self.ringing = Ringing(heard, self._rate)
        return seconds


class Ringing(Chunked):
    """Several calls may begin in one short block, so this is built with as few calls to numpy as can be."""

    def __init__(self, modes: Sequence[tuple[float, float, float, float]], rate: int) -> None:
        """Each mode is (samples that it lasts, Hz, amplitude, time constant), the longest first."""
        self._ends, self._position = [mode[0] for mode in modes], 0
        steps = [cmath.exp(complex(-1 / decay, math.tau * hz) / rate) for _, hz, _, decay in modes]
        # The table turns backwards, so that its dot product with a value is the imaginary part of their product.
        ratios = [step.conjugate() for step in steps] + [step**FRAME for step in steps]
        powers = np.array([ratios]).repeat(FRAME + 1, axis=0)
        powers[0] = [1j * mode[2] for mode in modes] + [1] * len(modes)
        powers = np.multiply.accumulate(powers)
        powers += TINY
        powers, count = powers.astype(np.complex64), len(modes)
        self._table = powers[:FRAME, :count].view(np.float32).T
        self._values, self._leap = powers[:FRAME, count:], powers[FRAME, count:]

    @property
    def count(self) -> int:
        """The modes that can still be heard."""
        while self._ends and self._ends[-1] <= self._position:
            self._ends.pop()
        return len(self._ends)

    def _compute(self, wanted: int) -> np.ndarray:
        if not (count := self.count):
            return np.zeros(CHUNK, np.float32)
        if self._position:
            self._values = self._values[:, :count] * self._leap[:count]
        self._position += CHUNK
        return (self._values.view(np.float32) @ self._table[: 2 * count]).ravel()


def _heard_energy(modes: Sequence[Mode]) -> float:
    """Neighbours in the list that beat slowly add up in phase."""
    energy, last_hz, last_size, last_dying = 0.0, -math.inf, 0.0, 1.0
    for hz, size, ring in modes:
        dying = NEPERS_IN_60_DB / ring
        share = size * math.expm1(-2 * HEARD_SECONDS * dying) / (-4 * dying)
        if -BEATING_HZ < hz - last_hz < BEATING_HZ:
            both = complex(dying + last_dying, math.tau * (hz - last_hz))
            share += last_size * ((1 - cmath.exp(-both * HEARD_SECONDS)) / both).real
        energy += loudness(hz) * size * share
        last_hz, last_size, last_dying = hz, size, dying
    return energy
