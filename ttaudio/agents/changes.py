"""The forecast of `accompany`: which chord a person will be playing, how hard, and how much room they are leaving."""

from collections import deque
from itertools import pairwise
from math import exp, floor, inf
from random import Random

import numpy as np

from ttaudio.agents.forecast import Forecast
from ttaudio.agents.moment import FIT, OWN, UNFIT, Moment, Outlook, Wish
from ttaudio.agents.part import Part, is_bass, suited
from ttaudio.agents.progression import Progression
from ttaudio.agents.repertoire import Repertoire
from ttaudio.events import Call, Note, Release
from ttaudio.percepts.chords import TRIADS, chance_of_change

# Seconds.
LISTENING = 3.0  # for a newcomer's beat, at the longest
SHORTEST_END = 1.8  # of silence that can be the end
AFTERWARDS = 9.0  # of quiet after the end, before the agents' own music
BUSY_SECONDS = 1.2  # over which the person's calls are counted

SURE, SURE_ROOT = 0.62, 0.45  # with less chance of a right note, it is better to listen for a step
READ_AT = 0.7  # of a beat: by then its chord has been played
BUSY, QUIET = 3.4, 1.3  # calls a second, over which a line halves its pace and under which it doubles it
STRENGTH_RATE = 0.2  # at each call
CERTAIN = np.eye(len(TRIADS))  # of each chord


class ChangeForecast(Forecast):
    name = "changes"

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self._part = Part(rng)
        self._calls: deque[float] = deque(maxlen=12)  # the person's latest
        self._began = self._end = -inf  # their playing; it has ended if nothing more comes by then
        self._closed = True  # the choir has played its last note
        self._strength, self._rate = 0.5, 0.0
        self._suits = np.ones(12)  # of the coming step
        self._waited = 0  # steps, for the chord to be played
        self.forget()

    def forget(self) -> None:
        self._progression = Progression()
        self._beat: int | None = None  # the one that is under way
        self._unaided = self._expected = np.ones(1)  # the chances of its chord, without the memory and with it

    def hear(self, heard: Call | Note | Release, moment: Moment) -> None:
        if isinstance(heard, Note):
            for pitch in heard.pitches or ():
                self._part.hear_person(heard.time, pitch)
        elif isinstance(heard, Call) and heard.human and heard.member in moment.people.present:
            self._hear_person(heard, moment)
        elif isinstance(heard, Call) and heard.choir == moment.choir and heard.pitch is not None:
            self._part.hear_choir(heard.pitch)
            self._closed |= self._is_closing(moment)
            self._waited = 0

    def timing(self, moment: Moment) -> float:
        return moment.felt or moment.time

    def outlook(self, moment: Moment) -> Outlook:
        # A chord that they hold may be a pause and not the end, so nothing is added to it.
        self._closed |= self._is_closing(moment) and bool(moment.people.sounding or moment.playing.chords.ringing)
        if self._closed:
            return UNFIT if self.engaged(moment.time) else FIT
        if moment.felt is None or (moment.free and not moment.playing.kept and moment.time < self._began + LISTENING):
            return UNFIT
        self._catch_up(moment)
        if not self._pitched(moment):
            return FIT
        strong = self._waited > 0 or _into_span(moment) == 0 or moment.time > self._end
        if not strong and not is_bass(moment) and self._is_crowded(moment):
            return UNFIT
        self._suits = suited(self._chord(moment), moment, strong=strong)
        sure = self._suits.max() > (SURE_ROOT if is_bass(moment) else SURE)
        self._waited += not sure
        return FIT if sure or self._waited > moment.settings.steps else UNFIT

    def wish(self, moment: Moment, repertoire: Repertoire) -> Wish:
        if self._closed:
            return OWN
        settings = moment.settings
        pitch = self._part.pitch(self._suits, moment) if self._pitched(moment) else None
        accent = 1 + settings.accent * (0.3 if moment.beat % 1 == 0 else -0.3)
        strength = moment.matching(self._strength * accent)
        steps = round(_span(moment) * settings.steps) if self._is_closing(moment) else self._steps(moment)
        return Wish(pitch, max(1, steps), strength, rings=False)

    def engaged(self, time: float) -> bool:
        return time < self._end + AFTERWARDS

    def _hear_person(self, call: Call, moment: Moment) -> None:
        if not self.engaged(call.time + AFTERWARDS / 2):
            self._began, self._strength = call.time, call.strength
            self._calls.clear()
        self._closed = False
        self._rate = self._busy(call.time) + 1 / BUSY_SECONDS
        self._calls.append(call.time)
        self._strength += STRENGTH_RATE * (call.strength - self._strength)
        bar = moment.bar * moment.settings.steps * moment.step
        rests = (1.2 * (later - earlier) for earlier, later in pairwise(self._calls))
        self._end = call.time + max(SHORTEST_END, 0.9 * bar, *rests)
        if call.pitch is not None:
            self._part.hear_person(call.time, call.pitch)
        self._catch_up(moment)

    def _busy(self, time: float) -> float:
        return self._rate * exp(min(self._calls[-1] - time, 0) / BUSY_SECONDS) if self._calls else 0.0

    def _pitched(self, moment: Moment) -> bool:
        """With a drummer, the chords stay the piece's own."""
        return moment.playing.chords.heard_at > self._began - 1

    def _is_crowded(self, moment: Moment) -> bool:
        """The person has just struck this step themselves, and the next will do as well."""
        return len(moment.playing.chords.fresh(moment.time)) > 1 and moment.beat % 1 == 0

    def _is_closing(self, moment: Moment) -> bool:
        """The last note falls where a chord might begin, if the choir has a step there."""
        over = (moment.time - self._end) / (moment.step * moment.settings.steps)
        return over > _span(moment) or (over > 0 and _into_span(moment) == 0)

    def _catch_up(self, moment: Moment) -> None:
        """Learn the chord of each beat that has ended, and foresee that of the one under way."""
        steps, chords = moment.settings.steps, moment.playing.chords
        now = floor(moment.index / steps + 1e-6)
        if self._beat is None or not 0 <= now - self._beat <= 2 * moment.bar:
            self._beat, self._unaided, self._expected = now, chords.likely, chords.likely
        for beat in range(self._beat, now):
            chord = chords.at(moment.time + ((beat + READ_AT) * steps - moment.index) * moment.step)
            if moment.learning:
                self._progression.hear(chord, self._unaided)
            change = chance_of_change((floor(moment.beat + 1e-6) + beat + 1 - now) % moment.bar, moment.bar)
            self._unaided = (1 - change) * chord + change * chords.likely
            self._beat, self._expected = beat + 1, self._progression.expect(self._unaided, moment.bar)

    def _chord(self, moment: Moment) -> np.ndarray:
        """What has been heard of this beat, weighed with what memory says of it."""
        chords = moment.playing.chords
        chances = chords.chances
        if moment.time <= self._end:
            chances = chords.expected(moment.time) * self._expected / self._unaided
        if chords.lone or moment.time > self._end:  # there is no more to find out, so it is a matter of choosing
            return CERTAIN[chances.argmax()]
        return np.asarray(chances / chances.sum())

    def _steps(self, moment: Moment) -> int:
        """One of the choir's lengths, longer while the person is busy. It ends before the chord may change."""
        settings, busy = moment.settings, self._busy(moment.time)
        pace = moment.density * (0.5 if busy > BUSY else 2 if busy < QUIET else 1)
        steps = max(1, round(self.rng.choice(settings.lengths) / pace))
        if steps >= settings.steps:  # a long note ends on a beat or half way to one
            steps -= round((moment.beat * settings.steps + steps) % max(1, settings.steps / 2))
        return min(steps, round((_span(moment) - _into_span(moment)) * settings.steps))


def _span(moment: Moment) -> float:
    """The beats that a chord usually lasts at the least: half a bar, or all of an odd one."""
    return moment.bar / 2 if moment.bar % 2 == 0 else moment.bar


def _into_span(moment: Moment) -> float:
    return round(moment.beat, 4) % _span(moment)
