"""The sound card during a soundcheck: it plays one sound at a time, and records on the same count of frames."""

from collections import deque
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Any

import numpy as np

from ttaudio.devices.cards import open_stream
from ttaudio.devices.drift import Delivery, SeparateMicrophone
from ttaudio.devices.routes import DeviceError, Route

PATIENCE = 10  # seconds


class Stalled(DeviceError):
    """The stream has stopped. It cannot be closed: PortAudio would wait for ever."""


class Probe:
    """A microphone that is not in the card's stream is heard through its `deliveries`, as in a performance."""

    def __init__(
        self, output: Route, microphone: Route | None, block: int, deliveries: deque[Delivery] | None = None
    ) -> None:
        self.dropouts = 0
        self._output, self._block = output, block
        self._columns = microphone.columns if microphone else []
        self._sound, self._column, self._played = np.zeros(0, np.float32), 0, 0
        self._orders: SimpleQueue[tuple[np.ndarray, int]] = SimpleQueue()
        self._blocks: SimpleQueue[tuple[bool, np.ndarray]] = SimpleQueue()  # whether a sound began, and the input
        if microphone and deliveries is not None:
            self._separate = SeparateMicrophone(deliveries, output.rate, len(microphone.channels), block)
            self._stream = open_stream(output, None, block, self._bridged)
        else:
            self._stream = open_stream(output, microphone, block, self._duplex if microphone else self._play_only)
        self._stream.start()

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
        self._stream.close()
        del self._stream  # it refers back to us, and soxr complains at exit of a resampler that was never freed

    def _count(self, seconds: float) -> int:
        return round(seconds * self._output.rate / self._block)

    def _next(self) -> tuple[bool, np.ndarray]:
        try:
            return self._blocks.get(timeout=PATIENCE)
        except Empty:
            raise Stalled(f"{self._output.name} has stopped. Reconnect it, and run the soundcheck again.") from None

    def _play_only(self, output: np.ndarray, frames: int, _: Any, status: Any) -> None:
        self._play(np.zeros((frames, 0), np.float32), output, status)

    def _bridged(self, output: np.ndarray, _frames: int, _times: Any, status: Any) -> None:
        self._play(self._separate.pull(perf_counter()), output, status)

    def _duplex(self, captured: np.ndarray, output: np.ndarray, _frames: int, _times: Any, status: Any) -> None:
        self._play(captured[:, self._columns], output, status)

    def _play(self, heard: np.ndarray, output: np.ndarray, status: Any) -> None:
        frames = len(output)
        if begins := not self._orders.empty():
            (self._sound, self._column), self._played = self._orders.get(), 0
        part = self._sound[self._played : self._played + frames]
        self._played += frames
        output.fill(0)
        output[: len(part), self._column] = part
        self.dropouts += bool(status) and len(part) > 0
        self._blocks.put((begins, np.nan_to_num(heard, posinf=0, neginf=0)))
