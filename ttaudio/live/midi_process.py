"""The process that holds the MIDI inputs."""

import time

from ttaudio.devices.controllers import Controllers
from ttaudio.devices.midi_clock import CONTINUE, START, STOP, SYSTEM, ClockFollower
from ttaudio.devices.midi_out import CHANGE
from ttaudio.devices.midi_ports import Ports
from ttaudio.live.channel import Parent, run_child
from ttaudio.live.scanning import Scanner
from ttaudio.live.system import hurry
from ttaudio.settings.venue import Venue

POLL = 0.0005
RELEASES = (64, 123)  # the sustain pedal, and all notes off


class Switchboard:
    def __init__(self, parent: Parent, venue: Venue) -> None:
        self._parent, self._wire, self._settings = parent, parent.wire, venue.midi
        self._inputs = Ports("input")
        self._scanner = Scanner(parent, self._inputs, venue.midi.input or "")
        self._controllers = Controllers(venue.midi.controllers)
        self._clock = ClockFollower()
        self._learning: tuple[str, float | None] | None = None

    def run(self) -> None:
        while True:
            if self._scanner.due:
                before = set(self._inputs.connected)
                self._scanner.scan()
                for gone in before - set(self._inputs.connected):
                    self._release(gone)
            for _, lesson in self._parent.receive(POLL):
                self._learning = lesson
            for port, data in self._inputs.receive():
                self._hear(time.perf_counter(), port, data)

    def _release(self, port: str) -> None:
        """A keyboard unplugged in mid-note would otherwise hold the agents back."""
        for channel in range(16):
            for number in RELEASES:
                self._wire.send("engine", "note", time.perf_counter(), bytes([CHANGE | channel, number, 0]), port)

    def _hear(self, now: float, port: str, data: bytes) -> None:
        if data[0] >= SYSTEM:
            if self._settings.clock_in:
                self._hear_clock(now, port, data)
        elif self._learning and self._controllers.learn(data, *self._learning):
            self._learning = None
            self._parent.send("learned", tuple(self._controllers.mapped.values()))
        elif not self._controllers.owns(data):
            self._wire.send("engine", "note", now, data, port)
        elif asked := self._controllers.move(data):
            self._parent.send("control", *asked)

    def _hear_clock(self, now: float, port: str, data: bytes) -> None:
        if position := self._clock.hear(now, port, data):
            self._wire.send("engine", "sync", *position)
        if data[0] in (START, CONTINUE, STOP):
            self._parent.send("control", "pause", float(data[0] == STOP))


def work(parent: Parent, venue: Venue) -> None:
    hurry()
    Switchboard(parent, venue).run()


if __name__ == "__main__":
    run_child(work)
