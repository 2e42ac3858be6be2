"""MIDI out on every MIDI system that is running, each message at its time on the system's monotonic clock."""

import math
from collections import deque
from contextlib import suppress

from ttaudio.devices.cards import Direction, matching
from ttaudio.devices.jack_midi import JackOutput
from ttaudio.devices.midi_ports import NoMidiSystem, Ports

WAKING = 0.002  # seconds by which the sender may wake late


class Outputs:
    """Messages are given `lead` ahead of their time. JACK takes them at once; for the others they wait here."""

    direction: Direction = "output"

    def __init__(self) -> None:
        self._jack: JackOutput | None = None
        self._ports: Ports | None = None
        self._waiting: deque[tuple[float, bytes]] = deque()
        with suppress(NoMidiSystem):
            self._jack = JackOutput()
        try:
            self._ports = Ports("output", jack=False)
        except NoMidiSystem:
            if not self._jack:
                raise

    @property
    def lead(self) -> float:
        return self._jack.period + WAKING if self._jack else 0

    @property
    def next_time(self) -> float:
        return self._waiting[0][0] if self._waiting else math.inf

    @property
    def connected(self) -> list[str]:
        return [name for system in self._systems for name in system.connected]

    def available(self) -> list[str]:
        return [name for system in self._systems for name in system.available()]

    def connect(self, wanted: str) -> bool:
        """Only the first port that fits is used. True if it has just been opened."""
        places = [(system, name) for system in self._systems for name in system.available()]
        found = matching(wanted, [name for _, name in places]) if wanted else []
        chosen = dict(places[index] for index in found[:1])
        opened = [system.connect(chosen.get(system, "")) for system in self._systems]
        return any(opened)

    def send(self, when: float, data: bytes) -> None:
        if self._jack:
            self._jack.send(when, data)
        if self._ports:
            self._waiting.append((when, data))

    def mend(self) -> None:
        """Call it twice a second or so."""
        if self._jack:
            self._jack.mend()

    def flush(self, now: float) -> None:
        while self._ports and self._waiting and self._waiting[0][0] <= now:
            self._ports.send(self._waiting.popleft()[1])

    @property
    def _systems(self) -> list[Ports | JackOutput]:
        return [system for system in (self._ports, self._jack) if system]
