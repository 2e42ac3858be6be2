"""How the agents treat people. A manner says what they perceive and what they sing; they decide whether to call."""

from collections.abc import Collection
from math import ceil
from typing import Any, NamedTuple

from ttaudio.hearing.heard import Heard, Source
from ttaudio.music.choir import Choir
from ttaudio.music.clock import Clock
from ttaudio.percepts.key import KeyFinder
from ttaudio.settings.preset import People
from ttaudio.turns.agent import Agent, Moment
from ttaudio.turns.group import PLAIN

LULL = 1.0  # seconds of silence that break a din
BREATH = 0.45  # seconds of silence that a person's turn may hold


class Material(NamedTuple):
    """What a call takes from a person's music. Whatever is None stays the agent's own."""

    pitch: float | None = None
    steps: int | None = None
    strength: float | None = None


OWN = Material()


class Manner:
    """`join`: a person is one more member of every choir's round. The first choir is the `lead`."""

    grace = 1.5  # seconds that a person who takes turns is given to begin
    gives_way = False  # sounding calls stop when a person begins

    def __init__(self, lead: Choir, clock: Clock, key: KeyFinder, settings: People) -> None:
        self.lead, self.clock, self.key, self.settings = lead, clock, key, settings
        self.free = True  # the clock may be moved to a person's tempo
        self.sounding: set[Source] = set()
        self.released = -float("inf")
        self.background = False  # people have sounded for longer than the agents' patience
        self._waiting_since = 0.0
        self.events: list[dict[str, Any]] = []  # without their times; the piece collects them
        self.grounded: dict[str, list[str]] = {}

    @property
    def keeps_time(self) -> bool:
        """The manner has the clock, and nothing else may steer it."""
        return False

    def hear(self, heard: Heard) -> None:
        if heard.kind == "release":
            self.sounding.discard(heard.source)
            self.released = heard.time
        else:
            self.sounding.add(heard.source)

    def endure(self, now: float, *, unhindered: bool) -> None:
        """Patience runs out when there has been neither a lull nor a chance to sing, and returns with a lull."""
        if (unhindered and not self.background) or (not self.sounding and now > self.released + LULL):
            self._waiting_since = now
        self.background = now > self._waiting_since + self.settings.patience

    def moment(self, choir: Choir) -> Moment | None:
        """What the agents perceive about the choir's next step. None if they hold back for a person."""
        if self.sounding:
            choir.group.hold(choir.step + 1 + min(choir.settings.reflex, ceil(choir.settings.steps)))
        return None if self.sounding or choir.time < self.released + BREATH else PLAIN

    def material(self, choir: Choir) -> Material:
        """For the step's calls, once some agent has decided to make one."""
        return OWN

    def lateness(self, choir: Choir) -> float | None:
        """Of the choir's next step, as a share of a step. None leaves it to the swing."""
        return None

    def in_play(self, now: float) -> bool:
        """The form waits while a person's material is in play."""
        return False

    def rehearse(self, agent: Agent) -> None:
        """Let an agent practise what this manner asks of it."""

    def forget(self) -> None:
        """Drop what has been learned about people."""

    def keep_only(self, people: Collection[str]) -> None:
        """Everyone else has been forgotten."""

    def memory(self) -> dict[str, Any]:
        return {}

    def recall(self, memory: dict[str, Any]) -> None:
        """Take up what `memory` gave."""
