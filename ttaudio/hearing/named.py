"""Members whom the preset names by register, input channel, MIDI port or MIDI channel."""

from collections.abc import Sequence

from ttaudio.hearing.heard import Heard, Source
from ttaudio.hearing.midi import MAX_PLAYERS
from ttaudio.settings.preset import Person

LEEWAY = 0.5  # semitones: a register's edge note may be sung a little off


class NamedPeople:
    def __init__(self, people: Sequence[Person]) -> None:
        self.names = list(dict.fromkeys(person.name for person in people))
        self._people = sorted(people, key=_conditions, reverse=True)
        self._last: dict[Source, str] = {}

    def name(self, call: Heard) -> str | None:
        """Of those whom the call fits, the one described most closely. An unpitched call is the last caller's."""
        name = self._last.pop(call.source, None)
        if call.pitch is not None or name is None:
            fitting = (p.name for p in self._people if _plays_on(p, call.source) and _reaches(p, call.pitch))
            name = next(fitting, None)
        if name:
            self._last[call.source] = name
            if len(self._last) > MAX_PLAYERS:
                del self._last[next(iter(self._last))]
        return name


def _reaches(person: Person, pitch: float | None) -> bool:
    if person.pitches is None:
        return True
    return pitch is not None and person.pitches[0] - LEEWAY <= pitch <= person.pitches[1] + LEEWAY


def _plays_on(person: Person, source: Source) -> bool:
    if source.kind == "audio" and not source.port:  # a browser's microphone is named as its keys are
        return person.midi_port is None and person.midi_channel is None and person.input in (None, source.channel)
    port = (person.midi_port or "").casefold()
    return person.input is None and person.midi_channel in (None, source.channel) and port in source.port.casefold()


def _conditions(person: Person) -> int:
    return sum(given is not None for given in (person.pitches, person.input, person.midi_port, person.midi_channel))
