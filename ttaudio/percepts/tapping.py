"""The cycle that someone is tapping, one stroke at a time, and the beat that it implies."""

from collections import deque
from dataclasses import replace
from math import inf

from ttaudio.hearing.heard import Heard
from ttaudio.percepts.cycle import LONGEST_REST, Cycle, CycleFinder
from ttaudio.percepts.stride import STRAIGHT, TRIPLE, Line

# Seconds that a new cycle must have lasted: a fill or a slip is no new cycle, least of all while the old one fits.
EVIDENCE, EVIDENCE_AGAINST_A_FIT = 2.5, 6.0
FITS = 0.8  # of the latest strokes
LOST = 0.5  # when no more of them fit than this, the cycle has been given up
CHORDS = 3  # so many among the latest calls come from a kit or a keyboard, whose beat is plainer than its cycle
SAME_TEMPO = 0.04


class Tapping:
    def __init__(self) -> None:
        self.cycle: Cycle | None = None
        self.line: Line | None = None  # None for even strokes, whose beat may speed up and slow down
        self.feel: tuple[float, ...] = STRAIGHT
        self.bar = 4  # beats
        self._finder = CycleFinder()
        self._expected: deque[bool] = deque(maxlen=10)
        self._chords: deque[bool] = deque(maxlen=32)
        self._time = -inf

    def hear(self, heard: Heard, *, is_chord: bool) -> None:
        self._chords.append(is_chord)
        self._expected.append(self.cycle is not None and self.cycle.expects(heard.time))
        rested, self._time = heard.time - self._time > LONGEST_REST, heard.time
        if rested:
            self._chords.clear()
            self.cycle = self.line = None
        elif sum(self._chords) >= CHORDS:
            self.cycle = self.line = None
            return
        cycle = self._finder.hear(heard.time, heard.pitch, heard.strength)
        fit = sum(self._expected) / len(self._expected)
        if cycle and self.cycle and self.cycle.is_like(cycle):
            self.cycle = cycle
        elif cycle and self.cycle and fit >= FITS and abs(cycle.period / self.cycle.period - 1) < SAME_TEMPO:
            # It has only lost some strokes for now. Nothing is taken from it but the time.
            steps = round((cycle.start - self.cycle.start) / self.cycle.step)
            step = cycle.period / self.cycle.steps
            self.cycle = replace(self.cycle, start=cycle.start - steps % self.cycle.steps * step, step=step)
        elif cycle and cycle.evidence >= (EVIDENCE_AGAINST_A_FIT if fit >= FITS else EVIDENCE):
            self.cycle, self.line = cycle, None
            self._expected.extend([True] * 10)
        elif fit < LOST:
            self.cycle = self.line = None

    def agree(self, heard: Line) -> None:
        """The beat is four of the cycle's steps, or three if they divide it and the filter has `heard` triplets.

        It stays where it was, or else near the filter's.
        """
        cycle = self.cycle
        if cycle is None or cycle.is_even:
            return
        if self.line is None:
            triple = cycle.steps % 3 == 0 and abs(heard.period / (3 * cycle.step) - 1) < SAME_TEMPO
            self.feel = TRIPLE if triple else STRAIGHT
            self.bar = 3 if cycle.steps % (3 * len(self.feel)) == 0 else 4
        period = len(self.feel) * cycle.step
        line = self.line or (heard if abs(heard.period / period - 1) < SAME_TEMPO else Line(cycle.start, period))
        count = round((self._time - line.time) / line.period)
        beat = cycle.start + round((line.time + count * line.period - cycle.start) / cycle.step) * cycle.step
        if self.line is None:
            count = round((beat - cycle.start) / period)  # so that a bar begins with the cycle
        self.line = Line(beat - count * period, period)
