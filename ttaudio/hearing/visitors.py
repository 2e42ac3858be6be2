"""People whom nobody named, told apart by their input and their register."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ttaudio.hearing.heard import Heard, Source

MAX_VISITORS = 32  # after that, the one unheard for longest is forgotten
UNNAMED = re.compile(r"human-\d+")
SOCKET = re.compile(r" \d+:\d+$")  # ALSA ends a port's name with numbers that change when it is plugged in again
RECENT_CALLS = 24  # a register's centre is the mean of about this many
# Semitones.
REACH = 13.0  # from a voice's centre, or beyond the keys that a keyboard player has used
STEP = 5.0  # a melody that moves by less stays with its singer, however far it wanders
MERGE_VOICES = 12.0  # between centres
MERGE_KEYS = 7.0  # between the nearest keys of two players
# Silences, in seconds.
SAME_HANDS = 0.5  # a shorter one does not end a keyboard player's turn
NEW_TURN = 2.0  # after a longer one, a single far pitch is believed
CONFIRM_CALLS = 3  # otherwise it may be a mishearing, until another like it comes within this many calls


class _Visitor(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    name: str = Field(min_length=1, max_length=60)
    source: Source
    calls: int = Field(0, ge=0)  # those with a pitch
    centre: float = 0
    low: float = 0
    high: float = 0
    last: float = 0
    met: bool = Field(False, exclude=True)  # since the program started
    doubts: list[float | None] = Field([], exclude=True)  # for each of the latest calls, its pitch if out of reach

    def distance(self, pitch: float) -> float:
        if not self.calls:
            return REACH
        if self.source.kind == "midi":
            return max(self.low - pitch, pitch - self.high, 0)
        return abs(pitch - self.centre)

    def may_return_on(self, source: Source) -> bool:
        """Two like keyboards differ only by their sockets, so this holds only of somebody from an earlier run."""
        same_device = SOCKET.sub("", self.source.port) == SOCKET.sub("", source.port)
        return not self.met and same_device and self.source._replace(port=source.port) == source

    def learn(self, pitch: float) -> None:
        self.low, self.high = (min(self.low, pitch), max(self.high, pitch)) if self.calls else (pitch, pitch)
        self.calls += 1
        self.centre += (pitch - self.centre) / min(self.calls, RECENT_CALLS)
        self.last = pitch

    def overlaps(self, other: "_Visitor") -> bool:
        if not other.calls:
            return False
        if self.source.kind == "midi":
            return max(self.low - other.high, other.low - self.high) <= MERGE_KEYS
        return abs(self.centre - other.centre) < MERGE_VOICES


class _Memory(BaseModel):
    arrivals: int = Field(0, ge=0)
    named: list[str] = []
    visitors: list[_Visitor] = Field([], max_length=MAX_VISITORS)  # in the order in which they were last heard


class Visitors:
    def __init__(self, named: Iterable[str]) -> None:
        """No visitor gets a name from the `named`, who are kept for good, nor one that anybody had before."""
        self.named = list(named)
        self._visitors: list[_Visitor] = []
        self._arrivals = 0

    @property
    def names(self) -> list[str]:
        return [visitor.name for visitor in self._visitors]

    def name(self, call: Heard, silence: float) -> str:
        """`silence` is how long the call's source had been silent: 0 in legato."""
        here = [visitor for visitor in reversed(self._visitors) if visitor.source == call.source]
        here = here or [visitor for visitor in reversed(self._visitors) if visitor.may_return_on(call.source)]
        for visitor in here:
            visitor.source, visitor.met = call.source, True
        visitor = here[0] if here else self._arrive(call.source)
        visitor.doubts = [*visitor.doubts[-CONFIRM_CALLS:], None]
        if call.pitch is not None:
            visitor = self._by_pitch(here or [visitor], call.pitch, silence, chordal=call.chordal)
        self._visitors = [*(other for other in self._visitors if other is not visitor), visitor][-MAX_VISITORS:]
        return visitor.name

    def widen(self, member: str, pitch: float) -> None:
        """Another note of the member's chord."""
        for visitor in self._visitors:
            if visitor.name == member:
                visitor.learn(pitch)

    def memory(self) -> dict[str, Any]:
        return _Memory(arrivals=self._arrivals, named=self.named, visitors=self._visitors).model_dump(mode="json")

    def recall(self, memory: dict[str, Any], known: Iterable[str] = ()) -> None:
        """A memory of version 1 does not list its named people, so they are found among the `known`."""
        remembered = _Memory.model_validate(memory)
        others = (name for name in known if not UNNAMED.fullmatch(name))
        self.named = list(dict.fromkeys([*self.named, *remembered.named, *others]))
        self._arrivals = remembered.arrivals
        self._visitors = remembered.visitors

    def _by_pitch(self, here: list[_Visitor], pitch: float, silence: float, *, chordal: bool) -> _Visitor:
        """`here` begins with the visitor last heard."""
        current, nearest = here[0], min(here, key=lambda visitor: visitor.distance(pitch))
        on_keys = current.source.kind == "midi"
        goes_on = silence < SAME_HANDS if on_keys or chordal else abs(pitch - current.last) <= STEP
        if goes_on:
            visitor = current
        elif nearest.distance(pitch) <= REACH:
            visitor = nearest
        elif on_keys or silence > NEW_TURN or any(doubt and abs(doubt - pitch) <= REACH for doubt in current.doubts):
            visitor, current.doubts = self._arrive(current.source), []
        else:
            current.doubts[-1] = pitch
            return current
        visitor.learn(pitch)
        twin = next((other for other in here if other is not visitor and visitor.overlaps(other)), None)
        return self._merged(visitor, twin) if twin else visitor

    def _merged(self, one: _Visitor, other: _Visitor) -> _Visitor:
        """The better known keeps the name."""
        lost, kept = sorted((one, other), key=lambda visitor: visitor.calls)
        kept.low, kept.high, kept.last = min(one.low, other.low), max(one.high, other.high), one.last
        self._visitors = [visitor for visitor in self._visitors if visitor is not lost]
        return kept

    def _arrive(self, source: Source) -> _Visitor:
        self._arrivals += 1
        name = f"human-{self._arrivals}"
        return (
            self._arrive(source)
            if name in self.named or name in self.names
            else _Visitor(name=name, source=source, met=True)
        )
