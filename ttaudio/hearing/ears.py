"""Everything that people do, from the microphone and from MIDI, with a name on it."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

import numpy as np

from ttaudio.events import Call, Event, Note, Release
from ttaudio.hearing.heard import Heard, Message, Source
from ttaudio.hearing.midi import MAX_PLAYERS, MidiListener
from ttaudio.hearing.named import NamedPeople
from ttaudio.hearing.relay import relayed
from ttaudio.hearing.visitors import Visitors
from ttaudio.settings.preset import People

RECENT_CALLS = 8  # more than can come between a note's start and its being known
MAX_SOURCES = 4 * MAX_PLAYERS


@dataclass(slots=True)
class _Input:
    sounding: str | None = None  # the member, or "" before an onset has become a call
    released: float = -inf
    calls: deque[Heard] = field(default_factory=lambda: deque(maxlen=RECENT_CALLS))

    def caller(self, time: float) -> str:
        """Who had last called by then, or else who called first."""
        earlier = (call.member for call in reversed(self.calls) if call.time <= time)
        return next(earlier, self.calls[0].member if self.calls else "")


class Ears:
    """`sensitivity` (dB) and `muted` act on microphones only, from the next block."""

    def __init__(self, rate: int, people: People, *, channels: int = 0, speakers: int = 0) -> None:
        self.sensitivity = 0.0
        self.muted = False
        self._named_people = NamedPeople(people.members)
        self._visitors = Visitors(self._named_people.names)
        self._midi = MidiListener(people.patience, {p.midi_channel for p in people.members if p.midi_channel})
        self._listener = None
        if channels:
            from ttaudio.hearing.listener import Listener  # a piece without a microphone starts faster

            separate = {person.input for person in people.members if person.input and person.input <= channels}
            self._listener = Listener(rate, channels, speakers=speakers, patience=people.patience, separate=separate)
        self._inputs: dict[Source, _Input] = {}  # the last heard comes last
        self._relayed: list[Heard] = []
        self._now = 0.0

    @property
    def level(self) -> float | None:
        """The microphone's level in dBFS."""
        return self._listener.level if self._listener else None

    @property
    def pitch(self) -> float | None:
        return self._listener.pitch if self._listener and not self.muted else None

    @property
    def members(self) -> Collection[str]:
        """Those whom a memory keeps: everybody whom a preset has ever named, and the latest visitors."""
        return [*self._visitors.named, *self._visitors.names]

    @property
    def players(self) -> dict[str, str]:
        """The port on which each member was last heard, for those who play on one."""
        return {
            each.calls[-1].member: source.port for source, each in self._inputs.items() if source.port and each.calls
        }

    def hear(
        self,
        until: float,
        microphone: np.ndarray | None = None,
        speakers: np.ndarray | None = None,
        messages: Sequence[Message] = (),
    ) -> list[Heard]:
        """All that is known by `until`, the end of the block, in the order in which it became known."""
        sounds, self._relayed = self._relayed, []
        if self._listener and microphone is not None:
            self._listener.sensitivity = self.sensitivity
            sounds += self._listener.hear(microphone, speakers)  # while muted too, so that it keeps up with the room
        if self.muted:
            sounding = (source for source, each in self._inputs.items() if each.sounding is not None)
            sounds = [Heard("release", self._now, self._now, source) for source in sounding if source.kind == "audio"]
        heard = self._midi.hear(until, messages) + sounds
        self._now = until
        return self._in_order(heard)

    def finish(self) -> list[Heard]:
        """The input has ended: the notes and releases that were still to come."""
        sounds = self._listener.finish() if self._listener and not self.muted else []
        return self._in_order(self._midi.finish(self._now) + sounds)

    def relay(self, port: str, fields: dict[str, Any]) -> None:
        """What a browser's microphone has heard, for the next block."""
        self._relayed.append(relayed(port, fields, self._now))

    def sent(self, message: Message) -> None:
        """One of our own notes, whose echo is not a person."""
        self._midi.sent(message)

    def memory(self) -> dict[str, Any]:
        return self._visitors.memory()

    def recall(self, memory: dict[str, Any], known: Iterable[str] = ()) -> None:
        """`known` are all of whom anything else is remembered. Raises ValueError, and changes nothing, on damage."""
        self._visitors.recall(memory, known)

    def _in_order(self, heard: list[Heard]) -> list[Heard]:
        heard.sort(key=lambda each: (each.known_at, each.source.kind))
        return [named for each in heard for named in self._named(each)]

    def _named(self, heard: Heard) -> Iterator[Heard]:
        at = self._inputs[heard.source] = self._inputs.pop(heard.source, _Input())
        if len(self._inputs) > MAX_SOURCES:
            del self._inputs[min(self._inputs, key=lambda source: self._inputs[source].sounding is not None)]
        if heard.kind == "onset":
            at.sounding = at.sounding or ""
            if heard.key is not None and heard.pitch is not None:
                self._visitors.widen(at.sounding, heard.pitch)
            yield replace(heard, member=at.sounding)
        elif heard.kind == "call":
            before, silence = at.sounding, 0.0 if at.sounding else heard.time - at.released
            at.sounding = self._named_people.name(heard) or self._visitors.name(heard, silence)
            if before and before != at.sounding:
                yield Heard("release", heard.time, heard.known_at, heard.source, member=before)
            at.calls.append(replace(heard, member=at.sounding))
            yield at.calls[-1]
        elif heard.kind == "release":
            if at.sounding is not None:
                yield replace(heard, member=at.sounding)
                at.sounding, at.released = None, heard.time
        elif member := at.caller(heard.time + heard.duration / 2):
            yield replace(heard, member=member)


def event_of(heard: Heard) -> Event | None:
    """The `call`, `release` or `note` event. The rest is not logged, nor is the release of what never became a call."""
    time, known_at, member = heard.time, heard.known_at, heard.member
    if heard.kind == "call":
        return Call(time, known_at, member, True, heard.pitch, heard.strength, heard.key)
    if heard.kind == "note":
        chord = heard.pitches if len(heard.pitches) > 1 else None
        return Note(time, known_at, member, heard.pitch, heard.duration, heard.strength, chord)
    return Release(time, known_at, member) if heard.kind == "release" and member else None
