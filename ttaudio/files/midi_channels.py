"""A channel for each note of a MIDI file, such that no bend retunes another note."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

from ttaudio.devices.midi_out import STRAIGHT

RINGS = 1.0  # seconds that a synthesizer is taken to ring after a note's end, during which a bend would be heard
APART = 0.005  # seconds, over a tick at any tempo: players take one tick's messages from different tracks in any order


@dataclass(slots=True)
class Channel:
    port: int
    number: int  # from 0
    bend: int = STRAIGHT
    silent_from: float = -inf
    held: dict[int, tuple[float, int]] = field(default_factory=dict)  # by key: until when, and by which owner

    def shares(self, start: float, key: int, bend: int, owner: int) -> bool:
        until, holder = self.held.get(key, (-inf, owner))
        return bend == self.bend and (until <= start or holder == owner)


class Channels:
    """An owner keeps to one channel while it can. When every channel is bent some other way, a port is added."""

    def __init__(self, numbers: Sequence[int]) -> None:
        self._numbers = [number - 1 for number in dict.fromkeys(numbers)]
        self._all: list[Channel] = []
        self._add_port()

    def take(self, start: float, end: float, key: int, bend: int, owner: int) -> Channel:
        """Notes come in order of their starts."""
        end += APART
        channel = self._all[owner % len(self._numbers)]
        if not (channel.shares(start, key, bend, owner) or channel.silent_from + RINGS <= start):
            channel = self._another(start, key, bend, owner)
        channel.bend, channel.silent_from, channel.held[key] = bend, max(channel.silent_from, end), (end, owner)
        return channel

    def _another(self, start: float, key: int, bend: int, owner: int) -> Channel:
        if shared := next((each for each in self._all if each.shares(start, key, bend, owner)), None):
            return shared
        silent = [each for each in self._all if each.silent_from <= start] or self._add_port()
        return min(silent, key=lambda each: (each.port, each.silent_from))

    def _add_port(self) -> list[Channel]:
        added = [Channel(len(self._all) // len(self._numbers), number) for number in self._numbers]
        self._all += added
        return added
