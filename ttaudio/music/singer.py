"""An agent's voice: its register, its place, and the note that it is on."""

from dataclasses import dataclass, field
from random import Random

from ttaudio.agents.agent import Agent
from ttaudio.music.harmony import Harmony

BASS = 55  # below this, a line takes the chord's root if it can reach it
SLACK = 1e-6  # semitones of rounding at the edge of a register
RESOLVE = 0.6  # chance that a note outside the chord returns to it at the next call


@dataclass(eq=False)
class Line:
    """One place in the round. An agent that wants several turns has a line for each, with a call of its own."""

    singer: "Singer"
    agent: Agent
    home: float
    reach: float  # semitones either side of home
    _harmony: list[tuple[float, bool]] = field(default_factory=list)
    _choices: list[tuple[float, bool]] = field(default_factory=list)
    _note: tuple[float, bool] = (0, False)

    def move(self, home: float, reach: float) -> None:
        self.home, self.reach, self._harmony = home, reach, []

    def pitch(self, harmony: Harmony, register: tuple[float, float], wander: float, rng: Random) -> float:
        """A line keeps its note until it wanders, so the round is a tune that changes a note at a time."""
        notes = harmony.notes()
        if notes is not self._harmony:
            self._harmony = notes
            inside = [note for note in notes if register[0] - SLACK <= note[0] <= register[1] + SLACK] or notes
            self._choices = [note for note in inside if abs(note[0] - self.home) <= self.reach]
            self._choices = self._choices or [(min(inside, key=lambda note: abs(note[0] - self.home))[0], True)]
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
