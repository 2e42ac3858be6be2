"""The mix, in packets for browsers."""

import struct
from collections.abc import Callable

import numpy as np

from ttaudio.live.performance import Performance

HEADER = struct.Struct("<dII")  # the first frame's stream time, the rate, the channels; then 16-bit frames
PACKET_SECONDS = 0.04
FULL_SCALE = 32767


class Packer:
    """Gathers blocks, and dates them so that the page can draw each call when it is heard."""

    def __init__(self, performance: Performance, send: Callable[[bytes], None]) -> None:
        self._performance, self._send = performance, send
        self._reported = performance.state["time"]
        self._time: float | None = None  # of the next block
        self._blocks: list[np.ndarray] = []
        self._began = 0.0

    def take(self, block: np.ndarray) -> None:
        reported, rate = self._performance.state["time"], self._performance.rate
        if reported != self._reported:  # a new report comes between two blocks, and gives the time there
            if self._time is None or abs(reported - self._time) > 0.5 / rate:
                self._blocks.clear()  # they were another engine's
            self._reported = self._time = reported
        if self._time is None:
            return
        if not self._blocks:
            self._began = self._time
        self._blocks.append(stereo(block))
        self._time += len(block) / rate
        if self._time - self._began >= PACKET_SECONDS:
            frames = np.rint(np.concatenate(self._blocks).clip(-1, 1) * FULL_SCALE).astype("<i2")
            self._blocks.clear()
            self._send(HEADER.pack(self._began, rate, frames.shape[1]) + frames.tobytes())


def stereo(block: np.ndarray) -> np.ndarray:
    """Any other number of loudspeakers becomes the same sound on both sides."""
    channels = block.shape[1]
    return block if channels == 2 else (block.sum(axis=1, keepdims=True) / channels**0.5).repeat(2, axis=1)
