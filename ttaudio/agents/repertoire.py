"""One agent's memory of figures, and its search for what comes next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import exp, log
from random import Random
from zlib import crc32

import numpy as np

from ttaudio.percepts.figure import Figure, Sung

RECENT, LASTING, AGENTS_OWN = 24, 24, 8  # how many of people's latest phrases, of their older ones, and of agents'
LEAST_NOTES = 4  # of a figure that is worth keeping or beginning
# Seconds of playing in which a figure loses half its appeal. After five of them it is forgotten.
HALF_LIVES = {"person": 10 * 3600.0, "agent": 40.0, "given": np.inf}
HALF_LIVES_KEPT = 5
FIRST_FONDNESS = {"person": 1.0, "agent": 0.12, "given": 1.0}
GROWING_FOND, FONDEST = 0.35, 1.5  # each hearing adds this much, so that a figure that is sung spreads
NEWS, NEWS_SECONDS = 4.0, 240.0  # a person's tune is this much more appealing for its first minutes ...
ECHO, ECHO_SECONDS = 100.0, 12.0  # ... and this much more while they are listening for it
TIRED_SECONDS = 200.0  # it rests for a while once it has been sung, or a room with one tune would sing little else
TAKEN_UP = {"person": 0.5, "agent": 4.0, "given": 0.0}  # chance that a variant replaces it, for each unit of `stray`
CONTEXT = 6  # intervals
BACK = np.arange(1, CONTEXT + 1)[:, None]
SAME, NEAR = 0.5, 1.4  # semitones by which two intervals may differ
NEARNESS, LIKENESS = np.array([SAME, NEAR]), np.array([1, 0.6, 0.1])  # the same, near, or other


@dataclass(slots=True)
class Kept:
    figure: Figure
    fondness: float
    via: str  # who it was last heard from
    first: Figure  # as it was learned
    sung: float = -np.inf  # when agents were last heard to sing it
    repeats: int = 0  # how often a person has played it again, in this run

    def appeal(self, now: float) -> float:
        age, kind = max(now - self.figure.born, 0.0), self.figure.kind
        fresh = NEWS * exp(-age / NEWS_SECONDS) + ECHO * exp(-age / ECHO_SECONDS) if kind == "person" else 0.0
        tired = 0.0 if kind != "person" else exp(-(((now - self.sung) / TIRED_SECONDS) ** 2))
        liking = self.fondness * (1 + fresh) * (1 - tired)
        return liking * 0.5 ** (age / HALF_LIVES[kind]) * (len(self.figure.notes) >= LEAST_NOTES)


class Index:
    """All the notes of some figures, end to end."""

    def __init__(self, figures: Sequence[Figure]) -> None:
        self.figures = figures
        sizes = np.array([len(figure.notes) for figure in figures])
        self.starts = sizes.cumsum() - sizes
        self.pitch = np.concatenate([figure.pitches for figure in figures])
        self.owner, here = np.arange(len(figures)).repeat(sizes), np.arange(len(self.pitch))
        self.before = here - self.starts[self.owner]  # notes in its figure
        self.after = sizes[self.owner] - self.before - 1
        self.onward = np.zeros(len(here))  # the interval to the next
        self.onward[:-1] = self.pitch[1:] - self.pitch[:-1]
        # The intervals that led to each note, the latest first, and where its figure had begun by then.
        self._way, self._begun = self.onward.take(here - BACK, mode="clip"), self.before >= BACK

    def ahead(self, notes: int) -> np.ndarray:
        """For each note, the intervals from it to these many later ones of its figure, as (notes, note)."""
        here = np.arange(len(self.pitch))
        return self.pitch[here + np.minimum(np.arange(1, notes + 1)[:, None], self.after)] - self.pitch

    def note(self, at: int) -> Sung:
        return self.figures[self.owner[at]].notes[self.before[at]]

    def likeness(self, run: Sequence[Sung]) -> np.ndarray:
        """For each note, by how many intervals the way to it is like the end of the run, in any key and octave."""
        sung = np.array([later.pitch - earlier.pitch for later, earlier in pairwise(run[: -CONTEXT - 2 : -1])])
        off = abs((self._way[: len(sung)] - sung[:, None] + 6) % 12 - 6)
        return (LIKENESS[NEARNESS.searchsorted(off, "right")] * self._begun[: len(sung)]).cumprod(axis=0).sum(axis=0)


_index_of = lru_cache(maxsize=16)(Index)  # agents who have kept the same figures need not each lay them out


class Repertoire:
    def __init__(self, rng: Random, given: Iterable[Figure] = ()) -> None:
        self._rng = rng
        self._given = {figure.key: Kept(figure, FIRST_FONDNESS["given"], figure.via, figure) for figure in given}
        self._recent: dict[str, Kept] = {}
        self._lasting: dict[str, Kept] = {}
        self._agents_own: dict[str, Kept] = {}
        self._index: Index | None = None

    @property
    def tunes(self) -> list[Kept]:
        """People's, oldest first."""
        return [*self._lasting.values(), *self._recent.values()]

    @property
    def kept(self) -> list[Kept]:
        return [*self._given.values(), *self.tunes, *self._agents_own.values()]

    @property
    def index(self) -> Index | None:
        """Of `kept`, in its order. None while there is nothing."""
        if self._index is None and (kept := self.kept):
            self._index = _index_of(tuple(each.figure for each in kept))
        return self._index

    def hear(self, figure: Figure, now: float, stray: float) -> None:
        """A person's phrase, as far as it has come, or a figure that agents have sung."""
        known = self._find(figure)
        if known is None:
            self._expire(figure.born)
            self.keep(figure, FIRST_FONDNESS[figure.kind], figure.via)
        elif figure.via == figure.origin and figure.kind == "person":
            known.figure = known.first = figure
        else:
            known.fondness, known.via = min(known.fondness + GROWING_FOND, FONDEST), figure.via
            known.sung = now
            if self._rng.random() < stray * TAKEN_UP[figure.kind] and known.first.is_still(figure):
                known.figure = figure
            if figure.key in self._agents_own:
                self._agents_own[figure.key] = self._agents_own.pop(figure.key)
        self._index = None

    def keep(self, figure: Figure, fondness: float, via: str) -> None:
        self._index = None
        if figure.kind != "person":
            self._agents_own[figure.key] = Kept(figure, fondness, via, figure)
            if len(self._agents_own) > AGENTS_OWN:
                del self._agents_own[next(iter(self._agents_own))]
        elif len(figure.notes) >= LEAST_NOTES - 1:
            self._renew()
            self._recent[figure.key] = Kept(figure, fondness, via, figure)
            if len(self._recent) > RECENT:
                key = next(iter(self._recent))
                self._lasting[key] = self._recent.pop(key)
            if len(self._lasting) > LASTING:
                del self._lasting[min(self._lasting, key=lambda key: _staying_power(self._lasting[key].figure))]

    def via(self, figure: Figure) -> str:
        known = self._find(figure)
        return known.via if known else figure.via

    def times_heard(self, phrase: Figure) -> int:
        """Before this time, in any key."""
        earlier = (each for each in self.tunes if each.figure.key != phrase.key and each.figure.shape == phrase.shape)
        return sum(1 + each.repeats for each in earlier)

    def choose(self, now: float) -> Figure | None:
        """A figure to begin. The less that any appeals, the likelier it is to be none."""
        self._expire(now)
        kept = self.kept
        appeals = [each.appeal(now) for each in kept]
        return self._rng.choices([*(each.figure for each in kept), None], [*appeals, FIRST_FONDNESS["agent"]])[0]

    def forget_tunes(self) -> None:
        """All that it has heard, since agents' own figures may be made of people's."""
        self._recent, self._lasting, self._agents_own, self._index = {}, {}, {}, None

    def _expire(self, now: float) -> None:
        for shelf in self._recent, self._lasting:
            for key in [key for key, each in shelf.items() if expired(each.figure, now)]:
                del shelf[key]
                self._index = None

    def _renew(self) -> None:
        """The last phrase is now whole. If it is a tune that the agent had, it takes that one's place."""
        last = next(reversed(self._recent.values()), None)
        for shelf in (self._recent, self._lasting) if last else ():
            for key, each in list(shelf.items()):
                if last and each is not last and each.figure.shape == last.figure.shape:
                    del shelf[key]
                    last.fondness, last.repeats = min(each.fondness + GROWING_FOND, FONDEST), each.repeats + 1

    def _find(self, figure: Figure) -> Kept | None:
        key = figure.key
        return self._recent.get(key) or self._agents_own.get(key) or self._lasting.get(key) or self._given.get(key)


def expired(figure: Figure, now: float) -> bool:
    return now - figure.born > HALF_LIVES_KEPT * HALF_LIVES[figure.kind]


def _staying_power(figure: Figure) -> float:
    """A fair sample of a busy day, leaning to its later part. The lot is the tune's own, so agents keep the same."""
    lot = (crc32(figure.key.encode()) + 1) / (2**32 + 1)
    return figure.born / HALF_LIVES["person"] - log(-log(lot)) + log(len(figure.notes))
