"""Settles one source's notes once they are over: what the agents learn from."""

from collections import deque
from dataclasses import replace
from itertools import pairwise, takewhile
from math import inf
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from ttaudio.hearing.audio.calls import NOVELTY, ONE_WAVE, RINGS, TONAL
from ttaudio.hearing.audio.chords import Chords
from ttaudio.hearing.audio.contour import Contour, Edge, Point
from ttaudio.hearing.audio.frames import Frame
from ttaudio.hearing.audio.hops import HOP_SECONDS, hops
from ttaudio.hearing.heard import Heard

# Times are in seconds, intervals in semitones and levels in dB.
HINDSIGHT, LATEST = 0.24, 0.28  # a note is settled so long after its end, and is never known later than that
EVERY = 4  # hops between looks
KEPT = hops(2.5)  # a longer note is judged by its end
LAG = 0.015  # of the measurements behind the sound
SHORTEST = 0.05
BLIP, BLIP_LEAP, BLIP_LEVEL, BLIP_WITHIN = 0.12, 13.0, 6.0, 1.0  # a sibilant: short, far from the last note, softer

SCOOP, SWING, SLIDE = 0.32, 0.2, 0.11  # the longest way up into a syllable's note, down into it, and between two
SCOOP_REACH, SAME_PITCH = 4.0, 0.6
SWELL, SWELL_GROWTH, UNBROKEN = 0.3, 3.0, 1.5  # the longest swell, how much louder its note is, and its deepest dip
STEADY, STEADY_RANGE = 0.81, 0.33  # a mean weight that is no slide; and how far under it the longest slide is
STRUM, ROLL = 0.09, 0.2  # among ringing strings, calls so close are one; the first of a sound may roll for longer
STRINGS = 0.5  # a note whose spectrum stays put for this share of its length may be a chord
AROUND = 0.1  # an edge is judged by so much sound to each side

LEAST_WEIGHT = 0.5  # in all, for a note to have a pitch
MOST_POINTS = 100  # a longer note is thinned, to bound the time that it takes
LATE = 0.05  # a voice takes about so long to reach its note
STALE = 0.1  # the weight of a pitch that was there before, while several ring
VIBRATO, VIBRATO_NOTE = 1.5, 0.4  # pitches this near the middle are averaged, and at first twice as far in a long note

STROKE = 0.1  # how long a stroke's note is
CONSONANT = 0.06  # a stroke with so much tone around it was the start of a syllable or of a chord


class Settled(NamedTuple):
    note: Heard
    points: list[Point]


class Notes:
    """A line of single notes is cut by its `Contour`. While several ring, the line is no guide, and the calls cut."""

    def __init__(self, chords: Chords) -> None:
        self._chords = chords
        self._contour: Contour | None = None
        self._points: deque[Point] = deque(maxlen=KEPT)
        self._calls: list[Heard] = []  # from the last one before `_settled`
        self._strokes: list[Heard] = []
        self._ringing = False  # at any time since the last note was settled
        self._settled = -inf  # all before this is decided
        self._led_in = inf  # when the next note began, if a scoop or a roll has led into it
        self._last = -inf, 0.0, -inf  # the end, pitch and level of the last note
        self._hops = 0

    def call(self, call: Heard) -> None:
        self._calls.append(call)
        if call.pitch is None:
            self._strokes.append(call)

    def hear(self, now: float, frame: Frame, *, ringing: bool) -> list[Settled]:
        """Takes each hop of a sound."""
        self._contour, self._ringing = self._contour or Contour(), ringing or self._ringing
        if point := self._contour.hear(now, frame):
            self._points.append(point)
        self._hops += 1
        return [] if self._hops % EVERY else self._settle(self._edges(), now - HINDSIGHT, now)

    def end(self, time: float, now: float) -> list[Settled]:
        """The sound ended at `time`."""
        edges = [edge for edge in self._edges() if edge.time < time]
        notes = self._settle([*edges, Edge(time, False)], inf, now)
        self._contour, self._calls, self._led_in, self._hops = None, [], inf, 0
        self._ringing = False
        self._points.clear()
        return notes

    def _edges(self) -> list[Edge]:
        if not self._ringing:
            return self._contour.edges(self._settled) if self._contour else []
        times = [-inf, *(call.time for call in self._calls)]
        return [Edge(time + LAG, True) for before, time in pairwise(times) if time - before > STRUM]

    def _settle(self, edges: list[Edge], until: float, now: float) -> list[Settled]:
        notes = []
        for edge, following in pairwise(edge for edge in edges if not self._goes_on(edge, until)):
            if not self._settled < following.time <= until:
                continue
            start = max(edge.time, self._settled)
            if not edge.sounds:
                self._settled = following.time
            elif not following.sounds or following.time > start + SHORTEST:
                self._settled = max(following.time, now - LATEST + LAG)
                notes += self._note(replace(edge, time=start), replace(following, time=self._settled), now)
        self._ringing &= not notes
        while len(self._calls) > 1 and self._calls[1].time < self._settled - STRUM:
            del self._calls[0]
        while self._strokes and self._strokes[0].time < until:
            notes += self._stroke(self._strokes.pop(0), now)
        return notes

    def _between(self, start: float, end: float) -> list[Point]:
        recent = takewhile(lambda point: point.time >= start, reversed(self._points))
        return [point for point in recent if point.time < end][::-1]

    def _goes_on(self, edge: Edge, until: float) -> bool:
        """The pitch changed only because another string of a chord is now the loudest."""
        if not edge.slurred or not self._settled < edge.time <= until:
            return False
        around = [point.frame for point in self._between(edge.time - AROUND, edge.time + AROUND)]
        return all(frame.tonal > TONAL for frame in around) and all(
            each.estimate.novelty < 2 * NOVELTY for each in around
        )

    def _stroke(self, stroke: Heard, now: float) -> list[Settled]:
        around = self._between(stroke.time - STROKE, stroke.time + HINDSIGHT)
        if sum(max(point.weight, point.frame.tonal > RINGS) for point in around) * HOP_SECONDS >= CONSONANT:
            return []
        return [Settled(replace(stroke, kind="note", known_at=now, duration=min(STROKE, now - stroke.time)), around)]

    def _note(self, edge: Edge, following: Edge, now: float) -> list[Settled]:
        start, end = edge.time, following.time
        began, self._led_in = min(start, self._led_in), inf
        points = [point for point in self._between(start, end) if point.voiced]
        rolls = self._ringing and end - self._points[0].time < ROLL
        if following.sounds and (rolls or self._leads_in(points, edge, following, began)):
            self._led_in = began
            return []
        if not self._calls or len(points) * HOP_SECONDS < SHORTEST:
            return []
        pitch = _settled_pitch(points, start, end)
        pitches: tuple[float, ...] = () if pitch is None else (pitch,)
        if sum(point.frame.tonal > RINGS for point in points) > STRINGS * len(points):
            pitches = self._chords.pitches(now - began + LAG, now - end, pitch) or pitches
        level = max(point.frame.level for point in points)
        if not pitches or self._is_blip(start, end, pitches[-1], level):
            return []
        self._last = end, pitches[-1], level
        note = Heard("note", max(0.0, began - LAG), now, self._calls[0].source, pitches[-1])
        return [Settled(replace(note, duration=end - began, pitches=pitches), points)]

    def _is_blip(self, start: float, end: float, pitch: float, level: float) -> bool:
        ended, last_pitch, last_level = self._last
        strays = abs(pitch - last_pitch) > BLIP_LEAP and level < last_level - BLIP_LEVEL
        return end - start < BLIP and strays and start - ended < BLIP_WITHIN

    def _leads_in(self, points: list[Point], edge: Edge, following: Edge, began: float) -> bool:
        """A flute swells into its note. A voice slides up to it, or begins on a swing of its vibrato."""
        if following.time - edge.time > max(SCOOP, SWELL):
            return False
        after = [point for point in self._between(following.time, inf) if point.weight]
        if not (points and after):
            return not points and following.slurred
        length, pitch = following.time - edge.time, median(point.frame.estimate.pitch for point in points)
        steps, level = [point.frame.estimate.pitch - pitch for point in after], max(p.frame.level for p in points)
        step = median(steps)
        grows = points[-1].frame.level > level - UNBROKEN and max(p.frame.level for p in after) > level + SWELL_GROWTH
        opens = not (edge.before and edge.before.sounds)
        if opens and grows and abs(step) < SAME_PITCH and length < SWELL:
            return True
        if began < edge.time or not following.slurred or abs(step) > SCOOP_REACH:
            return False
        if opens and length < SLIDE and min(map(abs, steps[len(steps) // 2 :])) < SAME_PITCH:
            return True
        unsteadiness = min(1.0, (STEADY - fmean(point.weight for point in points)) / STEADY_RANGE)
        return length < unsteadiness * (SLIDE if edge.slurred else SCOOP if step > 0 else SWING)


def _settled_pitch(points: list[Point], start: float, end: float) -> float | None:
    """The mean of those near the median, so that a vibrato has its centre and an octave error has no say."""
    stride = 1 + len(points) // MOST_POINTS
    rows = [(point.time - start, stride * point.weight, *point.frame.estimate) for point in points[::stride]]
    times, weights, pitches, _, _, novelty, periodic = np.array(rows).T
    weights *= (1 - np.exp(-(times + HOP_SECONDS) / LATE)) * np.where(periodic > ONE_WAVE, 1, STALE + novelty)
    if weights.sum() < LEAST_WEIGHT:
        return None
    order = pitches.argsort()
    middle = pitches[order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]]
    for reach in (2 * VIBRATO if end - start > VIBRATO_NOTE else VIBRATO), VIBRATO:
        near = weights * (abs(pitches - middle) < reach)
        middle = near @ pitches / near.sum() if near.any() else middle
    return float(middle)
