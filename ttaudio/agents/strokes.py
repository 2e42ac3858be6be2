"""The forecast of `interlock`: where a person's strokes will fall, so as to play between them and carry them on."""

from collections import deque
from itertools import pairwise
from math import ceil, inf
from random import Random

from ttaudio.agents.forecast import Forecast
from ttaudio.agents.groove import ROUNDS, Groove, Stroke, Strokes
from ttaudio.agents.moment import FIT, OWN, UNFIT, Moment, Outlook, Wish
from ttaudio.agents.repertoire import Repertoire
from ttaudio.events import Call, Note, Release
from ttaudio.hearing.heard import Heard
from ttaudio.percepts.accents import DRUMS
from ttaudio.percepts.cycle import LONGEST_REST, Cycle

HEIGHTS = {"kick": 0.0, "snare": 1.0, "rim": 0.8}  # in the choir's register
OTHER_HEIGHT = 0.4  # of a tom or a pad, which is a fill unless there is no kick or snare
MATTERS = 0.42  # of the recent peak strength; a softer stroke is a ghost note
PEAK_DECAY = 0.995  # at each call
FREE = 0.6  # a step is free if a stroke is less likely on it than this share of the mean ...
SELDOM = 0.12  # ... or than this
MEAN_RATE = 0.03  # at each step
OVERDUE = 0.2  # seconds past their longest rest, after which a person has stopped
SLIP_SECONDS = 5.0  # a cycle that has been lost for no longer is still what they mean
REFOLDED = 10.0  # seconds; further back, a new tempo cannot say which step a stroke was on
RETURNING = 3.0  # seconds after a person has stopped, in which the clock may go back to their beat before a fill
CARRIED = 120.0  # seconds that a person's groove outlasts them
BARE = 20.0  # seconds for which a tapped cycle is carried on alone, before the other choirs return
GAP_STRENGTH = 0.75  # of the person's


class StrokeForecast(Forecast):
    name = "strokes"

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self._taste = rng.random()  # which of the low or high notes it takes for a drum
        self._calls: deque[float] = deque(maxlen=24)  # the person's latest
        self._sung: deque[int] = deque(maxlen=3)  # the steps of the choir's latest
        self._grooves = self._grid = 0
        self._peak, self._strength = 0.0, 0.5
        self.forget()

    def forget(self) -> None:
        self._strokes: Strokes | None = None  # while a person is playing
        self._groove: Groove | None = None  # the last that anyone played
        self._tapped: Cycle | None = None  # the cycle that is in either of those
        self._tapped_at = self._until = self._left = self._kicked = -inf
        self._last = 0  # the step of the person's last call
        self._mean = 0.3  # chance of a stroke
        self._settled = True  # the groove has been drawn from the strokes
        self._overhearing = 0  # the step until which it listens to its choir, having missed the person
        self._calls.clear()
        self._grooves += 1

    def hear(self, heard: Call | Note | Release, moment: Moment) -> None:
        if isinstance(heard, Call) and heard.human:
            self._hear_person(heard.time, moment)
            self._hear_stroke(heard, moment)
        elif isinstance(heard, Note):
            for key in moment.playing.with_call(heard.time):
                self._hear_stroke(key, moment)
        elif isinstance(heard, Call) and heard.choir == moment.choir:
            self._sung.append(moment.index)
            self._catch_up(moment)
            if self._strokes and self._overhearing:
                self._strokes.add(moment.time, Stroke(heard.pitch, heard.strength), moment)

    def timing(self, moment: Moment) -> float:
        groove = self._groove if moment.time > self._until and moment.leads else None
        stroke = groove.strokes.get(moment.index % groove.steps) if groove else None
        return (moment.felt or moment.time) + (stroke.late * moment.step if stroke else 0.0)

    def outlook(self, moment: Moment) -> Outlook:
        self._catch_up(moment)
        if not moment.leads and self._tapped and moment.time < self._until + BARE:
            return UNFIT
        if self._overhearing:
            return UNFIT
        if moment.time <= self._until:
            return FIT if self._is_free(moment) else UNFIT
        groove = self._carried(moment)
        if groove is None:
            return FIT
        place = moment.index % groove.steps
        return Outlook(1.0, place, self._grooves) if place in groove.strokes else UNFIT

    def wish(self, moment: Moment, repertoire: Repertoire) -> Wish:
        if moment.time <= self._until:
            strength = GAP_STRENGTH * self._strength
            return Wish(None, 1, strength) if moment.leads else Wish(strength=moment.matching(strength))
        groove = self._carried(moment)
        if groove is None:
            return OWN
        stroke = groove.strokes[moment.index % groove.steps]
        return Wish(self._pitch(stroke, groove, moment), 1, stroke.strength)

    def engaged(self, time: float) -> bool:
        """A drummer is played with through the whole form, but a cycle keeps it waiting."""
        return time < self._until + BARE and (self._tapped is not None or time > self._until)

    def _hear_person(self, time: float, moment: Moment) -> None:
        if not self._calls or time > self._calls[-1] + LONGEST_REST:
            self._calls.clear()
            self._strokes, self._overhearing, self._peak = None, 0, 0.0
        self._calls.append(time)
        rests = (later - earlier for earlier, later in pairwise(self._calls))
        self._until = time + max((*rests, 2 * moment.step * moment.settings.steps)) + OVERDUE
        if not moment.learning:
            return
        if self._strokes is None:
            self._strokes, self._tapped = Strokes(time, moment), None
        if cycle := moment.playing.follower.cycle:
            self._tapped, self._tapped_at = cycle, time
        elif time > self._tapped_at + SLIP_SECONDS:
            self._tapped = None
        self._last, self._left, self._settled = moment.nearest(time)[0], time, False

    def _hear_stroke(self, call: Call | Heard, moment: Moment) -> None:
        self._peak = max(call.strength, self._peak * PEAK_DECAY)
        matters, height = call.strength >= MATTERS * self._peak, None
        if call.pitch is None and call.key is not None:
            drum = DRUMS.get(call.key, "")
            height = HEIGHTS.get(drum, OTHER_HEIGHT)
            self._kicked = call.time if drum in HEIGHTS else self._kicked
            matters &= drum in HEIGHTS or (not drum and call.time > self._kicked + LONGEST_REST)
        if matters:
            self._strength += 0.2 * (call.strength - self._strength)
        cycle = moment.playing.follower.cycle
        matters |= cycle is not None and (call.pitch is not None or not cycle.is_even)
        if matters and self._strokes and moment.learning:
            self._strokes.add(call.time, Stroke(call.pitch, call.strength, height), moment)

    def _catch_up(self, moment: Moment) -> None:
        moved = self._grid != moment.playing.grid
        self._settled &= not (moved and moment.time < self._until + RETURNING)
        stopped = not self._settled and moment.time > self._until
        # A cycle's grid is known best once all of it has been heard.
        moved |= bool(stopped and self._tapped and not self._tapped.is_even)
        self._grid = moment.playing.grid
        if self._strokes and moved and moment.learning and not self._settled:
            self._strokes.refold(moment, max(REFOLDED, (ROUNDS + 1) * self._tapped.period if self._tapped else 0))
            self._last = moment.nearest(self._left)[0]
        if self._strokes and stopped:
            self._settled = True
            if groove := self._strokes.groove(self._round(moment), self._last, moment.step):
                self._groove, self._grooves = groove, self._grooves + 1
        if self._groove and moment.time > self._until + CARRIED:
            self.forget()
        self._overhear(moment)

    def _overhear(self, moment: Moment) -> None:
        """An agent that came too late to hear the person learns their groove from the others."""
        follower = moment.playing.follower
        if self._until == -inf and moment.leads and moment.learning and moment.time < follower.heard_at + CARRIED:
            self._strokes, self._tapped, self._until = Strokes(moment.time, moment), follower.cycle, follower.heard_at
            self._overhearing = moment.index + 2 * self._round(moment)
        elif self._strokes and 0 < self._overhearing <= moment.index:
            self._groove = self._strokes.groove(self._round(moment), moment.index - 1, moment.step)
            self._overhearing = 0

    def _round(self, moment: Moment) -> int:
        """Steps after which the playing comes round: its cycle, or else two bars."""
        if self._tapped:
            kept = moment.playing.kept
            step = kept.period / moment.settings.steps if kept else moment.step
            return max(1, round(self._tapped.period / step))
        return 2 * max(1, round(moment.bar * moment.settings.steps))

    def _is_free(self, moment: Moment) -> bool:
        if moment.felt is None:
            return False
        chance = self._chance(moment)
        self._mean += MEAN_RATE * (chance - self._mean)
        run = min(max(round(2 * moment.density), 1), 3)  # calls in a row, after which the choir takes a breath
        breathless = moment.leads and len(self._sung) >= run and self._sung[-run] == moment.index - run
        crowded = self._mean > 1 - SELDOM  # strokes on every step leave no gap to look for
        return not breathless and (crowded or chance < max(SELDOM, FREE * self._mean))

    def _chance(self, moment: Moment) -> float:
        """Of a stroke that matters on the coming step."""
        if self._strokes is None:
            return 0.0
        steps = self._round(moment)
        # Steps back, and how many times: the cycle; or two bars, one bar long ago and lately, and half a bar.
        lags = [(steps, 6)] if self._tapped else [(steps, 4), (steps // 2, 6), (steps // 2, 2), (max(1, steps // 4), 8)]
        shares = [share for lag in lags if (share := self._strokes.share(moment.index, *lag)) is not None]
        return sum(shares) / len(shares) if shares else 0.0

    def _carried(self, moment: Moment) -> Groove | None:
        if not moment.leads:
            return None
        return self._groove or (Groove.written(moment.written) if moment.written else None)

    def _pitch(self, stroke: Stroke, groove: Groove, moment: Moment) -> float | None:
        low, high = moment.settings.pitches
        if stroke.pitch is not None:
            tune = [each.pitch for each in groove.strokes.values() if each.pitch is not None]
            detuning = moment.people.key.detuning
            pitch = round(stroke.pitch - detuning) + detuning + _octaves(min(tune), max(tune), low, high)
            return pitch + _octaves(pitch, pitch, low, high)
        if stroke.height is None:
            return None
        wanted = low + (high - low) * (0.8 * stroke.height + 0.2 * self._taste)
        notes = moment.scale[moment.in_chord] if moment.in_chord.any() else moment.scale
        return float(notes[abs(notes - wanted).argmin()])


def _octaves(lowest: float, highest: float, low: float, high: float) -> int:
    """The semitones, in whole octaves, that move these pitches into a register as far as they fit."""
    return 12 * (ceil(max(low - lowest, 0) / 12) - ceil(max(highest - high, 0) / 12))
