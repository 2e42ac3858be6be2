"""The process that holds the MIDI outputs. It outlives the engine, and so can end the notes of one that was killed."""

import gc
import math
import signal
import time
from collections.abc import Iterable
from typing import Any

from ttaudio.devices.midi_clock import SYSTEM
from ttaudio.devices.midi_out import MidiOut
from ttaudio.devices.midi_outputs import Outputs
from ttaudio.live.channel import Orphaned, Parent, run_child
from ttaudio.live.scanning import Scanner
from ttaudio.live.system import hurry
from ttaudio.settings.venue import Venue

LAST_TRIES = 3  # in case JACK drops out just then
DRAIN = 0.05  # for the last messages to leave the MIDI system's buffers


class Sender:
    def __init__(self, parent: Parent, venue: Venue) -> None:
        self._parent, self._wire = parent, parent.wire
        self._may_echo = venue.midi.input is not None
        self._outputs = Outputs()
        self._scanner = Scanner(parent, self._outputs, venue.midi.output or "")
        self._out = MidiOut(venue.midi, venue.latency)

    def run(self) -> None:
        out, outputs = self._out, self._outputs
        self._send(out.greeting())
        self._wire.clear()
        while True:
            if self._scanner.due:
                outputs.mend()
                if self._scanner.scan():
                    self._send(out.greeting())
            wake = min(out.next_time - outputs.lead, outputs.next_time, self._scanner.next_time)
            for order in self._parent.receive(max(wake - time.perf_counter(), 0), or_wire=True):
                self._obey(*order)
            for order in self._wire.receive():
                self._obey(*order)
            while (when := out.next_time) <= time.perf_counter() + outputs.lead:
                self._send(out.due(when), when)
            outputs.flush(time.perf_counter())

    def leave(self) -> None:
        self._send(self._out.silence())
        self._outputs.flush(math.inf)
        for _ in range(LAST_TRIES):
            self._outputs.mend()
            time.sleep(DRAIN + self._outputs.lead)

    def _obey(self, *message: Any) -> None:
        match message:
            case "events", origin, events:
                for event in events:
                    self._out.schedule(origin, event)
            case "begin", choirs, paused:
                self._out.begin(choirs, paused)
            case ("finished",):  # the engine's own word, so that its next piece's events come after it
                self._send(self._out.silence())
            case ("silence",):
                self._wire.clear()
                self._send(self._out.silence())

    def _send(self, messages: Iterable[bytes], when: float = 0) -> None:
        when = max(when, 0)  # a panic has no time
        for data in messages:
            self._outputs.send(when, data)
            if self._may_echo and data[0] < SYSTEM:
                self._wire.send("engine", "sent", max(when, time.perf_counter()), data)


def _leave(*_: object) -> None:
    raise Orphaned


def work(parent: Parent, venue: Venue) -> None:
    signal.signal(signal.SIGTERM, _leave)
    gc.freeze()  # a collection must not keep JACK's callback waiting
    hurry()
    sender = Sender(parent, venue)
    try:
        sender.run()
    finally:
        sender.leave()


if __name__ == "__main__":
    run_child(work)
