"""Keeps a MIDI process's ports connected, and the supervisor told."""

import time

from ttaudio.devices.midi_ports import NO_OWN_PORT
from ttaudio.devices.midi_systems import Systems
from ttaudio.live.channel import Parent

INTERVAL = 0.5


class Scanner:
    def __init__(self, parent: Parent, ports: Systems, wanted: str) -> None:
        self._parent, self._ports, self._wanted = parent, ports, wanted
        self.next_time = 0.0

    @property
    def due(self) -> bool:
        return time.perf_counter() >= self.next_time

    def scan(self) -> bool:
        """True if a port was opened."""
        ports, missing = self._ports, None
        opened = ports.connect(self._wanted)
        if self._wanted and not ports.connected:
            others = f", or choose from: {', '.join(names)}" if (names := ports.available()) else ""
            missing = f"No MIDI {ports.direction} is called {self._wanted!r}. Connect it{others}."
        elif not self._wanted and ports.direction == "output" and not ports.has_own_port:
            missing = NO_OWN_PORT
        self._parent.send("ports" if self.next_time else "started", ports.connected, missing)
        self.next_time = time.perf_counter() + INTERVAL
        return opened
