"""Measures each hop of one source: how far it stands out, how fast it rises, and its pitch."""

from math import inf, log10
from typing import NamedTuple

import numpy as np

from ttaudio.hearing.audio.background import Background
from ttaudio.hearing.audio.hops import hops
from ttaudio.hearing.audio.pitch import Estimate, Pitch
from ttaudio.hearing.audio.spectrum import BANDS, BINS

AUDIBLE = 2.0  # dB over the background; under it nothing more is measured
RISEN = 8.0  # a background that has been scaled is a guess, so sounds up to so far over it are learned too
NOISE_MARGIN, PAST_MARGIN = 3.0, 1.4
STROKE, STROKE_PROMINENCE = 4.5, 15.0  # dB: more than any peak of a street or a café
LIKELY_ECHO = 0.06  # of its bound. Taking out the whole bound would take the person's harmonics with it
PAST_LAG = hops(0.08)  # older sound than this is an earlier note, or its reverberation
PAST_FADE = 0.96  # a hop: about as a hall fades
RISE_LAG, RISE_SPAN = hops(0.016), hops(0.027)
MASKING = 1e-4  # a band this far under the whole sound cannot be heard to rise
TONAL_LAG, TONAL_MEMORY = hops(0.048), 0.25  # by then noise has changed its peaks; and the share of each hop
PEAK_WIDTH = 3  # bins
LOUDNESS = 0.3  # loudness grows as this power of power


class Frame(NamedTuple):
    over: float = -inf  # dB over the background, in the band that stands out most
    level: float = -inf  # dBFS, without the background
    attack: float = 0.0  # dB by which the bands have just risen
    estimate: Estimate = Estimate()
    crowded: bool = False  # the background has attacks and pitches of its own
    tonal: float = 0.0  # near 1 if the spectrum's peaks stay put, as a chord's do, and near 0 for noise
    prominence: float = -inf  # dB of `level` over the whole background
    deep: bool = False  # it is the lowest band that stands out most


class Frames:
    def __init__(self, rate: float) -> None:
        self.background = Background()
        self._pitch = Pitch(rate)
        self._powers = np.zeros((PAST_LAG, BINS), np.float32)
        self._past = np.zeros(BINS, np.float32)
        self._bands = np.zeros((RISE_LAG + RISE_SPAN, len(BANDS)), np.float32)
        self._peaks = np.zeros((TONAL_LAG, BINS - 2 * PEAK_WIDTH), np.float32)
        self._tonal = 0.0
        self._hops = 0

    def measure(
        self, samples: np.ndarray, power: np.ndarray, echo: np.ndarray | None, *, somebody: bool, sensitivity: float
    ) -> Frame:
        """`echo` bounds the loudspeakers' share of `power`. While `somebody` is about, sound is not background."""
        self._hops += 1
        oldest = self._powers[self._hops % PAST_LAG]
        np.maximum(self._past * PAST_FADE, oldest, out=self._past)
        oldest[:] = power
        self._bands[1:] = self._bands[:-1]
        self._bands[0] = whole = BANDS @ power
        bands = whole if echo is None else BANDS @ np.maximum(power - echo, 0)

        background = self.background
        ceiling = background.ceiling * 10 ** (-sensitivity / 10) if sensitivity else background.ceiling
        best = int((ratios := bands / ceiling).argmax())
        over = 10 * log10(float(ratios[best]) + 1e-12)
        background.hear(
            power, whole, somebody and over - max(0, sensitivity) > (RISEN if background.risen else AUDIBLE)
        )
        if over < AUDIBLE:
            self._peaks[self._hops % TONAL_LAG] = self._tonal = 0.0
            return Frame(over)

        excess = np.maximum(bands - ceiling, 0)
        total, loudness = float(excess.sum()), excess**LOUDNESS
        before = self._bands[RISE_LAG:].max(axis=0) + ceiling + MASKING * total
        rises = np.log10(np.maximum(bands / before, 1))
        # The plain mean suits a broad sound; the mean by loudness suits a whistle, which fills one band.
        attack = 10 * float(rises.sum()) / len(rises) + 4 * float(rises @ loudness / loudness.sum())
        likely = power if echo is None else power - LIKELY_ECHO * echo
        present = np.maximum(likely - NOISE_MARGIN * background.floor, 0)
        new = np.maximum(present - PAST_MARGIN * self._past, 0)
        estimate = self._pitch.estimate(samples, present, new, None if echo is None else power > echo)
        level, prominence = 10 * log10(total), 10 * log10(total / float(ceiling.sum()))
        if attack > STROKE and prominence > STROKE_PROMINENCE:
            background.struck()
        return Frame(over, level, attack, estimate, background.crowded, self._tonality(present), prominence, best == 0)

    def _tonality(self, present: np.ndarray) -> float:
        loudness = present**LOUDNESS
        peaks = 2 * loudness[PEAK_WIDTH:-PEAK_WIDTH] - loudness[: -2 * PEAK_WIDTH] - loudness[2 * PEAK_WIDTH :]
        peaks /= float(peaks @ peaks) ** 0.5 + 1e-12
        earlier = self._peaks[self._hops % TONAL_LAG]
        self._tonal += TONAL_MEMORY * (float(peaks @ earlier) - self._tonal)
        earlier[:] = peaks
        return self._tonal
