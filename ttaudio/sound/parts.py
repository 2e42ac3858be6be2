"""What a patch is written with: its base class, the call it is given, and parts that stay in tune and in level."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np
import pyo

from ttaudio.sound.loudness import HEARD_SECONDS, USUAL_ENERGY, loudness

TOP = 0.42  # the highest frequency played, as a share of the sample rate
RUNG_OUT = 10 ** (-48 / 20)  # where a struck call ends, against its strongest mode
MODE_FLOOR = 10 ** (-62 / 20)  # where one mode is no longer computed
RESONATOR_GAIN = 0.01  # pyo.ComplexRes's answer to a unit impulse
NEPERS_IN_60_DB = math.log(1000)
WAVE_SAMPLES = 2048
MAX_HARMONICS = 64
BEATING_HZ = 12
TRAIT_STRIDES = [1.1673039783**-power for power in (3, 2, 4, 1)]  # the golden ratio of four dimensions

Mode = tuple[float, float, float]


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

    def play(self, call: Call) -> float | None:
        """Set the graph going. May return the seconds after which it has died away by itself."""
        raise NotImplementedError("a patch needs a method play(self, call)")


class Modes:
    """Anything struck or plucked: up to `count` sines, each dying at its own rate. It sends itself out."""

    def __init__(self, count: int) -> None:
        self._blow = pyo.Trig()
        self._bank = pyo.ComplexRes(self._blow, freq=[440.0] * count).stop()
        self._bank._in_fader.play()
        self._modes = self._bank.getBaseObjects()  # several times quicker to set than through their wrapper
        self._top = TOP * self._bank.getSamplingRate()
        self._chunk_seconds = self._bank.getBufferSize() / self._bank.getSamplingRate()
        self._streams = [mode._getStream() for mode in self._modes]

    def strike(self, modes: Sequence[Mode], level: float = 1) -> float:
        """Ring each (Hz, amplitude, seconds to fall 60 dB), at `level` times the usual loudness. Returns seconds."""
        if len(modes) > len(self._modes):
            raise ValueError(f"{len(modes)} modes were struck, so it needs Modes({len(modes)})")
        modes = [(hz, size, ring / NEPERS_IN_60_DB) for hz, size, ring in modes if hz < self._top and size]
        if not modes:
            return 0
        scale = level * math.sqrt(USUAL_ENERGY / _heard_energy(modes)) / RESONATOR_GAIN
        strongest = max(abs(size) for _, size, _ in modes)
        longest = 0.0
        for mode, (hz, size, decay) in zip(self._modes, modes, strict=False):
            share = abs(size) / strongest
            if share > MODE_FLOOR:
                mode.setFreq(hz)
                mode.setDecay(decay)
                mode.setMul(size * scale)
                mode.out()
                mode.stop(decay * math.log(share / MODE_FLOOR))
                longest = max(longest, decay * math.log(share / RUNG_OUT))
        self._blow.play()
        return longest

    def mute(self) -> bool:
        """Whether any mode still rang. If so, it dies within the next chunk: a resonator cannot simply be reset."""
        ringing = [mode for mode, stream in zip(self._modes, self._streams, strict=True) if stream.isPlaying()]
        for mode in ringing:
            mode.setDecay(self._chunk_seconds / 12)
            mode.stop(self._chunk_seconds / 2)
        return bool(ringing)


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


class Wave(pyo.Osc):
    """Anything blown or sung: an oscillator whose harmonics are set for each call, and never alias."""

    def __init__(self, freq: float | pyo.PyoObject = 440.0, mul: float | pyo.PyoObject = 1.0) -> None:
        super().__init__(pyo.DataTable(WAVE_SAMPLES), freq, mul=mul)
        self._oscillator = self.getBaseObjects()[0]
        self._top = TOP * self.getSamplingRate()

    def shape(self, hz: float, harmonics: Sequence[float], reach: float = 1.03) -> None:
        """Take these amplitudes at the standard loudness, for `hz` bent up by at most the factor `reach`."""
        harmonics = harmonics[: min(MAX_HARMONICS, int(self._top / (hz * reach)) or hz < self._top)]
        power = sum(loudness(hz * n) * size * size for n, size in enumerate(harmonics, 1))
        sizes = np.array(harmonics, np.float32) / math.sqrt(power or 1)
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
        self._line.setList([(time, min(value, self._top)) for time, value in points])  # no glide may alias
        self._line.play()


@cache
def _sines() -> np.ndarray:
    """One cycle of each harmonic. Signs in no pattern keep the peaks of a bright wave low."""
    harmonics = np.arange(1, MAX_HARMONICS + 1)[:, None]
    signs = np.where(harmonics * (harmonics - 1) * math.sqrt(0.1) % 1 < 0.5, 1, -1)
    return (signs * np.sin(2 * np.pi * harmonics * np.arange(WAVE_SAMPLES) / WAVE_SAMPLES)).astype(np.float32)
