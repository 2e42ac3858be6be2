"""Hears one browser's microphone. The sound goes no further than this process: only what is heard in it leaves."""

import math
import time
from collections import deque
from dataclasses import dataclass
from statistics import median_low
from typing import Any

import numpy as np

from ttaudio.devices.stream_clock import StreamClock
from ttaudio.hearing.relay import packed
from ttaudio.live.channel import Parent, run_child

FRAMES, CHANNELS = 1024, 3  # of a packet: the microphone, then the left and right that the page itself played
FULL_SCALE = 32768
LOOK = 0.1  # seconds between signs of life
STALL = 1.0  # seconds with no packet, after which a sounding note is over
SLIP = 0.05  # seconds by which the browser's stream and the room's may drift apart before they are matched again
PACKETS_COMPARED = 100  # about two seconds, which is longer than a network's hiccup
LONGEST_WAIT = 0.25  # seconds for which the microphone waits for the room's sound, which stops between pieces
RELEASE = {"kind": "release", "time": 0.0}


@dataclass(frozen=True)
class SingerJob:
    rate: int
    patience: float
    room: bool  # a sound card plays too, and the microphone may be near its loudspeakers


class Pairing:
    """Gives each packet as many frames of the room's stereo mix, though the two arrive in their own time."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._room = np.zeros((0, 2), np.float32)
        self._packets: deque[np.ndarray] = deque()
        self._leads: list[int] | None = None  # frames by which the room was ahead as each packet came

    def room(self, block: np.ndarray) -> None:
        if self._leads is not None:
            self._room = np.concatenate([self._room[-5 * self._rate :], block], dtype=np.float32)

    def packet(self, packet: np.ndarray) -> None:
        self._packets.append(packet)
        self._leads = [*(self._leads or ()), lead := len(self._room) - FRAMES * len(self._packets)]
        if lead < -LONGEST_WAIT * self._rate:
            self._shift(lead)
        elif len(self._leads) >= PACKETS_COMPARED:
            lasting = median_low(self._leads)
            self._shift(lasting if abs(lasting) > SLIP * self._rate else 0)

    def pairs(self) -> list[np.ndarray]:
        """The packets that are ready, each with the room's two channels after its own."""
        ready = []
        while self._packets and len(self._room) >= FRAMES:
            ready.append(np.hstack([self._packets.popleft(), self._room[:FRAMES]]))
            self._room = self._room[FRAMES:]
        return ready

    def _shift(self, lead: int) -> None:
        self._room = self._room[lead:] if lead >= 0 else np.pad(self._room, ((0, -lead), (0, 0)))
        self._leads = []


class SingerEar:
    """Its results are the fields of the command `heard`. A `stamp` is a `time.perf_counter()`."""

    def __init__(self, job: SingerJob) -> None:
        from ttaudio.hearing.listener import Listener  # the server imports this module, and needs no detectors

        self._rate = job.rate
        self._listener = Listener(job.rate, 1, speakers=4 if job.room else 2, patience=job.patience)
        self._pairing = Pairing(job.rate) if job.room else None
        self._clock, self._origin, self._frames = StreamClock(), 0.0, 0

    def packet(self, data: bytes, stamp: float, sensitivity: float) -> list[dict[str, Any]]:
        packet = np.frombuffer(data, "<i2").reshape(FRAMES, CHANNELS).astype(np.float32) / FULL_SCALE
        self._frames += FRAMES
        self._origin = self._clock.origin(stamp, self._frames / self._rate)
        self._listener.sensitivity = sensitivity
        if not self._pairing:
            return self._hear([packet], stamp)
        self._pairing.packet(packet)
        return self._hear(self._pairing.pairs(), stamp)

    def room(self, block: np.ndarray, stamp: float) -> list[dict[str, Any]]:
        assert self._pairing
        self._pairing.room(block)
        return self._hear(self._pairing.pairs(), stamp)

    def _hear(self, packets: list[np.ndarray], stamp: float) -> list[dict[str, Any]]:
        heard = [each for packet in packets for each in self._listener.hear(packet[:, :1], packet[:, 1:])]
        return [packed(each, stamp - self._origin) for each in heard]


def work(parent: Parent, job: SingerJob) -> None:
    ear = SingerEar(job)
    parent.send("started")
    stalls_at, alive_at = math.inf, 0.0
    while True:
        for kind, *details in parent.receive(LOOK):
            if kind == "packet":
                stalls_at = time.perf_counter() + STALL
            for fields in getattr(ear, kind)(*details):
                parent.send("heard", fields)
        now = time.perf_counter()
        if now > stalls_at:
            stalls_at = math.inf
            parent.send("heard", RELEASE)
        if now > alive_at + LOOK:
            alive_at = now
            parent.send("alive")


if __name__ == "__main__":
    run_child(work)
