"""A figure: a few notes heard as one thing, whether a person's phrase or a run of agents' calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple

import numpy as np

from ttaudio.events import Note

LONGEST_FIGURE = 32  # notes
LONGEST_NOTE = 4.0  # seconds
GIVEN_NOTES, GIVEN_REST = (4, 16), 0.25  # a file's phrase has this many notes, and ends at a rest of these seconds
MOST_GIVEN = 128  # phrases for a choir, so that the search for a call stays quick
BLIP_SECONDS, BLIP_LEAP = 0.12, 11  # a shorter note this many semitones from both its neighbours was misheard
OUTLIER = 19  # semitones from a figure's middle, beyond which a note is taken for an octave error


class Sung(NamedTuple):
    pitch: float
    seconds: float  # until the next note
    strength: float


@dataclass(frozen=True, eq=False)
class Figure:
    key: str  # the same for all its variants
    kind: Literal["person", "agent", "given"]  # who made it first
    origin: str  # their name, or a file's
    via: str  # who began it, when it was heard in this form
    born: float  # on the stream's clock; before 0 if it is remembered from an earlier run
    notes: tuple[Sung, ...]

    @cached_property
    def pitches(self) -> np.ndarray:
        return np.array([note.pitch for note in self.notes])

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The same for a tune that is played again, in any key."""
        return tuple(round(later.pitch - note.pitch) for note, later in pairwise(self.notes))

    def is_still(self, variant: "Figure") -> bool:
        """A person's tune may change a little, but not until nothing is left of it. Other figures may."""
        if self.kind != "person":
            return True
        changed = sum(abs(mine - theirs) > 1 for mine, theirs in zip(self.shape, variant.shape, strict=False))
        return len(self.shape) == len(variant.shape) and changed <= max(2, len(self.shape) // 4)


def spans(notes: Sequence[Note]) -> list[float]:
    """From each note to the next. The last has its own length."""
    ends = [*(note.time for note in notes[1:]), *(note.time + note.duration for note in notes[-1:])]
    return [min(max(end - note.time, 0.03), LONGEST_NOTE) for note, end in zip(notes, ends, strict=True)]


def tune_in(notes: Sequence[Note]) -> tuple[Sung, ...]:
    """The pitched notes, without blips, and with octave errors put right."""
    pitched = [note for note in notes if note.pitch is not None]
    pitches = [note.pitch for note in notes if note.pitch is not None]
    if not pitches:
        return ()
    middle = median(pitches)

    def is_blip(i: int) -> bool:
        around = [*pitches[max(0, i - 1) : i], *pitches[i + 1 : i + 2], middle]
        return pitched[i].duration < BLIP_SECONDS and min(abs(pitches[i] - other) for other in around) > BLIP_LEAP

    kept = [i for i in range(len(pitched)) if not is_blip(i)]
    return tuple(
        Sung(_near(pitches[i], middle), seconds, pitched[i].strength)
        for i, seconds in zip(kept, spans([pitched[i] for i in kept]), strict=True)
    )


def figures_in(takes: Sequence[Sequence[Note]]) -> list[Figure]:
    """The phrases of some files, each note's `member` being its file. Past a limit they are taken evenly."""
    phrases: list[list[Note]] = []
    for take in takes:
        phrases.append([])
        for note, span in zip(take, spans(take), strict=True):
            phrases[-1].append(note)
            rest, enough = span - note.duration, len(phrases[-1]) >= GIVEN_NOTES[0]
            if len(phrases[-1]) == GIVEN_NOTES[1] or (enough and rest > GIVEN_REST):
                phrases.append([])
    tunes = [(notes[0].member, tune) for notes in phrases if len(tune := tune_in(notes)) > 1]
    tunes = [tunes[i * len(tunes) // MOST_GIVEN] for i in range(MOST_GIVEN)] if len(tunes) > MOST_GIVEN else tunes
    return [Figure(f"given {i}", "given", name, name, 0.0, tune) for i, (name, tune) in enumerate(tunes)]


def _near(pitch: float, middle: float) -> float:
    return pitch - 12 * round((pitch - middle) / 12) if abs(pitch - middle) > OUTLIER else pitch
