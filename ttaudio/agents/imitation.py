"""Outside a reply: beginning a figure, or singing the next note of the one that another agent has begun."""

from random import Random
from statistics import median

import numpy as np

from ttaudio.agents.moment import OWN, Moment, Wish
from ttaudio.agents.repertoire import Index, Repertoire
from ttaudio.percepts.figure import LONGEST_FIGURE, Figure, Sung

LISTENING = 8.0  # seconds after their phrase in which a person is listening for its echo
SAME_ORIGIN, IN_PLACE = 4.0, 2.5  # what speaks for a note's being the one just sung, counted as matching intervals
KNOWN = 3.0  # with less evidence than this, an agent does not know the figure
LEAST_APPEAL = 0.01  # an agent sings on with a figure that it would not have begun
MEETING = 0.25  # chance, for each unit of `stray`, of going on with another figure that has the same turn in it
SHARPNESS = 2.0  # log odds for each matching interval
MISFIT = 6.0  # log odds against a key for each semitone by which the mean note must be moved
CARE = 1.0  # how much more care is taken of a person's tune, so that they still know it
OFF_CHORD = 1.0  # log odds against beginning or ending outside the chord
LEAP = 5.0  # semitones; agents narrow wider ones in each other's figures, and so a tune forms
BREATH = 2  # times its length that a figure's last note holds the floor


def next_in_figure(moment: Moment, repertoire: Repertoire, rng: Random) -> Wish:
    run = moment.melody.run
    if moment.melody.replying:
        return OWN
    if not run:
        return _opening(moment, repertoire, rng)
    index = repertoire.index
    at = _place(index, moment, repertoire, rng) if index and len(run) < LONGEST_FIGURE else None
    if index is None or at is None or not index.after[at]:
        return OWN
    # One varied note must not move the rest of the figure.
    recent = range(min(len(run), int(index.before[at]) + 1, 3))
    shift = median(run[-1 - back].pitch - index.pitch[at - back] for back in recent)
    note, figure = index.note(at + 1), index.figures[index.owner[at]]
    last = index.after[at] == 1
    after = index.pitch[at if last else at + 2] + shift
    note = _varied(note._replace(pitch=note.pitch + shift), run[-1], after, figure, moment, rng)
    return _wish(note, figure, moment, last=last)


def pick(odds: np.ndarray, rng: Random) -> int:
    """One place, by its log odds."""
    shares = np.exp(odds - odds.max()).cumsum()
    return int(shares.searchsorted(rng.random() * shares[-1]))


def folded(pitch: float, low: float, high: float) -> float:
    """By octaves into a register, as far as it is wide enough."""
    while pitch > high and pitch - 12 >= low:
        pitch -= 12
    while pitch < low and pitch + 12 <= high:
        pitch += 12
    return pitch


def _opening(moment: Moment, repertoire: Repertoire, rng: Random) -> Wish:
    person = moment.people.last
    listening = person is not None and person.phrase is not None and moment.time < person.ended + LISTENING
    figure = repertoire.choose(moment.time) if listening or rng.random() < moment.settings.imitates else None
    if figure is None:
        return OWN
    keys = moment.scale[:, None] + figure.pitches - figure.pitches[0]
    endings = moment.in_chord[_nearest(keys[:, -1], moment.scale)]
    misfits = _misfit(keys, moment.scale).mean(axis=1)
    if figure.kind == "person" and not listening and np.ptp(figure.pitches) > np.ptp(moment.scale) + 1:
        return OWN  # folded into too narrow a register, it would be another tune
    odds = OFF_CHORD * (1.0 * moment.in_chord + endings) - MISFIT * (1 + CARE * (figure.kind == "person")) * misfits
    return _wish(figure.notes[0]._replace(pitch=moment.scale[pick(odds, rng)]), figure, moment, last=False)


def _place(index: Index, moment: Moment, repertoire: Repertoire, rng: Random) -> int | None:
    """The note of its own repertoire that the agent takes the last call for."""
    run, source = moment.melody.run, moment.melody.source
    evidence = index.likeness(run)
    theirs = np.array([source is not None and figure.origin == source.origin for figure in index.figures])[index.owner]
    others = ~theirs & (evidence >= 2) & (index.after > 1)
    if others.any() and rng.random() < MEETING * moment.settings.stray:
        return pick(np.where(others, SHARPNESS * evidence, -np.inf), rng)
    evidence += SAME_ORIGIN * theirs + IN_PLACE * (index.before == len(run) - 1)
    if evidence.max() < KNOWN:
        return None
    odds = (
        SHARPNESS * evidence
        + np.log([each.appeal(moment.time) + LEAST_APPEAL for each in repertoire.kept])[index.owner]
    )
    if len(run) == 1:  # only the key can tell which of their figures it is
        keys = index.pitch - index.pitch[index.starts][index.owner] + run[0].pitch
        misfits = np.add.reduceat(_misfit(keys, moment.scale), index.starts) / (index.after[index.starts] + 1)
        odds = np.where(index.before == 0, odds - MISFIT * misfits[index.owner], -np.inf)
    return pick(odds, rng)


def _varied(note: Sung, before: Sung, after: float, figure: Figure, moment: Moment, rng: Random) -> Sung:
    stray, leap = moment.settings.stray, note.pitch - before.pitch
    if figure.kind == "agent" and abs(leap) > LEAP and rng.random() < 3 * stray:
        return note._replace(pitch=before.pitch + leap / 2)
    if rng.random() >= stray / (1 + CARE * (figure.kind == "person")):
        return note
    if rng.random() < 0.5:
        return note._replace(seconds=note.seconds * rng.choice((0.5, 2)))
    # Never onto the note before or after it, or a tune would wear down to one repeated note.
    rung, *taken = _nearest(np.array([note.pitch, before.pitch, after]), moment.scale)
    free = [near for near in (rung - 1, rung + 1) if 0 <= near < len(moment.scale) and near not in taken]
    return note._replace(pitch=moment.scale[rng.choice(free)]) if free else note


def _wish(note: Sung, figure: Figure, moment: Moment, *, last: bool) -> Wish:
    scale, longest = moment.scale, 2 * max(moment.settings.lengths)
    pitch = scale[_nearest(np.array(folded(note.pitch, scale[0] - 1, scale[-1] + 1)), scale)]
    steps = min(max(1, round(note.seconds / moment.step)), longest + 2)
    if last and figure.kind != "agent":
        steps = max(BREATH * steps, longest // 2)
    return Wish(float(pitch), steps, None, True, figure)


def _nearest(pitches: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return ((scale[1:] + scale[:-1]) / 2).searchsorted(pitches)


def _misfit(pitches: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.minimum(abs(pitches - scale[_nearest(pitches, scale)]), 4)
