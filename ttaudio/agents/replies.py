"""The next call of a reply. Nobody holds the whole of it: each caller goes on from the calls that it has heard."""

from bisect import bisect
from collections.abc import Callable
from itertools import pairwise
from math import ceil, log, pi, sin
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ttaudio.agents.imitation import folded, pick
from ttaudio.agents.moment import Moment, Wish
from ttaudio.agents.repertoire import Index, Repertoire
from ttaudio.percepts.figure import Figure, Sung, spans
from ttaudio.percepts.people import Person

LEAST_CALLS = 3
LONGEST_CALL, SHORTEST_CLOSE = 1.0, 0.35  # seconds
LEAST_NOTES, FILL = 5, (7, 5, 2, 10)  # with fewer pitch classes heard, these intervals above the commonest fill in
CHROMATIC = 9  # pitch classes; someone who uses this many gets exact sequences, and not ones bent to their scale
RESTLESS = 0.33  # the chance of changing a note, in answer to a phrase that has been heard many times
FRESHNESS = 0.4  # the share of a phrase's novelty that each hearing leaves
FRAGMENT = 3  # intervals that are followed before a figure may be left
LEAVING = {True: 0.7, False: 0.12}  # chance of that, in the phrase being answered and in an older one
SEQUENCES = 0, 0, 0, 1, -1, 2  # notes of the person's scale by which an opening is moved
OPENINGS = 0, 0, 1, -1, 2, -2, 3, -3  # the same for a free answer
# Log odds for a place to go on from.
SHARED, IN_KEY, OLDER, ROOMY, IN_REGISTER, REPEAT = 3.5, 3.5, 1.5, 2.5, 6.0, -1.5
STAYING = 9.0  # so a figure is left only where another joins on well
ON_BEAT = 1.0  # log odds for a length that ends on a beat; half of it between two
SWELL, CLOSE = (
    0.22,
    0.85,
)  # of the person's strength: what a reply adds in its middle, and what it ends at


class Ladder:
    """The person's own notes, in their tuning, within the choir's register."""

    def __init__(self, phrase: Figure, moment: Moment) -> None:
        key, (self.low, self.high) = moment.people.key, moment.settings.pitches
        self.homes = key.notes()[:2]
        classes = {*key.notes(), *(round(note.pitch - key.detuning) % 12 for note in phrase.notes)}
        spare = [note for above in FILL for home in self.homes[:1] if (note := (home + above) % 12) not in classes]
        classes.update(spare[: max(0, LEAST_NOTES - len(classes))])
        self.chromatic = len(classes) >= CHROMATIC
        self._detuning = key.detuning
        self._pitches = [pitch + key.detuning for pitch in range(128) if pitch % 12 in classes]
        self._between = [(low + high) / 2 for low, high in pairwise(self._pitches)]
        self._inside = [pitch for pitch in self._pitches if self.low <= pitch <= self.high] or moment.scale.tolist()

    def rung(self, pitch: float) -> int:
        return bisect(self._between, pitch)

    def pitch(self, rung: int) -> float:
        return self._pitches[min(max(rung, 0), len(self._pitches) - 1)]

    def in_tune(self, pitch: float) -> float:
        return round(pitch - self._detuning) + self._detuning

    def within(self, pitch: float) -> float:
        pitch = folded(pitch, self.low, self.high)
        return pitch if self.low <= pitch <= self.high else min(self._inside, key=lambda note: abs(note - pitch))

    def is_home(self, pitch: float) -> bool:
        """It is one of the person's commonest notes."""
        return round(pitch - self._detuning) % 12 in self.homes

    def home_from(self, pitch: float) -> float:
        """The nearest such note that is a move."""
        homes = [note for note in self._inside if self.is_home(note)] or self._inside
        return min(homes, key=lambda home: abs(home - pitch) or 6)

    def octave_for(self, pitches: list[float]) -> int:
        """The fewest semitones, in whole octaves, that bring most of these into the register."""
        middle, centre = fmean(pitches), (self.low + self.high) / 2

        def cost(by: int) -> tuple[int, float]:
            return sum(not self.low <= pitch + by <= self.high for pitch in pitches), abs(middle + by - centre) // 7

        return min(sorted(range(-72, 73, 12), key=abs), key=cost)


class Reply(NamedTuple):
    """All that a caller has to go on."""

    phrase: Figure
    run: list[Sung]
    ladder: Ladder
    repertoire: Repertoire
    rng: Random


class Next(NamedTuple):
    note: Sung
    figure: Figure | None
    last: bool = False


def next_in_reply(person: Person, until: float, moment: Moment, repertoire: Repertoire, rng: Random) -> Wish:
    run, left, phrase = moment.melody.run, until - moment.time, person.phrase
    way = person.way if phrase and len(phrase.notes) >= LEAST_CALLS else "answer"
    if phrase is None:  # claps or speech: their rhythm, on the agents' own notes
        rhythm = spans(person.notes) if len(person.notes) >= LEAST_CALLS else [SHORTEST_CLOSE]
        ladder, (note, figure, last) = None, Next(Sung(0, rhythm[len(run) % len(rhythm)], 0.5), None)
    else:
        ladder = Ladder(phrase, moment)
        note, figure, last = WAYS[way](Reply(phrase, run, ladder, repertoire, rng))
    seconds = min(note.seconds, LONGEST_CALL, left / max(LEAST_CALLS - len(run), 1))
    home = way == "answer" and ladder is not None and ladder.is_home(note.pitch)
    last = len(run) >= LEAST_CALLS - 1 and (
        last or left < seconds + SHORTEST_CLOSE * (2 if home and len(run) > 4 else 1)
    )
    steps = ceil(left / moment.step + 0.5) if last else _steps(seconds, way == "answer", moment, rng)
    pitch = None
    if ladder:
        pitch = ladder.home_from(run[-1].pitch) if last and way == "answer" and not home else ladder.within(note.pitch)
    played = fmean([each.strength for each in person.notes] or [note.strength])
    done = sum(each.seconds for each in run)
    shape = CLOSE if last else 1 + SWELL * (sin(pi * done / (done + left)) - 0.5)
    return Wish(pitch, steps, shape * (2 * played + note.strength) / 3, True, figure)


def _steps(seconds: float, freely: bool, moment: Moment, rng: Random) -> int:
    """A length near the figure's own. The further the choir strays, the more the beat may pull it."""
    wanted, spread = seconds / moment.step, 0.12 + (1.2 if freely else 0.3) * moment.settings.stray
    lengths = range(max(1, round(wanted / 2)), round(2 * wanted) + 2)

    def odds(steps: int) -> float:
        ends = (moment.beat + steps / moment.settings.steps) % 1
        return ON_BEAT * {0: 1, 0.5: 0.5}.get(round(ends, 3), 0) - 0.5 * (log(steps / max(wanted, 1)) / spread) ** 2

    return lengths[pick(np.array([odds(steps) for steps in lengths]), rng)]


def _answer(reply: Reply) -> Next:
    """Takes up a piece of the phrase, and moves on through whatever else in the repertoire joins on to it."""
    phrase, run, ladder, rng = reply.phrase, reply.run, reply.ladder, reply.rng
    index = reply.repertoire.index
    if not run:
        tail = max(0, len(phrase.notes) - FRAGMENT - 2)
        first = rng.choice((0, tail, rng.randint(0, tail)))
        note = phrase.notes[first]
        pitch = ladder.pitch(ladder.rung(note.pitch) + rng.choice(OPENINGS))
        pitch += ladder.octave_for([each.pitch - note.pitch + pitch for each in phrase.notes[first:][:6]])
        return Next(note._replace(pitch=pitch), phrase)
    if index is None or not index.after.any():  # nothing to go on but a note or two, which it turns around
        note = phrase.notes[-1]
        pitch = ladder.pitch(ladder.rung(run[-1].pitch) + rng.choice((-2, -1, -1, 1, 1, 2)))
        return Next(Sung(pitch, min(note.seconds, SHORTEST_CLOSE), note.strength), phrase)
    at = _going_on(index, reply)
    pitch = run[-1].pitch + index.onward[at]
    moved = abs((run[-1].pitch - index.pitch[at] + 6) % 12 - 6) > 0.5 and not ladder.chromatic
    pitch = ladder.pitch(ladder.rung(pitch + 0.01 * index.onward[at])) if moved else ladder.in_tune(pitch)
    stale = 1 - FRESHNESS ** reply.repertoire.times_heard(phrase)
    if len(run) > 1 and stale and rng.random() < RESTLESS * stale:
        pitch = ladder.pitch(ladder.rung(pitch) + rng.choice((-1, 1)))
    return Next(index.note(at + 1)._replace(pitch=pitch), index.figures[index.owner[at]])


def _going_on(index: Index, reply: Reply) -> int:
    """The note whose sequel the agent will sing."""
    last, ladder, rng = reply.run[-1].pitch, reply.ladder, reply.rng
    likeness = index.likeness(reply.run)
    in_key = abs((index.pitch - last + 6) % 12 - 6) < 0.5
    latest = np.array([figure.key == reply.phrase.key for figure in index.figures])[index.owner]
    theirs = np.array([figure.kind != "agent" for figure in index.figures])[index.owner]
    ahead = last + index.ahead(FRAGMENT + 1)
    fits = (ladder.low <= ahead) & (ahead <= ladder.high)
    inside, roomy = fits[0], fits.all(axis=0) & (index.after > FRAGMENT)
    opening = 4 * IN_KEY * latest * (len(reply.run) <= 2)
    here = pick(2 * SHARED * likeness + IN_KEY * (in_key + theirs) + 2 * ROOMY * roomy + opening, rng)
    leaves = likeness[here] >= FRAGMENT - 0.5 and rng.random() < LEAVING[bool(latest[here])]
    if index.after[here] and inside[here] and not leaves:
        return here
    odds = SHARED * np.minimum(np.floor(likeness + 0.01), 2) + IN_KEY * in_key + OLDER * ~latest - 2 * IN_KEY * ~theirs
    odds += ROOMY * roomy - IN_REGISTER * ~inside + REPEAT * (abs(index.onward) < 0.5)
    if index.after[here]:  # the same way on would be no change
        odds -= 2 * IN_KEY * (abs(index.onward - index.onward[here]) < 0.5)
        odds[here] = STAYING if inside[here] else -np.inf
    return pick(np.where(index.after > 0, odds, -np.inf), rng)


def _following(direction: int) -> Callable[[Reply], Next]:
    """The phrase's own contour, or its mirror image, from whichever note the first caller chose."""

    def way(reply: Reply) -> Next:
        notes, run, ladder = reply.phrase.notes, reply.run, reply.ladder
        moves = [direction * (ladder.rung(note.pitch) - ladder.rung(notes[0].pitch)) for note in notes]
        if run:
            first = ladder.rung(run[0].pitch)
        else:
            rungs = [ladder.rung(note.pitch) for note in notes]
            first = rungs[0] if direction > 0 else min(rungs) + max(rungs) - rungs[0]
            first = ladder.rung(ladder.pitch(first) + ladder.octave_for([ladder.pitch(first + by) for by in moves]))
            starts = [first + by for by in SEQUENCES]
            reply.rng.shuffle(starts)
            first = max(starts, key=lambda at: sum(ladder.low <= ladder.pitch(at + by) <= ladder.high for by in moves))
        place = min(len(run), len(notes) - 1)
        return Next(
            notes[place]._replace(pitch=ladder.pitch(first + moves[place])), reply.phrase, place + 1 == len(notes)
        )

    return way


def _contrast(reply: Reply) -> Next:
    """A level, rocking figure at the other end of the register: slow after a quick phrase, and quick after a slow."""
    notes, run, ladder, rng = reply.phrase.notes, reply.run, reply.ladder, reply.rng
    pace, middle = fmean(note.seconds for note in notes), fmean(note.pitch for note in notes)
    if run:
        rung = ladder.rung(run[0].pitch) + len(run) % 2 * rng.choice((1, 1, 2))
    else:
        share = rng.uniform(0.55, 0.8) if middle < (ladder.low + ladder.high) / 2 else rng.uniform(0.1, 0.3)
        rung = ladder.rung(ladder.low + share * (ladder.high - ladder.low))
    seconds = 2 * pace if pace < SHORTEST_CLOSE else pace / 2
    return Next(Sung(ladder.pitch(rung), seconds, fmean(note.strength for note in notes)), None)


WAYS = {"answer": _answer, "imitate": _following(1), "invert": _following(-1), "contrast": _contrast}
