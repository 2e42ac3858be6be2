"""The process that holds the MIDI inputs."""

import gc
import time
from collections import defaultdict

from ttaudio.devices.controllers import Controllers, Lesson
from ttaudio.devices.midi_clock import CONTINUE, START, STOP, SYSTEM, ClockChoice, ClockFollower
from ttaudio.devices.midi_inputs import Inputs
from ttaudio.devices.midi_out import CHANGE
from ttaudio.devices.names import matching
from ttaudio.live.channel import Parent, run_child
from ttaudio.live.scanning import Scanner
from ttaudio.live.system import hurry
from ttaudio.settings.venue import Venue

POLL = 0.0005
RELEASES = (64, 123)  # the sustain pedal, and all notes off


class Switchboard:
    def __init__(self, parent: Parent, venue: Venue) -> None:
        self._parent, self._wire, self._settings = parent, parent.wire, venue.midi
        self._inputs = Inputs()
        self._scanner = Scanner(parent, self._inputs, venue.midi.input or "")
        self._controllers = Controllers(venue.midi.controllers)
        self._clocks: defaultdict[str, ClockFollower] = defaultdict(ClockFollower)
        self._choice = ClockChoice()
        self._learning: Lesson | None = None

    def run(self) -> None:
        while True:
            if self._scanner.due:
                before = set(self._inputs.connected)
                self._scanner.scan()
                for gone in before - set(self._inputs.connected):
                    self._release(gone)
                    self._clocks.pop(gone, None)
                self._parent.send("clocks", [] if self._choice.leader else self._choice.ticking(time.perf_counter()))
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
        if self._settings.clock_port and not matching(self._settings.clock_port, [port]):
            return
        position = self._clocks[port].hear(now, data)
        if not self._choice.follows(now, port, data[0]):
            return
        if position:
            self._wire.send("engine", "sync", *position)
        if data[0] in (START, CONTINUE, STOP):
            self._parent.send("control", "pause", float(data[0] == STOP))


def work(parent: Parent, venue: Venue) -> None:
    gc.freeze()  # a collection must not keep JACK's callback waiting
    hurry()
    Switchboard(parent, venue).run()


if __name__ == "__main__":
    run_child(work)
