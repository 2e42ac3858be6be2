"""The sound card during a soundcheck: it plays one sound at a time, and records on the same count of frames."""

from collections import deque
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Any

import numpy as np

from ttaudio.devices.cards import open_stream
from ttaudio.devices.drift import MICROPHONE_BLOCK, Bridge
from ttaudio.devices.routes import DeviceError, Route

PATIENCE = 10  # seconds


class Stalled(DeviceError):
    """The stream has stopped. It cannot be closed: PortAudio would wait for ever."""


class Probe:
    """A separate microphone is heard through the same bridge as in a performance, so the delay is the same."""

    def __init__(self, output: Route, microphone: Route | None, block: int) -> None:
        self.dropouts = 0
        self._output, self._microphone, self._block = output, microphone, block
        self._sound, self._column, self._played = np.zeros(0, np.float32), 0, 0
        self._orders: SimpleQueue[tuple[np.ndarray, int]] = SimpleQueue()
        self._blocks: SimpleQueue[tuple[bool, np.ndarray]] = SimpleQueue()  # whether a sound began, and the input
        if microphone is None:
            self._streams = [open_stream(output, None, block, self._play_only)]
        elif microphone.shares_stream(output):
            self._streams = [open_stream(output, microphone, block, self._duplex)]
        else:
            self._bridge = Bridge(microphone.rate, output.rate, microphone.width, block)
            self._deliveries: deque[tuple[np.ndarray, float]] = deque()
            self._streams = [
                open_stream(output, None, block, self._bridged),
                open_stream(None, microphone, min(block, MICROPHONE_BLOCK), self._deliver),
            ]
        for stream in self._streams:
            stream.start()

    def record(self, seconds: float) -> np.ndarray:
        """(frames, inputs), in whole blocks."""
        return np.concatenate([self._next()[1] for _ in range(max(1, self._count(seconds)))])

    def play(self, sound: np.ndarray, loudspeaker: int, seconds: float) -> np.ndarray:
        """The input for about `seconds` from the frame on which `sound` began. Loudspeakers count from 0."""
        self._orders.put((sound, self._output.columns[loudspeaker]))
        while not (first := self._next())[0]:
            pass
        return np.concatenate([first[1], self.record(seconds)])

    def close(self) -> None:
        for stream in self._streams:
            stream.close()

    def _count(self, seconds: float) -> int:
        return round(seconds * self._output.rate / self._block)

    def _next(self) -> tuple[bool, np.ndarray]:
        try:
            return self._blocks.get(timeout=PATIENCE)
        except Empty:
            raise Stalled(f"{self._output.name} has stopped. Reconnect it, and run the soundcheck again.") from None

    def _play_only(self, output: np.ndarray, frames: int, time: Any, status: Any) -> None:
        self._duplex(np.zeros((frames, 0), np.float32), output, frames, time, status)

    def _deliver(self, samples: np.ndarray, *_: Any) -> None:
        self._deliveries.append((np.nan_to_num(samples, posinf=0, neginf=0), perf_counter()))

    def _bridged(self, output: np.ndarray, frames: int, time: Any, status: Any) -> None:
        stamp = perf_counter()
        for _ in range(len(self._deliveries)):
            self._bridge.push(*self._deliveries.popleft())
        self._duplex(self._bridge.pull(stamp), output, frames, time, status)

    def _duplex(self, microphone: np.ndarray, output: np.ndarray, frames: int, _: Any, status: Any) -> None:
        if begins := not self._orders.empty():
            (self._sound, self._column), self._played = self._orders.get(), 0
        part = self._sound[self._played : self._played + frames]
        self._played += frames
        output.fill(0)
        output[: len(part), self._column] = part
        self.dropouts += bool(status) and len(part) > 0
        heard = microphone[:, self._microphone.columns] if self._microphone else microphone
        self._blocks.put((begins, np.nan_to_num(heard, posinf=0, neginf=0)))
