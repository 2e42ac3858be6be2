"""Cuts a line of pitches into notes and rests, with a little hindsight."""

from collections import deque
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
FADED = 18.0  # dB under the loudest of the last `BEHIND`

AHEAD, BEHIND = hops(0.02), hops(0.16)
ONE_ATTACK = hops(0.07)
PITCHES = np.arange(20, 114, 0.2)


class Point(NamedTuple):
    """One hop, as it counts towards a note."""

    time: float
    frame: Frame
    weight: float  # of its pitch
    voiced: bool


class Edge(NamedTuple):
    time: float
    sounds: bool  # a note begins here, and not a rest
    before: "Edge | None" = None
    slurred: bool = False  # only the pitch changed


class Contour:
    """Viterbi's algorithm, with a state for each pitch that the present note may have, and one for a rest."""

    def __init__(self) -> None:
        self._window: deque[tuple[float, Frame]] = deque(maxlen=BEHIND + AHEAD + 1)
        self._costs, self._rest_cost = np.full(len(PITCHES), np.inf), 0.0
        self._edges, self._rest_edge = np.empty(len(PITCHES), object), Edge(-np.inf, False)
        self._since_attack = ONE_ATTACK
        self._line = 0.0

    def hear(self, now: float, frame: Frame) -> Point | None:
        """The point that was `AHEAD` hops ago."""
        self._window.append((now, frame))
        if len(self._window) <= AHEAD:
            return None
        frames = [frame for _, frame in self._window]
        time, frame = self._window[-AHEAD - 1]
        estimate, around = frame.estimate, frames[-2 * AHEAD - 1 :]
        loudest = max(each.level for each in frames)
        pitched = estimate.majority > VOICED and estimate.periodic > PERIODIC
        voiced = (pitched or frame.tonal > TONAL) and frame.level > loudest - FADED
        glide = (around[-1].estimate.pitch - around[0].estimate.pitch) / GLIDE
        weight = voiced * min(1.0, estimate.majority / CLEAN) / (1 + min(glide**2, FASTEST))
        if frame.tonal > RINGS and estimate.novelty < NOVELTY and abs(estimate.pitch - self._line) > LEAP:
            weight = 0.0  # the estimate has leapt while the sound stayed the same: it is wandering within a chord
        elif weight > FOLLOWED:
            self._line = estimate.pitch
        point = Point(time, frame, weight, voiced)
        self._step(point, NEW_NOTE - self._articulation(frames))
        return point

    def edges(self, after: float) -> list[Edge]:
        """The likeliest starts of notes and rests, beginning with the last one up to `after`."""
        edges = [self._best()[1]]
        while edges[-1].time > after and edges[-1].before:
            edges.append(edges[-1].before)
        return edges[::-1]

    def _best(self) -> tuple[float, Edge]:
        best = self._costs.argmin()
        cost = float(self._costs[best])
        return (cost, self._edges[best]) if cost < self._rest_cost else (self._rest_cost, self._rest_edge)

    def _articulation(self, frames: list[Frame]) -> float:
        """How plainly a syllable or a stroke begins here. A sung note is often repeated with no other sign."""
        self._since_attack += 1
        attack = frames[-AHEAD - 1].attack
        if self._since_attack < ONE_ATTACK or attack < max(each.attack for each in frames[-2 * AHEAD - 1 :]):
            return 0.0
        levels = [max(each.level, -200) for each in frames]
        lowest = min(levels[-4 * AHEAD :])
        dip = min(max(levels[: -2 * AHEAD], default=lowest), levels[-1]) - lowest
        gain = min(
            MOST_GAIN, ATTACK_GAIN * (attack - USUAL * median(each.attack for each in frames)) + DIP_GAIN * max(0, dip)
        )
        if gain > NEW_NOTE:
            self._since_attack = 0
        return gain

    def _step(self, point: Point, new_note: float) -> None:
        cost, edge = self._best()
        if cost < self._rest_cost:
            self._rest_cost, self._rest_edge = cost, Edge(point.time, False, edge)
        begins = np.empty((), object)
        begins[()] = Edge(point.time, True, edge, edge.sounds and new_note > NEW_NOTE - SLURRED)
        np.copyto(self._edges, begins, where=self._costs > cost + new_note)
        np.minimum(self._costs, cost + new_note, out=self._costs)
        if point.voiced:
            self._rest_cost += VOICE_IN_REST
            off = abs(PITCHES - point.frame.estimate.pitch)
            self._costs += point.weight * np.minimum(np.minimum(off, abs(off - 12) + OCTAVE), FARTHEST)
        else:
            self._costs += SILENCE_IN_NOTE
