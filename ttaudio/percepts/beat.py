"""Following a person's beat, from their calls alone and without looking ahead."""

from dataclasses import replace
from math import floor, inf, log
from typing import NamedTuple

from ttaudio.hearing.heard import Heard
from ttaudio.hearing.midi import CHORD_NOTES
from ttaudio.percepts.accents import Accents
from ttaudio.percepts.beat_filter import STRICT, SUPPLE, BeatFilter

CONFIDENT = 0.5  # free playing seldom reaches this confidence
TOGETHER_SECONDS = 0.045
REST_SECONDS = 2.6  # two of the slowest beats
LONGEST_GAP = 60.0  # after this, nothing is left of the phase
FIRST_CALLS = 3
LOYALTY = 2.0  # another reading of the beat must be this many times likelier to replace the present one
STRETCH_SECONDS, MOST_STRETCH = 4.0, 0.015
MOSTLY = 0.6
ADAPTATION = 0.06
SURE_FIT = 0.2  # mean log-odds of a call against chance that give full confidence


class Pulse(NamedTuple):
    time: float  # the first beat after now
    period: float
    confidence: float  # 0 to 1


class BeatFollower:
    def __init__(self) -> None:
        self._filter, self._accents = BeatFilter(), Accents()
        self._chord: list[Heard] = []
        self._pulse = Pulse(0.0, STRICT.period, 0.0)
        self._time = -inf
        self._calls = 0
        self._pitched = MOSTLY  # the recent share of calls with a pitch
        self._fit = 0.0
        self._stretch = 0.0

    def hear(self, heard: Heard) -> None:
        """Takes all that the ears report, in their order: a MIDI chord's later notes are onsets."""
        if heard.kind != "call" and heard.key is None:
            return
        gap = min(heard.time - self._time, LONGEST_GAP)
        if self._accents.is_bounce(heard, gap):
            return
        if gap < TOGETHER_SECONDS:
            self._chord = [*self._chord, heard][:CHORD_NOTES]
            return
        self._pitched += ADAPTATION * ((heard.pitch is not None) - self._pitched)
        self._filter.touch = SUPPLE if self._pitched > MOSTLY else STRICT
        if self._filter.touch is STRICT and heard.key is None:
            heard = replace(heard, pitch=None)  # a drum that rings is not a bass note
        if self._chord:
            self._filter.accent(self._accents.odds(self._chord, gap))
        self._fit += ADAPTATION * (log(self._filter.call(gap)) - self._fit)
        if gap > REST_SECONDS:
            self._filter.entry()
        self._time, self._chord, self._calls = heard.time, [heard], self._calls + 1
        self._read(gap)

    def pulse(self, now: float) -> Pulse | None:
        """None before the first few calls. Through a rest the pulse goes on as it was."""
        if self._calls < FIRST_CALLS:
            return None
        time, period, confidence = self._pulse
        return Pulse(time + period * (floor((now - time) / period + 1e-9) + 1), period, confidence)

    def _read(self, gap: float) -> None:
        beat, period, _ = self._pulse
        expected = (self._time - beat) / period
        reading, best = self._filter.readings(period, expected)
        if LOYALTY * reading.chance > best.chance:
            # The filter's tempi are a few percent apart. Beats that keep coming late or early give the remainder.
            late = (expected - reading.phase) * period
            self._stretch = min(max(self._stretch + late / max(gap, STRETCH_SECONDS), -MOST_STRETCH), MOST_STRETCH)
        else:
            reading, self._stretch = best, 0.0
        confidence = min(max(reading.chance * self._fit / SURE_FIT, 0.0), 1.0)
        period = reading.period * (1 + self._stretch)
        self._pulse = Pulse(self._time - reading.phase * period, period, confidence)
