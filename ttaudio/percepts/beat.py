"""Following a person's beat and bar, from their calls alone and without looking ahead."""

from dataclasses import replace
from math import floor, inf, log
from typing import NamedTuple

from ttaudio.hearing.hands import CHORD_NOTES
from ttaudio.hearing.heard import Heard
from ttaudio.percepts.accents import Accents
from ttaudio.percepts.bars import ENTRY, Bars
from ttaudio.percepts.beat_filter import STRICT, SUPPLE, BeatFilter
from ttaudio.percepts.cycle import Cycle
from ttaudio.percepts.stride import STRAIGHT, TRIPLE, Line, Stride
from ttaudio.percepts.tapping import Tapping

CONFIDENT = 0.5  # free playing seldom reaches this confidence
TOGETHER_SECONDS = 0.045
REST_SECONDS = 2.6  # two of the slowest beats
LONGEST_GAP = 60.0  # after this, nothing is left of the phase
FIRST_CALLS = 3
LOYALTY = 2.0  # another reading of the beat must be this many times likelier to replace the present one
MOSTLY = 0.6
ADAPTATION = 0.06
SURE_FIT = 0.2  # mean log-odds of a call against chance that give full confidence
SURE_TRIPLETS = 0.9  # the chance at which the feel changes, either way
SAME_TEMPO = 0.02  # a tempo fitted over many beats is used while it is this near the filter's
ENTRY_SECONDS = 8.0  # for this long, a new reading of the beat can be counted back to the first call
COASTING = 2.0  # beats after the last call, from which the pulse is that of the whole stretch before
SETTLED = 24  # beats, after which a stride's tempo is known well
FILL = 8  # beats for which a player may leave their beat and still mean it
LIKE_TEMPO = 0.04  # a short stride this near to a settled one's tempo has only been jogged


class Settled(NamedTuple):
    """The last long stride, as it was when it was last steady."""

    line: Line
    bars: Bars
    time: float


class Pulse(NamedTuple):
    time: float  # the first beat after now
    period: float
    confidence: float  # 0 to 1
    place: int = 0  # of that beat in its bar, from 0
    bar: int = 4  # beats
    feel: tuple[float, ...] = STRAIGHT  # where in a beat its three or four steps fall


def is_struck(heard: Heard) -> bool:
    """A call, or a later key of a MIDI chord."""
    return heard.kind == "call" or (heard.kind == "onset" and heard.key is not None)


class BeatFollower:
    """A filter weighs every tempo and phase. A cycle that is tapped exactly overrules it, since it needs no beat."""

    def __init__(self) -> None:
        self._filter, self._accents = BeatFilter(), Accents()
        self._stride, self._bars, self._tapping = Stride(), Bars(), Tapping()
        self._chord: list[Heard] = []
        self._unsought: list[Heard] = []
        self._line = Line(0.0, STRICT.period)
        self._coasting: tuple[Line, Bars] | None = None
        self._settled: Settled | None = None
        self._position = 0.0  # of the last call, in beats
        self._time = -inf
        self._calls = 0
        self._pitched = MOSTLY  # the recent share of calls with a pitch
        self._fit = self._confidence = 0.0
        self._triple = False
        self._entry = -inf  # when they came in

    @property
    def cycle(self) -> Cycle | None:
        """What the person has been tapping over and over, if they have."""
        return self._tapping.cycle

    @property
    def heard_at(self) -> float:
        return self._time

    def hear(self, heard: Heard) -> None:
        """Takes all that the ears report, in their order."""
        # The search for a cycle waits for the next news after a call, so that no one block does all the work.
        if self._unsought and (heard.kind == "call" or heard.known_at > self._unsought[0].known_at + TOGETHER_SECONDS):
            self._tapping.hear(self._unsought[0], is_chord=len(self._chord) > 1)
            self._tapping.agree(self._line)
            self._unsought.clear()
        if not is_struck(heard):
            return
        gap = min(heard.time - self._time, LONGEST_GAP)
        if self._accents.is_bounce(heard, gap):
            return
        if gap < TOGETHER_SECONDS:
            self._chord = [*self._chord, heard][:CHORD_NOTES]
            return
        self._unsought = [heard]
        self._pitched += ADAPTATION * ((heard.pitch is not None) - self._pitched)
        self._filter.touch = SUPPLE if self._pitched > MOSTLY else STRICT
        if self._filter.touch is STRICT and heard.key is None:
            heard = replace(heard, pitch=None)  # a drum that rings is not a bass note
        if self._chord:
            accent = self._accents.judge(self._chord, gap)
            self._filter.accent(accent.odds)
            self._bars.hear(self._position, accent.downbeat)
        self._fit += ADAPTATION * (log(self._filter.call(gap)) - self._fit)
        if gap > REST_SECONDS:
            self._filter.entry()
            self._entry = heard.time
        self._time, self._chord, self._calls = heard.time, [heard], self._calls + 1
        self._read(gap)

    def pulse(self, now: float) -> Pulse | None:
        """None before the first few calls. Through a rest the pulse goes on."""
        if self._calls < FIRST_CALLS:
            return None
        if tapped := self._tapping.line:
            count, bar, feel = _next_beat(tapped, now), self._tapping.bar, self._tapping.feel
            return Pulse(tapped.time + count * tapped.period, tapped.period, 1.0, count % bar, bar, feel)
        line, bars = self._line, self._bars
        if self._coasting and now > self._time + COASTING * line.period:
            line, bars = self._coasting
        count = _next_beat(line, now)
        feel = TRIPLE if self._triple else self._stride.feel
        place = (count - bars.first) % bars.beats
        return Pulse(line.time + count * line.period, line.period, self._confidence, place, bars.beats, feel)

    def _read(self, gap: float) -> None:
        expected = self._position + gap / self._line.period
        reading, best = self._filter.readings(self._line.period, expected)
        if LOYALTY * reading.chance <= best.chance:
            reading = best
            self._stride, self._bars = Stride(), Bars()
            if self._time - self._entry < ENTRY_SECONDS:
                self._bars.hear(reading.phase - (self._time - self._entry) / reading.period, ENTRY)
        self._filter.favour(reading, gap)
        self._position = reading.phase
        self._stride.hear(self._time, reading.phase)
        steady = self._stride.line()
        # The filter's tempi are a few percent apart, and a steady player's is known far better than that.
        fitted = steady.period if steady else inf
        period = fitted if abs(fitted / reading.period - 1) < SAME_TEMPO else reading.period
        self._line = Line(self._time - reading.phase * period, period)
        self._coasting = self._to_go_on_with(steady)
        self._confidence = min(max(reading.chance * self._fit / SURE_FIT, 0.0), 1.0)
        triplets = self._filter.triplets(period)
        self._triple = triplets > (1 - SURE_TRIPLETS if self._triple else SURE_TRIPLETS)

    def _to_go_on_with(self, steady: Line | None) -> tuple[Line, Bars] | None:
        """Should they stop now. People often end with a fill, which is a poor guide to the beat before it."""
        if steady and self._stride.fitted >= SETTLED:
            self._settled = Settled(steady, self._bars, self._time)
        elif settled := self._settled:
            period, since = settled.line.period, (self._time - settled.time) / settled.line.period
            if since < FILL:
                return settled.line, settled.bars
            if (
                since < SETTLED + FILL
                and self._stride.beats < SETTLED
                and abs(self._line.period / period - 1) < LIKE_TEMPO
            ):
                return Line(self._time - self._position * period, period), self._bars
        return (steady, self._bars) if steady else None


def _next_beat(line: Line, now: float) -> int:
    return floor((now - line.time) / line.period + 1e-9) + 1
