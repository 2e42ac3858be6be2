"""Every event, defined once. The log, OSC, the page and the reference derive from these records.

A record's docstring is its line in the reference. `osc` lists the fields that OSC sends, in their order.
A field that defaults to None is left out of the log while it is None.
"""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar

Record = dict[str, Any]  # an event as the log, the page and Python's `render` give it
DIGITS = {"time": 6, "known_at": 6, "duration": 4, "pitch": 3, "pitches": 3, "strength": 3, "tempo": 3, "confidence": 2}


@dataclass(frozen=True, slots=True)
class Event:
    type: ClassVar[str]
    osc: ClassVar[tuple[str, ...]]
    time: float  # seconds on the stream's clock
    known_at: float

    def record(self) -> Record:
        record: Record = {"type": self.type}
        for name, digits, optional in _layout(self.type):
            value = getattr(self, name)
            if isinstance(value, tuple):
                record[name] = [item if digits is None else round(item, digits) for item in value]
            elif value is not None or not optional:
                record[name] = value if digits is None or value is None else round(value, digits)
        return record


@cache
def _layout(kind: str) -> list[tuple[str, int | None, bool]]:
    return [(each.name, DIGITS.get(each.name), each.default is None) for each in fields(EVENTS[kind])]


@dataclass(frozen=True, slots=True)
class Call(Event):
    """A call begins. A clap's `pitch` is null. A MIDI note has `key`; the fields after that are an agent's.

    `origin` names whoever first made the figure that the agent is singing, and `via` the member it learned it from.
    """

    type = "call"
    osc = "member", "pitch", "strength", "duration", "human", "number"
    member: str
    human: bool
    pitch: float | None
    strength: float
    key: int | None = None
    duration: float | None = None
    number: int | None = None
    choir: str | None = None
    clash: bool | None = None
    origin: str | None = None
    via: str | None = None


@dataclass(frozen=True, slots=True)
class Release(Event):
    """A person's call ends, or an agent's is cut short."""

    type = "release"
    osc = ("member",)
    member: str


@dataclass(frozen=True, slots=True)
class Note(Event):
    """A person's note, once it is over. A chord is one note with its top `pitch`, and all of them in `pitches`."""

    type = "note"
    osc = "member", "pitch", "strength", "duration"
    member: str
    pitch: float | None
    duration: float
    strength: float
    pitches: tuple[float, ...] | None = None


@dataclass(frozen=True, slots=True)
class Beat(Event):
    """A beat, known at least 50 ms ahead. `bar` is true on a bar line. Only `listen` gives a `confidence`."""

    type = "beat"
    osc = "number", "tempo", "bar"
    number: int
    tempo: float
    bar: bool
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Chord(Event):
    """The chord that a person is heard to play has changed. `root` and `classes` count semitones above C."""

    type = "chord"
    osc = "name", "root", "classes"
    name: str
    root: int
    classes: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Join(Event):
    """A member comes."""

    type = "join"
    osc = "member", "human"
    member: str
    human: bool


@dataclass(frozen=True, slots=True)
class Leave(Event):
    """A member goes. A person has left after 30 s unheard."""

    type = "leave"
    osc = "member", "human"
    member: str
    human: bool


@dataclass(frozen=True, slots=True)
class Section(Event):
    """A section begins."""

    type = "section"
    osc = ("name",)
    name: str


@dataclass(frozen=True, slots=True)
class Metre(Event):
    """From this bar line on, a bar has these groups of beats."""

    type = "metre"
    osc = ("groups",)
    groups: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Reply(Event):
    """The agents begin to answer this person."""

    type = "reply"
    osc = "member", "way"
    member: str
    way: str


@dataclass(frozen=True, slots=True)
class Cycle(Event):
    """A person is heard to repeat a rhythm, written like `x..x..x.`."""

    type = "cycle"
    osc = ("pattern",)
    member: str
    pattern: str


@dataclass(frozen=True, slots=True)
class Grounded(Event):
    """What the partner has learned about a person, in words."""

    type = "grounded"
    osc = "member", "findings"
    member: str
    findings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Worked(Event):
    """A control was worked. `outcome` says what it did, or why it did nothing, where that is not plain."""

    type = "control"
    osc = "name", "value", "target"
    name: str
    value: float | None
    target: str | None = None
    outcome: str | None = None


EVENTS: dict[str, type[Event]] = {
    kind.type: kind
    for kind in (Call, Release, Note, Beat, Chord, Join, Leave, Section, Metre, Reply, Cycle, Grounded, Worked)
}
