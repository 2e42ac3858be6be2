"""MIDI as devices really send it, turned into calls and releases."""

from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from math import inf

from ttaudio.hearing.heard import Heard, Message, Source

NOTE_OFF, NOTE_ON, CONTROL_CHANGE, SYSTEM_RESET = 0x80, 0x90, 0xB0, 0xFF
ENDS_ALL_NOTES = frozenset({120, 123, 124, 125, 126, 127})  # the mode messages end them too
CHANNELS = range(1, 17)
DRUM_CHANNEL = 10
CHORD_SECONDS = 0.04
CHORD_NOTES = 10
STROKE_SECONDS = 0.1  # how long a pad sounds
ECHO_SECONDS = 0.3
MAX_ECHOES = 256
MAX_PLAYERS = 64


def note_on(data: bytes) -> tuple[int, int, int] | None:
    """The channel, key and velocity of a message that starts a note."""
    if len(data) == 3 and data[0] & 0xF0 == NOTE_ON and data[1] < 128 and 0 < data[2] < 128:
        return (data[0] & 0x0F) + 1, data[1], data[2]
    return None


@dataclass(slots=True)
class _Player:
    """The keys of one source."""

    source: Source
    held: dict[tuple[int, int], float] = field(default_factory=dict)  # (channel, key): when it ends at the latest
    lifts: set[int] = field(default_factory=set)  # channels that have sent a note-off
    pads: set[int] = field(default_factory=set)  # channels that have struck a key twice without ever sending one
    chord_time: float = -inf
    chord_notes: int = 0

    def ends(self) -> float:
        return max(self.held.values())

    def release_due(self) -> float:
        """A release waits until the chord is complete, so a flood makes at most one call for each chord's length."""
        return max(self.ends(), self.chord_time + CHORD_SECONDS) if self.held else inf

    def lift(self, notes: Iterable[tuple[int, int]], time: float) -> None:
        for note in notes:
            if note in self.held:
                self.held[note] = min(self.held[note], time)


class MidiListener:
    """Each port is one source, but for its channels in `separate`, which are a source each.

    A chord's first note is the call, known at once. Its other notes follow as onsets that have a `key`.
    """

    def __init__(self, patience: float, separate: Collection[int] = ()) -> None:
        self._patience = patience
        shared = next((channel for channel in CHANNELS if channel not in separate), 1)
        self._heard_as = {channel: channel if channel in separate else shared for channel in CHANNELS}
        self._players: dict[Source, _Player] = {}
        self._echoes: deque[tuple[float, int, int]] = deque(maxlen=MAX_ECHOES)
        self._next_release = inf

    def sent(self, message: Message) -> None:
        if note := note_on(message.data):
            self._echoes.append((message.time, note[1], note[2]))

    def hear(self, until: float, messages: Iterable[Message] = ()) -> list[Heard]:
        heard: list[Heard] = []
        for message in messages:
            heard += self._releases(message.time)
            if note := note_on(message.data):
                heard += self._strike(message, *note)
            else:
                self._lift(message)
        return heard + self._releases(until)

    def _strike(self, message: Message, channel: int, key: int, velocity: int) -> list[Heard]:
        time = message.time
        player = None if self._is_echo(time, key, velocity) else self._player(message.port, channel)
        if player is None:
            return []
        if (channel, key) in player.held and channel not in player.lifts:
            player.pads.add(channel)
            player.lift([note for note in player.held if note[0] == channel], time)
        is_stroke = channel == DRUM_CHANNEL or channel in player.pads
        player.held[channel, key] = time + (STROKE_SECONDS if is_stroke else self._patience)
        begins = time >= player.chord_time + CHORD_SECONDS
        if begins:
            player.chord_time, player.chord_notes = time, 0
            player.held = {note: end for note, end in player.held.items() if end > time}
        player.chord_notes += 1
        self._next_release = min(self._next_release, player.chord_time + CHORD_SECONDS)
        if player.chord_notes > CHORD_NOTES:
            return []
        pitch = None if channel == DRUM_CHANNEL else float(key)
        return [Heard("call" if begins else "onset", time, time, player.source, pitch, velocity / 127, key=key)]

    def _lift(self, message: Message) -> None:
        time, data, port = message
        if data == bytes([SYSTEM_RESET]):
            for each in self._players.values():
                if each.source.port == port:
                    each.lift(each.held, time)
        elif len(data) == 3:
            status, channel = data[0] & 0xF0, (data[0] & 0x0F) + 1
            player = self._players.get(Source("midi", self._heard_as[channel], port))
            if player and status in (NOTE_ON, NOTE_OFF):
                player.lifts.add(channel)
                player.pads.discard(channel)
                player.lift([(channel, data[1])], time)
            elif player and status == CONTROL_CHANGE and data[1] in ENDS_ALL_NOTES:
                player.lift([note for note in player.held if note[0] == channel], time)
            else:
                return
        else:
            return
        self._next_release = min(self._next_release, time)

    def _releases(self, now: float) -> list[Heard]:
        if now < self._next_release:
            return []
        releases, self._next_release = [], inf
        for player in self._players.values():
            due = player.release_due()
            if due <= now:
                releases.append(Heard("release", player.ends(), due, player.source))
                player.held.clear()
            else:
                self._next_release = min(self._next_release, due)
        return sorted(releases, key=lambda release: release.known_at)

    def _is_echo(self, time: float, key: int, velocity: int) -> bool:
        """On any channel, since a synthesizer may answer on its own."""
        while self._echoes and self._echoes[0][0] < time - ECHO_SECONDS:
            self._echoes.popleft()
        for echo in self._echoes:
            if echo[1:] == (key, velocity):
                self._echoes.remove(echo)
                return True
        return False

    def _player(self, port: str, channel: int) -> _Player | None:
        """None while too many others are sounding."""
        source = Source("midi", self._heard_as[channel], port)
        if source not in self._players:
            if len(self._players) >= MAX_PLAYERS:
                silent = [player for player in self._players.values() if not player.held]
                if not silent:
                    return None
                del self._players[min(silent, key=lambda player: player.chord_time).source]
            self._players[source] = _Player(source)
        return self._players[source]
