"""MIDI as devices really send it, turned into calls, notes and releases."""

from collections import deque
from collections.abc import Collection, Iterable
from math import inf

from ttaudio.hearing.hands import Hands
from ttaudio.hearing.heard import Heard, Message, Source
from ttaudio.hearing.keys import CHANNELS, SYSTEM_RESET, Keys, note_on

ECHO_SECONDS = 0.3
MAX_ECHOES = 256
MAX_PLAYERS = 64


class MidiListener:
    """Each port is one source, but for its channels in `separate`, which are a source each."""

    def __init__(self, patience: float, separate: Collection[int] = ()) -> None:
        self._patience = patience
        shared = next((channel for channel in CHANNELS if channel not in separate), 1)
        self._heard_as = {channel: channel if channel in separate else shared for channel in CHANNELS}
        self._keys = Keys()
        self._players: dict[Source, Hands] = {}
        self._due: dict[Source, float] = {}  # of those who are sounding
        self._echoes: deque[tuple[float, int, int]] = deque(maxlen=MAX_ECHOES)

    def sent(self, message: Message) -> None:
        if note := note_on(message.data):
            self._echoes.append((message.time, note[1], note[2]))

    def hear(self, until: float, messages: Iterable[Message] = ()) -> list[Heard]:
        heard: list[Heard] = []
        for message in messages:
            heard += self._wait(message.time)
            if self._is_echo(message):
                continue
            for touch in self._keys.read(message):
                source = Source("midi", self._heard_as[touch.channel], message.port)
                if hands := self._hands(source) if touch.what == "down" else self._players.get(source):
                    heard += hands.touch(touch, message.time)
                    self._plan(source, message.time)
        return heard + self._wait(until)

    def finish(self, now: float) -> list[Heard]:
        """Every key comes up."""
        ports = dict.fromkeys(source.port for source in self._due)
        return self.hear(inf, [Message(now, bytes([SYSTEM_RESET]), port) for port in ports])

    def _wait(self, until: float) -> list[Heard]:
        heard: list[Heard] = []
        while self._due and (now := min(self._due.values())) <= until:
            source = min(self._due, key=self._due.__getitem__)
            heard += self._players[source].wait(now)
            self._plan(source, now)
        return heard

    def _plan(self, source: Source, now: float) -> None:
        self._due[source] = max(now, self._players[source].due())
        if self._due[source] == inf:
            del self._due[source]

    def _is_echo(self, message: Message) -> bool:
        """On any channel, since a synthesizer may answer on its own."""
        while self._echoes and self._echoes[0][0] < message.time - ECHO_SECONDS:
            self._echoes.popleft()
        note = note_on(message.data)
        echo = next((echo for echo in self._echoes if echo[1:] == note[1:]), None) if note else None
        if echo:
            self._echoes.remove(echo)
        return echo is not None

    def _hands(self, source: Source) -> Hands | None:
        """None while too many others are sounding."""
        if source not in self._players:
            if len(self._players) >= MAX_PLAYERS:
                silent = [other for other in self._players if other not in self._due]
                if not silent:
                    return None
                del self._players[min(silent, key=lambda other: self._players[other].called)]
            self._players[source] = Hands(source, self._patience)
        return self._players[source]
