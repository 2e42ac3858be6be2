"""A JACK MIDI output that puts each message on its own frame. RtMidi can only write at the start of a period."""

import errno
import time
from collections import deque
from contextlib import suppress

from ttaudio.devices.midi_clock import START, STOP
from ttaudio.devices.midi_out import NOTE_OFF, NOTE_ON
from ttaudio.devices.midi_ports import CLIENT, NoMidiSystem
from ttaudio.devices.stream_clock import StreamClock

MAX_WAITING = 10_000
CONNECTING = 0.2  # seconds
IN_DOUBT = 1.5  # seconds before a dropout is noticed, in which a message may have been lost


class JackOutput:
    """Its callback is Python, so nothing else in the process may hold the interpreter for long."""

    def __init__(self) -> None:
        try:
            import jack
        except OSError as error:
            raise NoMidiSystem("JACK is not installed.") from error
        self._error = jack.JackError
        try:
            self._client = jack.Client(f"{CLIENT}-out", no_start_server=True)
            self._port = self._client.midi_outports.register("out")
            self._rate, self._frames = self._client.samplerate, 0
            self._gone = self._dropped_out = False
            self._endings: dict[bytes, float] = {}  # the note-offs and Stop that still hold, and when each was sent
            self.period: float = self._client.blocksize / self._rate
            self._waiting: deque[tuple[float, bytes]] = deque(maxlen=MAX_WAITING)
            self._clock = StreamClock()
            self._client.set_process_callback(self._process)
            self._client.set_shutdown_callback(lambda *_: setattr(self, "_gone", True))
            self._client.set_xrun_callback(lambda _: setattr(self, "_dropped_out", True))
            self._client.activate()
        except jack.JackError as error:
            raise NoMidiSystem("JACK is not running.") from error
        self.connected: list[str] = []

    def available(self) -> list[str]:
        if self._gone:
            raise NoMidiSystem("JACK has stopped, and its MIDI ports with it. Start it again.")
        with suppress(self._error):  # a port went away during the scan
            names = (port.name for port in self._client.get_ports(is_midi=True, is_input=True))
            return [name for name in names if not name.startswith(CLIENT)]
        return self.connected

    def connect(self, name: str) -> bool:
        """Connect to this port, if any is named. True if it was not connected before."""
        self.connected = [name] if name else []
        if not name or self._port.is_connected_to(name):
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
