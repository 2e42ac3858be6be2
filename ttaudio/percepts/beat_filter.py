"""A forward filter over the beat's division, its period, and the last call's phase within a group of beats."""

from dataclasses import dataclass
from functools import cache
from math import exp, log2
from typing import NamedTuple

import numpy as np

from ttaudio.percepts.accents import PLACES

PERIODS = np.geomspace(0.3, 1.25, 56)  # 200 to 48 beats a minute
OCTAVES = np.log2(PERIODS)
BEAT_BINS, BINS = 36, 72  # of phase: in a reading's one beat, and in the filter's group of two or three
HARMONICS = np.arange(BINS // 2 + 1, dtype=np.float32)
# The beats in a group, and the share of calls at each place in a beat.
DIVISIONS: tuple[tuple[int, dict[float, float]], ...] = (
    (2, {0: 0.94, 1 / 2: 0.06}),
    (2, {0: 0.62, 1 / 4: 0.02, 1 / 2: 0.32, 3 / 4: 0.04}),
    (2, {0: 0.34, 1 / 4: 0.17, 1 / 2: 0.28, 3 / 4: 0.21}),
    (2, {0: 0.48, 1 / 3: 0.20, 2 / 3: 0.32}),
    (3, {0: 0.88, 1 / 2: 0.11, 3 / 4: 0.01}),  # a waltz
)
TRIPLETS = 3  # their row
GROUPS = np.array([beats for beats, _ in DIVISIONS])[:, None, None]
PHASES = GROUPS * np.arange(BINS) / BINS  # in beats
BEAT_PHASES = np.arange(BEAT_BINS) / BEAT_BINS
SHAPE = len(DIVISIONS), len(PERIODS), BINS
# The Fourier transform and its inverse as matrices, on real and imaginary parts: at this size, the quickest way.
SPECTRUM = np.fft.rfft(np.eye(BINS)).view(float).astype(np.float32)
INVERSE = np.fft.irfft(np.eye(BINS + 2).view(complex)).astype(np.float32)
STRAY = 0.05  # the share of calls that fall anywhere
# Chances a second.
NEW_DIVISION = 0.005
FRESH_START = 1e-4
BUSY = 0.25  # seconds. Priors count for no longer at each call, or they would outweigh sparse playing
SLOWEST_TRIPLET = 0.28  # seconds; slower ones are beats themselves, as in a waltz
NEAR_OCTAVES, NEAR_BEATS = 0.15, 0.14  # hypotheses this close are one reading of the beat


@dataclass(frozen=True)
class Touch:
    """How strictly a player keeps time."""

    period: float  # the likeliest, in seconds
    pull: float  # nats a second against a tempo an octave away: it chooses between a tempo and its double
    jitter: float  # seconds by which a call misses its place
    slip: float  # seconds by which the beat itself moves in a second
    changes: float  # changes of tempo a second
    change_octaves: float  # their mean size
    entry: float  # the odds that whoever comes in after a rest does so on a beat
    habit: float  # the odds a second for the present reading, so that a syncopated groove does not wear it down


STRICT = Touch(period=0.56, pull=2.4, jitter=0.025, slip=0.012, changes=0.3, change_octaves=0.025, entry=100, habit=3)
SUPPLE = Touch(period=0.65, pull=1.0, jitter=0.028, slip=0.035, changes=1.5, change_octaves=0.04, entry=6, habit=1)


class Reading(NamedTuple):
    period: float
    phase: float  # beats since the last beat
    chance: float


class _Model:
    """The tables of one touch."""

    def __init__(self, touch: Touch) -> None:
        density = np.zeros((PLACES, *SHAPE), np.float32)
        density[1::2] = STRAY / (PLACES / 2)
        for division, (beats, shares) in enumerate(DIVISIONS):
            for place, share in shares.items():
                for beat in range(beats):
                    misses = _wrapped(PHASES[division] - beat - place, beats) * PERIODS[:, None]
                    bell = np.exp(-0.5 * (misses / touch.jitter) ** 2)
                    bell *= (1 - STRAY) * share / beats / bell.mean(axis=1, keepdims=True)
                    density[int((min(beat, 1) + place) * PLACES / 2), division] += bell
        self.timing = density.sum(axis=0)  # its mean is 1, as for calls that fall at random
        self.places = (density / self.timing).reshape(PLACES, -1)
        self.shares = density.mean(axis=(2, 3))
        change = np.exp(-abs(OCTAVES - OCTAVES[:, None]) / touch.change_octaves) - np.eye(len(PERIODS))
        self.change = (change / change.sum(axis=0)).astype(np.float32)
        self.prior = np.zeros((*SHAPE[:2], 1), np.float32)  # in nats a second
        self.prior[:, :, 0] = -touch.pull * (OCTAVES - log2(touch.period)) ** 2
        self.prior[TRIPLETS, :, 0] -= 40 * np.maximum(PERIODS / 3 - SLOWEST_TRIPLET, 0)
        self.speeds = 2 * np.pi / (GROUPS * PERIODS[:, None])  # radians a second
        self.blur = (-0.5 * (touch.slip * self.speeds * HARMONICS) ** 2).astype(np.float32)
        shared = np.maximum(1 - BEAT_BINS / GROUPS * 2 * abs(_wrapped(PHASES.mT - BEAT_PHASES)), 0)
        self.fold = (shared / shared.sum(axis=2, keepdims=True)).astype(np.float32)  # from a group's phases to a beat's


_model = cache(_Model)


class BeatFilter:
    def __init__(self) -> None:
        self.touch = STRICT
        self._models = {touch: _model(touch) for touch in (STRICT, SUPPLE)}
        self._belief = np.ones(SHAPE, np.float32) * np.exp(self._models[STRICT].prior)

    def accent(self, odds: np.ndarray) -> None:
        """The last call, now that it is whole, has these odds of being at each of the PLACES."""
        model, odds = self._models[self.touch], odds.astype(np.float32)
        self._belief *= (odds @ model.places).reshape(SHAPE)
        self._belief /= (odds @ model.shares)[:, None, None]

    def call(self, gap: float) -> float:
        """A call came `gap` seconds after the last. Returns how many times likelier that was than by chance."""
        model = self._models[self.touch]
        seconds = min(float(gap), 1.0)  # a rest says nothing about the tempo
        belief = self._advanced(model, gap)
        changed = 1 - exp(-seconds * self.touch.changes)
        belief = (1 - changed) * belief + (changed * model.change) @ belief
        belief += (NEW_DIVISION * seconds / len(DIVISIONS)) * belief.sum(axis=0)
        belief += FRESH_START * seconds * belief.mean()
        belief *= np.exp(model.prior * min(seconds, BUSY))
        before = belief.sum()
        belief *= model.timing
        after = belief.sum()
        self._belief = belief / after
        return float(after / before)

    def favour(self, reading: Reading, seconds: float) -> None:
        """This reading has been the one in use for so much longer."""
        rows = abs(OCTAVES - log2(reading.period)) < NEAR_OCTAVES
        columns = abs(_wrapped(PHASES - reading.phase)) < NEAR_BEATS
        self._belief *= 1 + (rows[:, None] & columns) * np.float32(self.touch.habit ** min(seconds, BUSY) - 1)

    def entry(self) -> None:
        """The last call was the first, or ended a rest."""
        self._belief *= 1 + self.touch.entry * (abs(_wrapped(PHASES)) < NEAR_BEATS / 2).astype(np.float32)
        self._belief /= self._belief.sum()

    def triplets(self, period: float) -> float:
        """The chance that a beat of about this period is divided in three."""
        chances = self._belief[:, abs(OCTAVES - log2(period)) < NEAR_OCTAVES].sum(axis=(1, 2))
        return float(chances[TRIPLETS] / (chances.sum() + 1e-30))

    def readings(self, period: float, phase: float) -> tuple[Reading, Reading]:
        """The reading near this one, and the likeliest of all."""
        chances = (self._belief @ self._models[self.touch].fold).sum(axis=0)
        row, column = divmod(int(chances.argmax()), BEAT_BINS)
        return _near(chances, period, phase), _near(chances, PERIODS[row], BEAT_PHASES[column])

    def _advanced(self, model: _Model, gap: float) -> np.ndarray:
        """Each period's phases turn at their own speed, by fractions of a bin: a product in the Fourier domain."""
        angles = -(gap * model.speeds % (2 * np.pi)).astype(np.float32) * HARMONICS
        turn = np.exp(model.blur * np.float32(gap)) * (np.cos(angles) + 1j * np.sin(angles))
        return np.maximum(((self._belief @ SPECTRUM).view(np.complex64) * turn).view(np.float32) @ INVERSE, 0)


def _near(chances: np.ndarray, period: float, phase: float) -> Reading:
    octaves, beats = OCTAVES - log2(period), _wrapped(BEAT_PHASES - phase)
    rows, columns = abs(octaves) < NEAR_OCTAVES, abs(beats) < NEAR_BEATS
    by_period, by_phase = chances @ columns * rows, rows @ chances * columns
    chance = float(by_period.sum()) + 1e-30
    return Reading(
        float(period * 2 ** (by_period @ octaves / chance)), float(phase + by_phase @ beats / chance), chance
    )


def _wrapped(beats: np.ndarray, cycle: float = 1) -> np.ndarray:
    return (beats + cycle / 2) % cycle - cycle / 2
