"""Everything that people do, from the microphone and from MIDI, with a name on it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from ttaudio.events import Call, Event, Note, Record, Release
from ttaudio.hearing.heard import Heard, Message, Source
from ttaudio.hearing.midi import MAX_PLAYERS, MidiListener
from ttaudio.hearing.named import NamedPeople
from ttaudio.hearing.visitors import Visitors
from ttaudio.settings.preset import People


class Ears:
    """`sensitivity` (dB) and `muted` act on the microphone only, from the next block."""

    def __init__(self, rate: int, people: People, *, channels: int = 0, speakers: int = 0) -> None:
        self.sensitivity = 0.0
        self.muted = False
        self._named_people = NamedPeople(people.members)
        self._visitors = Visitors(set(self._named_people.names))
        self._midi = MidiListener(people.patience, {p.midi_channel for p in people.members if p.midi_channel})
        self._listener = None
        if channels:
            from ttaudio.hearing.listener import Listener  # a piece without a microphone starts faster

            separate = {person.input for person in people.members if person.input and person.input <= channels}
            self._listener = Listener(rate, channels, speakers=speakers, patience=people.patience, separate=separate)
        self._sounding: dict[Source, str] = {}  # the member, or "" before an onset has become a call
        self._released: dict[Source, float] = {}
        self._now = 0.0
        self._calls: dict[Source, Heard] = {}

    @property
    def level(self) -> float | None:
        """The microphone's level in dBFS."""
        return self._listener.level if self._listener else None

    @property
    def pitch(self) -> float | None:
        return self._listener.pitch if self._listener and not self.muted else None

    @property
    def members(self) -> Collection[str]:
        return [*self._named_people.names, *self._visitors.names]

    def hear(
        self,
        until: float,
        microphone: np.ndarray | None = None,
        speakers: np.ndarray | None = None,
        messages: Sequence[Message] = (),
    ) -> list[Heard]:
        """All that is known by `until`, the end of the block, in the order in which it became known."""
        heard = self._midi.hear(until, messages)
        if self._listener and microphone is not None:
            self._listener.sensitivity = self.sensitivity
            sounds = self._listener.hear(microphone, speakers)  # while muted too, so that it keeps up with the room
            if self.muted:
                sounds = [Heard("release", self._now, self._now, s) for s in self._sounding if s.kind == "audio"]
            heard += sounds
        if heard:
            heard.sort(key=lambda each: (each.known_at, each.source.kind))
            heard = [named for each in heard for one in self._named(each) for named in self._noted(one)]
        self._visitors.forget(until)
        self._now = until
        return heard

    def sent(self, message: Message) -> None:
        """One of our own notes, whose echo is not a person."""
        self._midi.sent(message)

    def memory(self) -> dict[str, Any]:
        return self._visitors.memory()

    def recall(self, memory: dict[str, Any]) -> None:
        """Raises ValueError, and changes nothing, if the memory is damaged."""
        self._visitors.recall(memory)

    def _noted(self, heard: Heard) -> Iterator[Heard]:
        call = self._calls.get(heard.source)
        if heard.kind == "onset" and call and heard.key and heard.pitch:
            self._calls[heard.source] = replace(call, pitches=tuple(sorted({*call.pitches, heard.pitch})))
        elif heard.kind != "onset" and call:
            del self._calls[heard.source]
            top, duration = max(call.pitches, default=None), max(0.01, heard.time - call.time)
            yield replace(call, kind="note", known_at=heard.known_at, pitch=top, duration=duration)
        if heard.kind == "call":
            self._calls[heard.source] = replace(heard, pitches=() if heard.pitch is None else (heard.pitch,))
        yield heard

    def _named(self, heard: Heard) -> Iterator[Heard]:
        source = heard.source
        if heard.kind == "onset":
            member = self._sounding.setdefault(source, "")
            if heard.key is not None and heard.pitch is not None:
                self._visitors.widen(member, heard.pitch)
            yield heard
        elif heard.kind == "call":
            before = self._sounding.get(source)
            silence = 0.0 if before else heard.time - self._released.get(source, -inf)
            member = self._sounding[source] = self._named_people.name(heard) or self._visitors.name(heard, silence)
            if before and before != member:
                yield Heard("release", heard.time, heard.known_at, source, member=before)
            yield replace(heard, member=member)
        elif source in self._sounding:
            self._released.pop(source, None)
            self._released[source] = heard.time
            if len(self._released) > MAX_PLAYERS:
                del self._released[next(iter(self._released))]
            yield replace(heard, member=self._sounding.pop(source))


def event_of(heard: Heard) -> Event | None:
    """The `call`, `release` or `note` event. The rest is not logged, nor is the release of what never became a call."""
    time, known_at, member = heard.time, heard.known_at, heard.member
    if heard.kind == "call":
        return Call(time, known_at, member, True, heard.pitch, heard.strength, heard.key)
    if heard.kind == "note":
        chord = heard.pitches if len(heard.pitches) > 1 else None
        return Note(time, known_at, member, heard.pitch, heard.duration, heard.strength, chord)
    return Release(time, known_at, member) if heard.kind == "release" and member else None


def heard_event(heard: Heard) -> Record | None:
    event = event_of(heard)
    return event.record() if event else None
