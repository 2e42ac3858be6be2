"""An agent's voice: its register, its place, and the note that it is on."""

from dataclasses import dataclass, field
from random import Random

from ttaudio.agents.agent import Agent
from ttaudio.music.harmony import Harmony, Notes

BASS = 55  # below this, a line takes the chord's root if it can reach it
RESOLVE = 0.6  # chance that a note outside the chord returns to it at the next call


@dataclass(eq=False)
class Line:
    """One place in the round. An agent that wants several turns has a line for each, with a call of its own."""

    singer: "Singer"
    agent: Agent
    home: float
    reach: float  # semitones either side of home
    _harmony: Notes = field(default_factory=list)
    _choices: Notes = field(default_factory=list)
    _note: tuple[float, bool] = (0, False)

    def move(self, home: float, reach: float) -> None:
        self.home, self.reach, self._harmony = home, reach, []

    def _nearest(self, notes: Notes) -> float:
        return min((note for note, _ in notes), key=lambda note: abs(note - self.home))

    def pitch(self, harmony: Harmony, register: tuple[float, float], wander: float, rng: Random) -> float:
        """A line keeps its note until it wanders, so the round is a tune that changes a note at a time."""
        notes = harmony.notes()
        if notes is not self._harmony:
            self._harmony = notes
            low, high = max(register[0], self.home - self.reach), min(register[1], self.home + self.reach)
            self._choices = harmony.between(low, high) or [(self._nearest(harmony.between(*register) or notes), True)]
            roots = [note for note in self._choices if note[0] < BASS and harmony.is_root(note[0])]
            self._note = min(roots or self._choices, key=lambda note: (not note[1], abs(note[0] - self.home)))
        elif len(self._choices) > 1 and rng.random() < (wander if self._note[1] else RESOLVE):
            others = [note for note in self._choices if note != self._note]
            self._note = rng.choice(others if self._note[1] else [note for note in others if note[1]] or others)
        return self._note[0]


@dataclass(eq=False)
class Singer:
    name: str
    number: int  # from 0, across all choirs
    place: tuple[float, float]
    length: int
    home: float
    lines: list[Line] = field(default_factory=list)
    present: bool = False
    pitch: float = 0.0  # of its last call
    sounding_until: float = 0.0

    @property
    def muted(self) -> bool:
        return self.lines[0].agent.turns.muted

    @muted.setter
    def muted(self, muted: bool) -> None:
        for line in self.lines:
            line.agent.turns.muted = muted
