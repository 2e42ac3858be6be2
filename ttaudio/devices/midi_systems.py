"""JACK's MIDI ports and the operating system's own, as one list."""

from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from ttaudio.devices.jack_midi import JackPorts
from ttaudio.devices.midi_ports import NoMidiSystem, Ports
from ttaudio.devices.names import lasting_name, matching
from ttaudio.devices.routes import Direction

BRIDGES = "Midi-Bridge:", "a2j:"  # PipeWire's and a2jmidid's copies, in JACK, of ALSA's ports
Jack = TypeVar("Jack", bound=JackPorts)


class Systems(Generic[Jack]):
    direction: Direction

    def __init__(self, jack: Callable[[], Jack], native: Callable[[], Ports]) -> None:
        self._jack: Jack | None = None
        self._ports: Ports | None = None
        with suppress(NoMidiSystem):
            self._jack = jack()
        try:
            self._ports = native()
        except NoMidiSystem:
            if not self._jack:
                raise

    @property
    def connected(self) -> list[str]:
        return [lasting_name(name) for system in self._systems for name in system.connected]

    @property
    def has_own_port(self) -> bool:
        return any(system.has_own_port for system in self._systems)

    def available(self) -> list[str]:
        return [name for system in self._systems for name in system.available()]

    def connect(self, wanted: str) -> bool:
        """Every input that fits, and "" fits all; but only the first output. True if a port has just been opened."""
        offered = [(system, system.available()) for system in self._systems]
        names = [name for _, names in offered for name in names]
        direct = [name for name in names if not (self._ports and name.startswith(BRIDGES))]  # or all is heard twice
        if wanted:
            chosen = [direct[i] for i in matching(wanted, direct)] or [names[i] for i in matching(wanted, names)]
        else:
            chosen = direct if self.direction == "input" else []
        chosen = chosen if self.direction == "input" else chosen[:1]
        opened = [system.connect([name for name in names if name in chosen]) for system, names in offered]
        return any(opened)

    def close(self) -> None:
        if self._jack:
            self._jack.close()

    @property
    def _systems(self) -> list[Ports | Jack]:
        return [system for system in (self._ports, self._jack) if system]
