"""The process that holds the MIDI ports. It outlives the engine, and so can end the notes of one that was killed."""

import signal
import time
from collections.abc import Iterable
from typing import Any

from ttaudio.io.controllers import Controllers
from ttaudio.io.midi_clock import CONTINUE, START, STOP, ClockFollower
from ttaudio.io.midi_out import CHANGE, MidiOut
from ttaudio.io.midi_ports import Ports
from ttaudio.live.channel import Orphaned, Parent, Wire, hurry, run_child
from ttaudio.settings.venue import Venue

POLL = 0.0005
RESCAN = 0.5
DRAIN = 0.1  # for the last messages to leave the MIDI system's buffers
SYSTEM = 0xF0
RELEASES = (64, 123)  # the sustain pedal, and all notes off


class Switchboard:
    def __init__(self, parent: Parent, venue: Venue, engine: Wire) -> None:
        self._parent, self._engine, self._settings = parent, engine, venue.midi
        self._inputs = None if venue.midi.input is None else Ports("input")
        self._outputs = None if venue.midi.output is None else Ports("output")
        self._controllers = Controllers(venue.midi.controllers)
        self._clock = ClockFollower()
        self._out = MidiOut(venue.midi, venue.latency)
        self._learning: tuple[str, float | None] | None = None

    def run(self) -> None:
        self._send(self._out.greeting())
        self._engine.clear()
        scan = 0.0
        while True:
            if time.monotonic() >= scan:
                self._scan(first=not scan)
                scan = time.monotonic() + RESCAN
            for order in self._parent.receive(min(max(self._out.next_time - time.monotonic(), 0), POLL)):
                self._obey(*order)
            for order in self._engine.receive():
                self._obey(*order)
            self._send(self._out.due(time.monotonic()))
            for port, data in self._inputs.receive() if self._inputs else ():
                self._hear(time.monotonic(), port, data)

    def silence(self) -> None:
        self._send(self._out.silence())

    def _obey(self, *message: Any) -> None:
        match message:
            case "learn", target:
                self._learning = target
            case "events", origin, events:
                for event in events:
                    self._out.schedule(origin, event)
            case "begin", choirs, paused:
                self._out.begin(choirs, paused)
            case ("finished",):
                self.silence()
            case ("silence",):
                self._engine.clear()
                self.silence()

    def _scan(self, first: bool) -> None:
        connected, missing = [], []
        for ports, wanted in (self._inputs, self._settings.input), (self._outputs, self._settings.output):
            if ports is None or wanted is None:
                continue
            before = set(ports.connected)
            if ports.connect(wanted) and ports is self._outputs:
                self._send(self._out.greeting())
            for gone in before - set(ports.connected) if ports is self._inputs else ():
                self._release(gone)
            connected += ports.connected
            if wanted and not ports.connected:
                others = f", or choose from: {', '.join(names)}" if (names := ports.available()) else ""
                missing.append(f"No MIDI {ports.direction} is called {wanted!r}. Connect it{others}.")
        self._parent.send("started" if first else "ports", connected, missing)

    def _release(self, port: str) -> None:
        """A keyboard unplugged in mid-note would otherwise hold the agents back."""
        for channel in range(16):
            for number in RELEASES:
                self._engine.send("note", time.monotonic(), bytes([CHANGE | channel, number, 0]), port)

    def _send(self, messages: Iterable[bytes]) -> None:
        if not self._outputs:
            return
        for data in messages:
            self._outputs.send(data)
            if self._inputs and data[0] < SYSTEM:
                self._engine.send("sent", time.monotonic(), data)

    def _hear(self, now: float, port: str, data: bytes) -> None:
        if data[0] >= SYSTEM:
            if self._settings.clock_in:
                self._hear_clock(now, port, data)
        elif self._learning and self._controllers.learn(data, *self._learning):
            self._learning = None
            self._parent.send("learned", tuple(self._controllers.mapped.values()))
        elif not self._controllers.owns(data):
            self._engine.send("note", now, data, port)
        elif asked := self._controllers.move(data):
            self._parent.send("control", *asked)

    def _hear_clock(self, now: float, port: str, data: bytes) -> None:
        if position := self._clock.hear(now, port, data):
            self._engine.send("sync", *position)
        if data[0] in (START, CONTINUE, STOP):
            self._parent.send("control", "pause", float(data[0] == STOP))


def _leave(*_: object) -> None:
    raise Orphaned


def work(parent: Parent, venue: Venue, engine: Wire) -> None:
    signal.signal(signal.SIGTERM, _leave)
    hurry()
    switchboard = Switchboard(parent, venue, engine)
    try:
        switchboard.run()
    finally:
        switchboard.silence()
        time.sleep(DRAIN)


if __name__ == "__main__":
    run_child(work)
