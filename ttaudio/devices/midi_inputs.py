"""MIDI in from every MIDI system that is running."""

from collections.abc import Iterator

from ttaudio.devices.jack_midi import JackInput
from ttaudio.devices.midi_ports import Ports
from ttaudio.devices.midi_systems import Systems
from ttaudio.devices.routes import Direction


class Inputs(Systems[JackInput]):
    direction: Direction = "input"

    def __init__(self) -> None:
        super().__init__(JackInput, lambda: Ports("input"))

    def receive(self) -> Iterator[tuple[str, bytes]]:
        """Each message with the name of its port."""
        for system in self._systems:
            yield from system.receive()
