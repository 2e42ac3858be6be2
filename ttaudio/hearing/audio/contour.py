"""Cuts a line of pitches into notes and rests, with a little hindsight."""

from collections import deque
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from ttaudio.hearing.audio.calls import LEAP, NOVELTY, RINGS
from ttaudio.hearing.audio.frames import Frame
from ttaudio.hearing.audio.hops import hops

# Costs are in semitones of error, summed over hops. They were fitted to sung and played melodies.
NEW_NOTE = 10.5
ATTACK_GAIN, DIP_GAIN, MOST_GAIN = 3.5, 0.9, 20.0  # taken off it for each dB of attack or of a dip in level before
USUAL = 1.2  # times the usual attack, which a vibrato or a rough tone keeps up, is not counted
SLURRED = 8.0  # a note that begins with less of a gain is slurred
FARTHEST = 0.95  # semitones: a pitch that is farther off costs no more
OCTAVE = 0.7  # the cost of a pitch an octave off, which is as likely to be a mishearing
VOICE_IN_REST, SILENCE_IN_NOTE = 2.0, 0.6
GLIDE = 0.64  # semitones in twice `AHEAD`. A pitch that moves by so much counts half
FASTEST = 9.0  # so that the fastest glide still counts a tenth
FOLLOWED = 0.2  # the weight of a pitch that moves the line
CLEAN = 2.2  # the majority of a pitch that counts in full
VOICED, PERIODIC, TONAL = 0.75, 0.64, 0.4
SILENT = -200.0  # dBFS
FADED = 18.0  # dB under the loudest of the last `BEHIND`

AHEAD, BEHIND = hops(0.02), hops(0.16)
ONE_ATTACK = hops(0.07)
PITCHES = np.arange(17, 114, 0.2)


class Point(NamedTuple):
    """One hop, as it counts towards a note."""

    time: float
    frame: Frame
    weight: float  # of its pitch
    voiced: bool


@dataclass(slots=True, eq=False)
class Edge:
    time: float
    sounds: bool  # a note begins here, and not a rest
    before: "Edge | None" = None
    slurred: bool = False  # only the pitch changed


class Contour:
    """Viterbi's algorithm, with a state for each pitch that the present note may have, and one for a rest."""

    def __init__(self) -> None:
        self._window: deque[tuple[float, Frame]] = deque(maxlen=2 * AHEAD + 1)
        self._levels: deque[float] = deque(maxlen=BEHIND + AHEAD + 1)
        self._attacks: deque[float] = deque(maxlen=BEHIND + AHEAD + 1)
        self._costs, self._rest_cost = np.full(len(PITCHES), np.inf), 0.0
        self._edges, self._rest_edge = np.empty(len(PITCHES), object), Edge(-np.inf, False)
        self._since_attack = ONE_ATTACK
        self._line = 0.0

    def hear(self, now: float, frame: Frame) -> Point | None:
        """The point that was `AHEAD` hops ago."""
        self._window.append((now, frame))
        self._levels.append(max(frame.level, SILENT))
        self._attacks.append(frame.attack)
        if len(self._window) <= AHEAD:
            return None
        latest = frame.estimate.pitch
        time, frame = self._window[-AHEAD - 1]
        estimate, earlier = frame.estimate, self._window[0][1].estimate.pitch
        pitched = estimate.majority > VOICED and estimate.periodic > PERIODIC
        voiced = (pitched or frame.tonal > TONAL) and frame.level > max(self._levels) - FADED
        glide = (latest - earlier) / GLIDE
        weight = voiced * min(1.0, estimate.majority / CLEAN) / (1 + min(glide**2, FASTEST))
        if frame.tonal > RINGS and estimate.novelty < NOVELTY and abs(estimate.pitch - self._line) > LEAP:
            weight = 0.0  # the estimate has leapt while the sound stayed the same: it is wandering within a chord
        elif weight > FOLLOWED:
            self._line = estimate.pitch
        point = Point(time, frame, weight, voiced)
        self._step(point, NEW_NOTE - self._articulation())
        return point

    def edges(self, after: float) -> list[Edge]:
        """The likeliest starts of notes and rests, beginning with the last one up to `after`."""
        edges = [self._best()[1]]
        while edges[-1].time > after and edges[-1].before:
            edges.append(edges[-1].before)
        if edges[-1].before:
            edges[-1].before.before = None  # or hours of unbroken playing would all be kept
        return edges[::-1]

    def _best(self) -> tuple[float, Edge]:
        best = self._costs.argmin()
        cost = float(self._costs[best])
        return (cost, self._edges[best]) if cost < self._rest_cost else (self._rest_cost, self._rest_edge)

    def _articulation(self) -> float:
        """How plainly a syllable or a stroke begins here. A sung note is often repeated with no other sign."""
        self._since_attack += 1
        attacks, levels = list(self._attacks), list(self._levels)
        attack = attacks[-AHEAD - 1]
        if self._since_attack < ONE_ATTACK or attack < max(attacks[-2 * AHEAD - 1 :]):
            return 0.0
        lowest = min(levels[-4 * AHEAD :])
        dip = min(max(levels[: -2 * AHEAD], default=lowest), levels[-1]) - lowest
        gain = min(MOST_GAIN, ATTACK_GAIN * (attack - USUAL * median(attacks)) + DIP_GAIN * max(0, dip))
        if gain > NEW_NOTE:
            self._since_attack = 0
        return gain

    def _step(self, point: Point, new_note: float) -> None:
        cost, edge = self._best()
        if cost < self._rest_cost:
            self._rest_cost, self._rest_edge = cost, Edge(point.time, False, edge)
        slurred = edge.sounds and new_note > NEW_NOTE - SLURRED
        self._edges[self._costs > cost + new_note] = Edge(point.time, True, edge, slurred)
        np.minimum(self._costs, cost + new_note, out=self._costs)
        if point.voiced:
            self._rest_cost += VOICE_IN_REST
            self._costs += point.weight * _errors(point.frame.estimate.pitch) if point.weight else 0
        else:
            self._costs += SILENCE_IN_NOTE


def _errors(pitch: float) -> np.ndarray:
    off = abs(PITCHES - pitch)
    return np.minimum(np.minimum(off, abs(off - 12) + OCTAVE), FARTHEST)
