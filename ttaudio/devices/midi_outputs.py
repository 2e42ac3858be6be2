"""MIDI out on every MIDI system that is running, each message at its time by `time.perf_counter`."""

import math
from collections import deque

from ttaudio.devices.jack_midi import JackOutput
from ttaudio.devices.midi_ports import Ports
from ttaudio.devices.midi_systems import Systems
from ttaudio.devices.routes import Direction

WAKING = 0.002  # seconds by which the sender may wake late


class Outputs(Systems[JackOutput]):
    """Messages are given `lead` ahead of their time. JACK takes them at once; for the others they wait here."""

    direction: Direction = "output"

    def __init__(self) -> None:
        super().__init__(JackOutput, lambda: Ports("output"))
        self._waiting: deque[tuple[float, bytes]] = deque()

    @property
    def lead(self) -> float:
        return self._jack.period + WAKING if self._jack else 0

    @property
    def next_time(self) -> float:
        return self._waiting[0][0] if self._waiting else math.inf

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
