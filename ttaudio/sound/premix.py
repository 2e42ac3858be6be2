"""Calls in their places and in the room, before the master. Calls merely add up here, so they can be made apart."""

from collections.abc import Iterable

import numpy as np

from ttaudio.sound.agenda import Order
from ttaudio.sound.pool import Pool
from ttaudio.sound.reverb import Reverb
from ttaudio.sound.sounding import Sounding
from ttaudio.sound.studio import Studio

HUSH_SECONDS = 0.01
ROWS = 32  # calls mixed by one matrix product
SEND, MONO = -2, -1  # a bus's rows after its loudspeakers'


class Premix:
    def __init__(self, studio: Studio, calls_before: int = 0) -> None:
        self.pool = Pool(studio, calls_before)
        buses, channels, block = studio.shape
        self._mixes = np.zeros((buses, channels + 2, block), np.float32)
        self._buses = [Bus(studio, mix) for mix in self._mixes]
        self._bus_of = {stem: index for index, stem in enumerate(studio.stems)}
        self._rows = np.zeros((ROWS, block), np.float32)
        self._speakers = self._mixes[:, :SEND]

    def render(self, begin: int, orders: Iterable[Order]) -> np.ndarray:
        """The block that begins there, as (buses, channels, frames). It is valid until the next call."""
        for start, _, action, details in orders:
            if action != "ramp":
                getattr(self.pool, action)(start, *details)
        calls: list[list[Sounding]] = [[] for _ in self._buses]
        for call in self.pool.due(begin):
            calls[self._bus_of.get(call.tone.stem, -1)].append(call)
        for bus, its_calls in zip(self._buses, calls, strict=True):
            bus.mix(its_calls, begin, self._rows)
        return self._speakers

    @property
    def dry(self) -> np.ndarray:
        """The last block's calls in mono, before the room."""
        return self._mixes[:, MONO].sum(axis=0)

    def hush(self, now: int) -> None:
        self.pool.damp(now, None, HUSH_SECONDS)
        for call in self.pool.sounding:
            call.gains[SEND] = 0
        for bus in self._buses:
            bus.reverb.hush(self.pool.fade_samples(HUSH_SECONDS))


class Bus:
    """Some calls in their places, with a room of their own, so that stems add up to the mix."""

    def __init__(self, studio: Studio, mix: np.ndarray) -> None:
        room, channels = studio.room, studio.space.count
        self.reverb = Reverb(studio.rate, channels, room)
        self._wet = room.reverb > 0
        shares = [1 - room.reverb] * channels + [room.reverb, 1]
        self._levels = (10 ** (room.level / 20) * np.sqrt(shares)).astype(np.float32)
        self._mix, self._speakers = mix, mix[:SEND]

    def mix(self, calls: list[Sounding], begin: int, rows: np.ndarray) -> None:
        if not calls:
            self._mix[:] = 0
        for first in range(0, len(calls), len(rows)):
            some = calls[first : first + len(rows)]
            for call, row in zip(some, rows, strict=False):
                call.fill(row, begin)
            gains = (np.array([call.gains for call in some]) * self._levels).T
            if first:
                self._mix += gains @ rows[: len(some)]
            else:
                np.matmul(gains, rows[: len(some)], out=self._mix)
        self.reverb.add(self._mix[SEND] if calls and self._wet else None, self._speakers, begin)
