"""Who called: a member whom the preset names, or one discovered by register."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ttaudio.hearing.heard import Heard, Source
from ttaudio.settings.preset import Person

MAX_DISCOVERED = 12
FORGET_SECONDS = 3600
NEW_BEYOND = 13.0  # semitones from everybody's centre
MERGE_WITHIN = 8.0
RECENT_CALLS = 24  # the centre is the mean of about this many
SAME_HANDS_SECONDS = 0.25  # on a keyboard, a shorter silence does not end the turn
STRETCH = 12.0  # semitones beyond the keys played so far that are still within a player's reach


@dataclass(slots=True)
class _Visitor:
    name: str
    source: Source
    centre: float | None = None
    low: float = 127.0
    high: float = 0.0
    calls: int = 0
    heard_at: float = 0.0

    def distance(self, pitch: float) -> float:
        """In reaches: above 1, the pitch is somebody else's."""
        if self.centre is None:
            return 1.0
        if self.source.kind == "midi":
            return max(self.low - pitch, pitch - self.high, 0) / STRETCH
        return abs(pitch - self.centre) / NEW_BEYOND

    def learn(self, pitch: float) -> None:
        self.calls += 1
        centre = pitch if self.centre is None else self.centre
        self.centre = centre + (pitch - centre) / min(self.calls, RECENT_CALLS)
        self.low, self.high = min(self.low, pitch), max(self.high, pitch)

    def overlaps(self, other: "_Visitor") -> bool:
        if self.centre is None or other.centre is None:
            return False
        if self.source.kind == "midi":
            return self.low <= other.high and other.low <= self.high
        return abs(self.centre - other.centre) < MERGE_WITHIN


class _Remembered(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)
    arrivals: int = Field(0, ge=0)
    visitors: list[_Visitor] = Field([], max_length=MAX_DISCOVERED)


class Identity:
    def __init__(self, named: Sequence[Person] = ()) -> None:
        self._named = named
        self._visitors: list[_Visitor] = []
        self._arrivals = 0
        self._last: dict[Source, Person] = {}
        self.forgets_at = inf

    @property
    def members(self) -> list[str]:
        return [*dict.fromkeys(person.name for person in self._named), *(visitor.name for visitor in self._visitors)]

    def name(self, call: Heard, silence: float) -> str:
        """`silence` is how long the call's source had been silent: 0 in legato."""
        self.forget(call.known_at)
        person = self._named_person(call)
        return person.name if person else self._visitor(call, silence).name

    def widen(self, member: str, pitch: float) -> None:
        """Another note of the member's chord."""
        for visitor in self._visitors:
            if visitor.name == member:
                visitor.learn(pitch)

    def forget(self, now: float) -> None:
        if now >= self.forgets_at:
            self._keep([visitor for visitor in self._visitors if now < visitor.heard_at + FORGET_SECONDS])

    def memory(self) -> dict[str, Any]:
        return _Remembered.model_construct(arrivals=self._arrivals, visitors=self._visitors).model_dump(mode="json")

    def recall(self, memory: dict[str, Any]) -> None:
        """Raises ValueError, and changes nothing, if the memory is damaged."""
        remembered = _Remembered.model_validate(memory)
        for visitor in remembered.visitors:
            visitor.heard_at, visitor.calls = 0.0, max(visitor.calls, 0)
        self._arrivals = remembered.arrivals
        self._keep(remembered.visitors)

    def _keep(self, visitors: list[_Visitor]) -> None:
        """The visitors are in the order in which they were last heard."""
        self._visitors = visitors[-MAX_DISCOVERED:]
        self.forgets_at = self._visitors[0].heard_at + FORGET_SECONDS if visitors else inf

    def _named_person(self, call: Heard) -> Person | None:
        here = [person for person in self._named if _plays_on(person, call.source)]
        if call.pitch is not None:
            fits = [p for p in here if not p.pitches or p.pitches[0] - 0.5 <= call.pitch <= p.pitches[1] + 0.5]
        elif call.source in self._last:
            return self._last[call.source]
        else:
            fits = [person for person in here if not person.pitches]
        self._last.pop(call.source, None)
        if not fits:
            return None
        person = self._last[call.source] = max(fits, key=_conditions)
        if len(self._last) > MAX_DISCOVERED + len(self._named):
            del self._last[next(iter(self._last))]
        return person

    def _visitor(self, call: Heard, silence: float) -> _Visitor:
        here = [visitor for visitor in reversed(self._visitors) if visitor.source == call.source]
        visitor = _likeliest(here, call, silence) or self._arrive(call.source)
        gone = [visitor]
        if call.pitch is not None:
            visitor.learn(call.pitch)
            if twin := next((other for other in here if other is not visitor and visitor.overlaps(other)), None):
                gone.append(twin)
                visitor = _merged(visitor, twin)
        visitor.heard_at = call.known_at
        self._keep([*(other for other in self._visitors if other not in gone), visitor])
        return visitor

    def _arrive(self, source: Source) -> _Visitor:
        self._arrivals += 1
        name = f"human-{self._arrivals}"
        return self._arrive(source) if name in self.members else _Visitor(name, source)


def _likeliest(here: list[_Visitor], call: Heard, silence: float) -> _Visitor | None:
    """`here` begins with the visitor last heard."""
    if not here:
        return None
    pitch = call.pitch
    if pitch is None or (call.source.kind == "midi" and silence < SAME_HANDS_SECONDS):
        return here[0]
    nearest = min(here, key=lambda visitor: visitor.distance(pitch))
    return nearest if nearest.distance(pitch) <= 1 else None


def _merged(one: _Visitor, other: _Visitor) -> _Visitor:
    """The better known keeps the name."""
    kept = max(other, one, key=lambda visitor: visitor.calls)
    kept.low, kept.high = min(one.low, other.low), max(one.high, other.high)
    return kept


def _plays_on(person: Person, source: Source) -> bool:
    if source.kind == "audio":
        return person.midi_port is None and person.midi_channel is None and person.input in (None, source.channel)
    port = (person.midi_port or "").casefold()
    return person.input is None and person.midi_channel in (None, source.channel) and port in source.port.casefold()


def _conditions(person: Person) -> int:
    return sum(given is not None for given in (person.pitches, person.input, person.midi_port, person.midi_channel))
