"""JACK's MIDI ports, through the system's own JACK library, which may be PipeWire's.

RtMidi brings a library of its own, which sees nothing under PipeWire, and it can only write at the start of a period.
"""

import errno
import re
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from ttaudio.devices.midi_clock import START, STOP
from ttaudio.devices.midi_out import NOTE_OFF, NOTE_ON
from ttaudio.devices.midi_ports import CLIENT, OWN, NoMidiSystem
from ttaudio.devices.routes import Direction
from ttaudio.devices.stream_clock import StreamClock

OURS = re.compile(f"(.*:)?{CLIENT}")  # also behind a bridge from ALSA
MAX_WAITING = 10_000
CONNECTING = 0.2  # seconds
IN_DOUBT = 1.5  # seconds before a dropout is noticed, in which a message may have been lost


class JackPorts:
    """Its callback is Python, so nothing else in the process may hold the interpreter for long."""

    has_own_port = True

    def __init__(self, name: str, direction: Direction) -> None:
        try:
            import jack
        except OSError as error:
            raise NoMidiSystem("JACK is not installed.") from error
        self._error, self._direction, self._gone = jack.JackError, direction, False
        self.connected: list[str] = []
        try:
            self._client = jack.Client(name, no_start_server=True)
            self._prepare()
            self._client.set_process_callback(self._process)
            self._client.set_shutdown_callback(lambda *_: setattr(self, "_gone", True))
            self._client.activate()
        except jack.JackError as error:
            raise NoMidiSystem("JACK is not running.") from error

    def available(self) -> list[str]:
        if self._gone:
            raise NoMidiSystem("JACK has stopped, and its MIDI ports with it. Start it again.")
        with suppress(self._error):  # a port went away during the scan
            taking = self._direction == "output"
            names = (port.name for port in self._client.get_ports(is_midi=True, is_input=taking, is_output=not taking))
            return [name for name in names if not OURS.match(name)]
        return self.connected

    def connect(self, names: Sequence[str]) -> bool:
        """Connect to these ports. True if one was not connected before."""
        raise NotImplementedError

    def close(self) -> None:
        self._client.deactivate()
        self._client.close()

    def _prepare(self) -> None:
        raise NotImplementedError

    def _process(self, frames: int) -> None:
        raise NotImplementedError


class JackInput(JackPorts):
    """Each source gets a port of its own, so that its player can be told from the others."""

    def __init__(self) -> None:
        self._heard: deque[tuple[str, bytes]] = deque(maxlen=MAX_WAITING)
        self._ports: dict[str, Any] = {}
        self._spare: list[Any] = []  # the callback may still be reading a port, so none is ever unregistered
        super().__init__(CLIENT, "input")

    def connect(self, names: Sequence[str]) -> bool:
        ports, opened = dict(self._ports), False
        for name in ports.keys() - {OWN, *names}:
            with suppress(self._error):
                ports[name].disconnect()
            self._spare.append(ports.pop(name))
        for name in names:
            with suppress(self._error):  # it is tried again at the next scan
                if name not in ports:
                    ports[name] = self._spare.pop() if self._spare else self._register(f"input-{len(ports)}")
                if not ports[name].is_connected_to(name):
                    ports[name].connect(name)
                    opened = True
        self._ports, self.connected = ports, [name for name in names if name in ports]
        return opened

    def receive(self) -> Iterator[tuple[str, bytes]]:
        while self._heard:
            yield self._heard.popleft()

    def _prepare(self) -> None:
        self._ports = {OWN: self._register("in")}

    def _register(self, name: str) -> Any:
        return self._client.midi_inports.register(name)

    def _process(self, frames: int) -> None:
        for name, port in self._ports.items():
            for _, data in port.incoming_midi_events():
                if 0 < len(data) <= 3:  # no system exclusive
                    self._heard.append((name, bytes(data)))


class JackOutput(JackPorts):
    """It puts each message on its own frame."""

    def __init__(self) -> None:
        self._frames, self._dropped_out = 0, False
        self._endings: dict[bytes, float] = {}  # the note-offs and Stop that still hold, and when each was sent
        self._waiting: deque[tuple[float, bytes]] = deque(maxlen=MAX_WAITING)
        self._clock = StreamClock()
        super().__init__(f"{CLIENT}-out", "output")

    def connect(self, names: Sequence[str]) -> bool:
        self.connected = list(names[:1])
        if not names or self._port.is_connected_to(name := names[0]):
            return False
        try:
            self._port.connect(name)
        except self._error as error:  # it is tried again at the next scan
            if getattr(error, "code", None) != errno.EEXIST:
                self.connected = []
            return False
        # A connection holds, and shows, only from the next period that every client finishes.
        deadline = time.perf_counter() + CONNECTING
        while not self._port.is_connected_to(name) and time.perf_counter() < deadline:
            time.sleep(self.period)
        return True

    def send(self, when: float, data: bytes) -> None:
        """Messages keep their order. To be on time, one must be sent a `period` ahead."""
        self._waiting.append((when, data))
        if data[0] & 0xF0 == NOTE_OFF or data[0] == STOP:
            self._endings.pop(data, None)
            self._endings[data] = time.perf_counter()
        elif data[0] & 0xF0 == NOTE_ON:
            self._endings.pop(bytes([NOTE_OFF | data[0] & 0x0F, data[1], 0]), None)
        elif data[0] == START:
            self._endings.pop(bytes([STOP]), None)

    def mend(self) -> None:
        """A dropout loses that period's messages, so after one the recent endings are sent again."""
        if self._dropped_out:
            self._dropped_out = False
            for data in [data for data, sent in self._endings.items() if sent > time.perf_counter() - IN_DOUBT]:
                self.send(0, data)

    def _prepare(self) -> None:
        self._port = self._client.midi_outports.register("out")
        self._rate = self._client.samplerate
        self.period: float = self._client.blocksize / self._rate
        self._client.set_xrun_callback(lambda _: setattr(self, "_dropped_out", True))

    def _process(self, frames: int) -> None:
        elapsed, offset = self._frames / self._rate, 0
        start = self._clock.origin(time.perf_counter(), elapsed) + elapsed
        self._frames += frames
        self.period = frames / self._rate
        self._port.clear_buffer()
        for _ in range(len(self._waiting)):
            when, data = self._waiting[0]
            offset = max(offset, int((when - start) * self._rate))
            if offset >= frames:
                return
            try:
                self._port.write_midi_event(offset, data)
            except self._error:  # the buffer is full, and the next period's is not
                return
            self._waiting.popleft()
