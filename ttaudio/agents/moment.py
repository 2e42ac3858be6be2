"""What every agent of a choir can perceive about a step, and what one of them may make of it."""

from dataclasses import dataclass, field
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from ttaudio.percepts.figure import Figure
from ttaudio.percepts.melody import Melody
from ttaudio.percepts.people import People, Person
from ttaudio.percepts.playing import Playing
from ttaudio.settings import preset

USUAL_STRENGTH = preset.Choir().strength


@dataclass(slots=True, eq=False)
class Moment:
    """A choir keeps one, and brings it up to date before its agents are asked anything. They only read it."""

    choir: str
    settings: preset.Choir
    people: People
    playing: Playing
    melody: Melody
    time: float = 0.0  # of the coming step
    index: int = 0  # of that step on the clock's grid, which may be renumbered
    beat: float = 0.0  # its place in the bar, in beats from 0
    bar: int = 4  # beats
    step: float = 0.0  # seconds
    free: bool = False  # the clock may follow a person, so its steps are not binding
    learning: bool = True
    density: float = 1.0
    leads: bool = True  # no earlier choir has its manner
    written: str | None = None  # the preset's own cycle
    answering: tuple[str, ...] = ()  # the choirs that converse
    scale: np.ndarray = field(default_factory=lambda: np.zeros(0))  # its pitches in the choir's register, rising
    in_chord: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))  # which are in the piece's own chord

    @property
    def felt(self) -> float | None:
        """The step's time in the feel of the person whose beat is kept. None if their triplets have no such step."""
        late = self._late(self.index)
        return None if late is None else self.time + late * self.step

    def matching(self, strength: float) -> float:
        """The choir's strength beside a person who plays with this. A choir of the usual strength is their equal."""
        return strength * self.settings.strength / USUAL_STRENGTH

    def nearest(self, time: float) -> tuple[int, float]:
        """The `index` of the step nearest to a recent time, and how late for it that is, as a share of a step."""
        position = self.index + (time - self.time) / self.step
        if kept := self.playing.kept:  # `self.time` may already have been moved off the grid, to their feel
            beats = (self.time - kept.time) / kept.period - self.index / self.settings.steps
            position += (beats - round(beats)) * self.settings.steps
        steps = range(floor(position) - 1, floor(position) + 3)
        misses = {index: position - index - late for index in steps if (late := self._late(index)) is not None}
        return min(misses.items(), key=lambda miss: abs(miss[1]))

    def _late(self, index: int) -> float | None:
        kept, steps = self.playing.kept, self.settings.steps
        if kept is None or steps not in (2, 4):
            return 0.0
        place = index % steps / steps
        if len(kept.feel) == 4:
            return (kept.feel[int(4 * place)] - place) * steps
        return None if steps == 4 and place == 0.5 else (kept.feel[ceil(3 * place - 0.25)] - place) * steps


class Outlook(NamedTuple):
    """One agent's view of the coming step."""

    fitness: float = 1.0  # the chance that a call would fit there, whoever's turn it is
    place: int | None = None  # its place in a cycle, if that is a stroke which one agent may claim and keep
    cycle: int = 0  # tells one cycle from the next, whose places are claimed afresh
    answers: Person | None = None  # a call would begin the reply to this person


FIT, UNFIT = Outlook(), Outlook(0.0)


class Wish(NamedTuple):
    """What an agent wants to sing. Whatever is None stays its own."""

    pitch: float | None = None
    steps: int | None = None
    strength: float | None = None
    in_run: bool = False  # it is a note of a figure or a reply, which the next caller may take further
    figure: Figure | None = None  # where the agent has it from
    via: str | None = None  # and who it last heard begin that
    rings: bool = True  # a call of one step may ring on for the agent's own length


OWN = Wish()
