"""Tones in, blocks of sound out: the voice pool, space, the room, the master gain and the limiter."""

import heapq
import itertools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from ttaudio.settings.preset import Room
from ttaudio.settings.venue import Space
from ttaudio.sound.master import Fader, Limiter
from ttaudio.sound.matrices import product
from ttaudio.sound.pool import Pool
from ttaudio.sound.reverb import Reverb
from ttaudio.sound.sampler import Instrument
from ttaudio.sound.sounding import Sounding
from ttaudio.sound.tone import Tone

FAST_BLOCK = 18_432  # for rendering: two of the reverb's longest strides at 48 kHz. Longer gains little
HUSH_SECONDS = 0.01
ROWS = 32  # calls mixed by one matrix product
LOUDEST_ADDED = 8
SEND, MONO = -2, -1  # a bus's rows after its loudspeakers'


class Synthesizer:
    def __init__(
        self,
        *,
        rate: int,
        block: int,
        voices: Mapping[str, int],
        room: Room,
        space: Space,
        ceiling: float = -1,
        seed: int = 0,
        patch_folders: Sequence[Path] = (),
        stems: Sequence[str] = (),
        samples: Mapping[str, Instrument] | None = None,
    ) -> None:
        """`voices` gives the most members that may use each patch. Every `start` is a sample on the stream's clock."""
        self.position = 0
        self._block, self._channels = block, space.count
        self._pool = Pool(rate, voices, space, int(seed), patch_folders, samples or {})
        self._fader, self._limiter = Fader(rate), Limiter(rate, block, ceiling)
        self._buses = {stem: Bus(rate, block, space.count, room) for stem in dict.fromkeys(("", *stems))}
        self._rows = np.zeros((ROWS, block), np.float32)
        self._out = np.zeros((block, space.count), np.float32)
        self._agenda: list[tuple[int, int, Callable[..., None], tuple]] = []
        self._order = itertools.count()
        self.stems = {stem: np.zeros_like(self._out) for stem in stems}

    def play(self, tone: Tone) -> None:
        self._schedule(tone.start, self._pool.play, tone)

    def damp(self, start: int, members: Collection[str], seconds: float = 0.008) -> None:
        """These members' sounding calls give way."""
        self._schedule(start, self._pool.damp, frozenset(members), seconds)

    def release(self, start: int, member: str, pitch: float) -> None:
        """A held tone ends as its patch would end it."""
        self._schedule(start, self._pool.release, member, pitch)

    def ramp(self, start: int, gain: float, seconds: float) -> None:
        """Move the master gain, which comes before the limiter."""
        self._schedule(start, self._fader.ramp, gain, seconds)

    def hush(self) -> None:
        """Every call, sounding or waiting, and all reverberation are gone in 10 ms."""
        self._agenda = sorted(entry for entry in self._agenda if entry[2] != self._pool.play)
        self._pool.damp(self.position, None, HUSH_SECONDS)
        for call in self._pool.sounding:
            call.gains[SEND] = 0
        for bus in self._buses.values():
            bus.reverb.hush(self._pool.fade_samples(HUSH_SECONDS))

    def _schedule(self, start: int, action: Callable[..., None], *details: object) -> None:
        heapq.heappush(self._agenda, (max(int(start), self.position), next(self._order), action, details))

    def render(self, add: np.ndarray | None = None) -> np.ndarray:
        """The next (block, channels), valid until the next call. `add` (block,) joins in the centre, with no reverb."""
        begin, self.position = self.position, self.position + self._block
        while self._agenda and self._agenda[0][0] < self.position:
            start, _, action, details = heapq.heappop(self._agenda)
            action(start, *details)
        calls = self._pool.due(begin)
        if self.stems:
            for stem, bus in self._buses.items():
                bus.mix([call for call in calls if self._stem_of(call) == stem], begin, self._rows)
            mix = np.sum([bus.speakers for bus in self._buses.values()], axis=0)
        else:
            mix = self._buses[""].mix(calls, begin, self._rows)
        if add is not None:
            mix += np.nan_to_num(add).clip(-LOUDEST_ADDED, LOUDEST_ADDED) / math.sqrt(self._channels)
        gains = self._fader.gains(begin, self._block)
        if not isinstance(gains, float) or gains != 1:
            mix *= gains
        if (limits := self._limiter.gains(mix)) is not None:
            mix *= limits
            gains = gains * limits
        for stem, out in self.stems.items():  # alone, a stem can peak where the others cancelled it
            _interleave((self._buses[stem].speakers * gains).clip(-self._limiter.ceiling, self._limiter.ceiling), out)
        return _interleave(mix, self._out)

    def _stem_of(self, call: Sounding) -> str:
        return call.tone.stem if call.tone.stem in self.stems else ""

    @property
    def dry(self) -> np.ndarray:
        """The last block's calls in mono, before the room and the master gain."""
        return np.sum([bus.mono for bus in self._buses.values()], axis=0)

    @property
    def problems(self) -> list[str]:
        """A sentence for each patch that has failed while playing."""
        return list(self._pool.problems.values())

    def close(self) -> None:
        """Give back the voices and their pyo servers, of which a process may have only so many."""
        self._agenda.clear()
        vars(self).pop("_pool", None)


class Bus:
    """Some calls in their places, with a room of their own, so that stems add up to the mix."""

    def __init__(self, rate: int, block: int, channels: int, room: Room) -> None:
        self.reverb = Reverb(rate, channels, room)
        self._wet = room.reverb > 0
        shares = [1 - room.reverb] * channels + [room.reverb, 1]
        self._levels = (10 ** (room.level / 20) * np.sqrt(shares)).astype(np.float32)
        self._mix = np.zeros((channels + 2, block), np.float32)
        self.speakers, self.mono = self._mix[:SEND], self._mix[MONO]

    def mix(self, calls: list[Sounding], begin: int, rows: np.ndarray) -> np.ndarray:
        if not calls:
            self._mix[:] = 0
        for first in range(0, len(calls), len(rows)):
            some = calls[first : first + len(rows)]
            for call, row in zip(some, rows, strict=False):
                call.fill(row, begin)
            gains = (np.array([call.gains for call in some]) * self._levels).T
            if first:
                self._mix += product(gains, rows[: len(some)], np.empty_like(self._mix))
            else:
                product(gains, rows[: len(some)], out=self._mix)
        self.reverb.add(self._mix[SEND] if calls and self._wet else None, self.speakers, begin)
        return self.speakers


def _interleave(channels: np.ndarray, out: np.ndarray) -> np.ndarray:
    """A channel at a time: numpy transposes few long rows slowly."""
    for index, channel in enumerate(channels):
        out[:, index] = channel
    return out
