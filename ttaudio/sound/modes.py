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
from ttaudio.sound.matrices import product

RUNG_OUT = 10 ** (-48 / 20)  # where a struck call ends, against its strongest mode
MODE_FLOOR = 10 ** (-62 / 20)  # where one mode is no longer computed
NEPERS_IN_60_DB = math.log(1000)
BEATING_HZ = 12
LOUDEST = 100  # times the usual loudness
FRAME = 96  # samples in a frame, and frames in a chunk
CHUNK = FRAME * FRAME
DEEPEST = -20  # nepers. Products of smaller numbers would be denormal, which some processors take very slowly
AGES = np.r_[0.0:FRAME, 0 : CHUNK + 1 : FRAME]  # of each sample in a frame, each frame in a chunk, and the next chunk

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
        modes = [(hz, size, ring / NEPERS_IN_60_DB) for hz, size, ring in modes if hz < self._top and size]
        if not modes:
            return 0
        energy = _heard_energy(modes)
        if not (abs(level) < LOUDEST and 0 < energy < math.inf and min(decay for *_, decay in modes) > 0):
            raise ValueError(f"each mode must be three numbers and ring for some time, at a level under {LOUDEST}")
        scale = level * math.sqrt(USUAL_ENERGY / energy)
        strongest = max(abs(size) for _, size, _ in modes)
        lasting = [
            (decay * math.log(abs(size) / strongest / MODE_FLOOR), hz, size * scale, decay) for hz, size, decay in modes
        ]
        self.ringing = Ringing(sorted(lasting, reverse=True), self._rate)
        return max(decay * math.log(abs(size) / strongest / RUNG_OUT) for _, size, decay in modes)


class Ringing(Chunked):
    def __init__(self, modes: Sequence[tuple[float, float, float, float]], rate: int) -> None:
        """Each mode is (seconds that it lasts, Hz, amplitude, time constant), the longest first."""
        self._ends, self._position = [lasts * rate for lasts, *_ in modes], 0
        _, hz, sizes, decays = np.array(modes).T[..., None]
        cycles = hz / rate * AGES
        cycles -= np.rint(cycles)
        angles = np.multiply(cycles, 2 * np.pi, dtype=np.float32)
        left = np.exp(np.maximum(-1 / rate / decays * AGES, DEEPEST), dtype=np.float32)
        aged = np.empty((len(modes), 2, len(AGES)), np.float32)  # imaginary parts, then real
        np.multiply(left, np.sin(angles), out=aged[:, 0])
        np.multiply(left, np.cos(angles), out=aged[:, 1])
        aged[..., FRAME:-1] *= sizes[..., None].astype(np.float32)
        # A value's real and imaginary parts, times a column of this, give the imaginary part of their complex product.
        self._table = aged[..., :FRAME].reshape(-1, FRAME)
        values = aged[:, ::-1, FRAME:].transpose(2, 0, 1).copy().view(np.complex64)[..., 0]
        self._values, self._leap = values[:-1], values[-1:].repeat(FRAME, axis=0)

    @property
    def count(self) -> int:
        """The modes that can still be heard."""
        while self._ends and self._ends[-1] <= self._position:
            self._ends.pop()
        return len(self._ends)

    def _compute(self, wanted: int) -> np.ndarray:
        if not (count := self.count):
            return np.zeros(CHUNK, np.float32)
        chunk = np.empty((FRAME, FRAME), np.float32)
        product(self._values.view(np.float32)[:, : 2 * count], self._table[: 2 * count], chunk)
        self._values *= self._leap
        self._position += CHUNK
        return chunk.ravel()


def _heard_energy(modes: Sequence[Mode]) -> float:
    """Of (Hz, amplitude, time constant). Neighbours in the list that beat slowly add up in phase."""
    energy, last_hz, last_size, last_decay = 0.0, -math.inf, 0.0, 1.0
    for hz, size, decay in modes:
        share = size * decay / 4 * -math.expm1(-2 * HEARD_SECONDS / decay)
        if abs(hz - last_hz) < BEATING_HZ:
            dying = complex(1 / decay + 1 / last_decay, 2 * math.pi * (hz - last_hz))
            share += last_size * ((1 - cmath.exp(-dying * HEARD_SECONDS)) / dying).real
        energy += loudness(hz) * size * share
        last_hz, last_size, last_decay = hz, size, decay
    return energy
