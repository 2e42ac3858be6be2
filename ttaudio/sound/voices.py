"""Runs patches, each on a clock of its own.

A voice is computed a chunk at a time, counted from the start of its call and only when its samples are wanted. So a
call starts on any sample, sounds the same at any block size, and an idle voice costs nothing. Each graph runs at the
lowest whole fraction of the sample rate that carries its patch's treble.
"""

import ctypes
import math
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from ttaudio.errors import UserError
from ttaudio.sound.chunked import NOTHING, Chunked
from ttaudio.sound.modes import BENCH, Bench, Modes
from ttaudio.sound.parts import TOP, Call, Patch
from ttaudio.sound.patches import blaming, load_patch
from ttaudio.sound.resampling import Resampler, low_pass, polyphase
from ttaudio.sound.silent_pyo import pyo

CHUNK = 1024
MOST_CHUNKS = 8  # resampled at once
FILTER_TAPS = 24  # enough to keep images of what is under TOP below -65 dB
LEAST_TREBLE = 2000
WILD_POWER = 100**2  # a patch at the usual loudness has a mean square near 0.5
PYO_SEEDS = 2**31 - 2

# On Windows each new server would scan the sound cards, by way of one file that parallel renders would fight over.
pyo.lib.server.pa_get_default_devices_from_host = lambda _: (0, 0)


class Player:
    """A pyo server computes every graph it knows at once. So graphs are built on servers that never run, and lent,
    one at a time, to this one."""

    def __init__(self, rate: int, seed: int) -> None:
        self._rate, self._seed = rate, seed
        self._workshops: dict[int, pyo.Server] = {}
        self._server = _boot(8000)  # graphs keep their own rate; at this one its fade-in is over within a chunk
        self._rest = pyo.Sig(0).stop()
        self._slots = self._server.getStreams()  # the server's own list, whose length only addStream may change
        self._resting = list(self._slots)
        self._server.start()
        self._process = self._server._server.process
        self._process()
        address = int(self._server.getOutputAddr(), 16)
        self._chunk = np.ctypeslib.as_array((ctypes.c_float * CHUNK).from_address(address))

    def voices(self, path: Path, count: int) -> list["Voice"]:
        """`count` voices of the patch in this file, which is first tried out."""
        self._workshop(1)  # pyo crashes without a server, should the file itself make a table
        kind = load_patch(path)
        with blaming(path):
            factor = max(1, int(TOP * self._rate / max(kind.treble, LEAST_TREBLE)))
            workshop = self._workshop(factor)
            trial = self._build(kind, workshop, factor)
            streams = workshop.getNumberOfStreams()
            trial.start(Call(hz=440.0, seconds=0.25, strength=0.6, number=0, chance=Random(0)))
            if workshop.getNumberOfStreams() > streams:
                raise UserError(f"{path} makes pyo objects in play(). Make them in __init__, and set them in play().")
            if not (trial.modes or any(stream.isOutputting() for stream in trial.streams)):
                raise UserError(f"{path} makes no sound. Keep its last object and send it out: self.tone = (...).out()")
            return [self._build(kind, workshop, factor) for _ in range(count)]

    def _workshop(self, factor: int) -> pyo.Server:
        if factor not in self._workshops:
            self._workshops[factor] = _boot(self._rate / factor)
            self._workshops[factor].setGlobalSeed(self._seed % PYO_SEEDS + 1)  # 0 would mean the time of day
        self._workshops[factor].setServer()
        return self._workshops[factor]

    def _build(self, kind: type[Patch], workshop: pyo.Server, factor: int) -> "Voice":
        known = workshop.getStreams()
        newest = known[-1].getId() if known else 0
        bench = Bench(self._rate, TOP * self._rate / factor, [])
        building = BENCH.set(bench)
        try:
            patch = kind()
        finally:
            BENCH.reset(building)
        streams = [stream for stream in known if stream.getId() > newest]
        while len(self._slots) < len(streams):
            self._resting.append(self._resting[0])
            self._server._server.addStream(self._resting[0])
        return Voice(patch, Graph(self, streams, factor), bench.modes, self._rate)

    def run(self, streams: list, out: np.ndarray) -> None:
        """Fill `out`, a whole number of chunks, from one graph."""
        self._slots[:] = streams + self._resting[len(streams) :]
        for start in range(0, len(out), CHUNK):
            self._process()
            out[start : start + CHUNK] = self._chunk


def _boot(rate: float) -> pyo.Server:
    server = pyo.Server(sr=rate, nchnls=1, buffersize=CHUNK, duplex=0, audio="manual", verbosity=0)
    server.deactivateMidi()
    return server.boot()


@cache
def _interpolation(factor: int) -> np.ndarray:
    return polyphase(low_pass(factor, FILTER_TAPS, 0.5), up=factor)


class Graph(Chunked):
    """A patch's pyo objects."""

    def __init__(self, player: Player, streams: list, factor: int) -> None:
        self._player, self.streams, self._factor = player, streams, factor
        self._owners = [stream.getStreamObject() for stream in streams]  # a stream does not keep its object alive
        self._up = Resampler(_interpolation(factor), 1, MOST_CHUNKS * CHUNK) if factor > 1 and streams else None
        self.rewind()

    def rewind(self) -> None:
        if self._up:
            self._up.clear()
        self._unread, self._skip, self.wild = NOTHING, FILTER_TAPS // 2 * self._factor if self._up else 0, False

    def _compute(self, wanted: int) -> np.ndarray:
        """Whole chunks at the full rate, but no more of them than `wanted` needs. Silence once the patch ran wild."""
        skip, self._skip = self._skip, 0
        count = min(math.ceil((wanted + skip) / (CHUNK * self._factor)), MOST_CHUNKS) * CHUNK
        samples = self._up.inlet[0, :count] if self._up else np.empty(count, np.float32)
        self._player.run(self.streams, samples)
        if self.wild or not np.vdot(samples, samples) < WILD_POWER * count:  # NaN too; `dot` would print a warning
            self.wild = True
            samples[:] = 0
        return self._up.convert(count)[0, skip:] if self._up else samples


class Voice:
    """One copy of a patch, read like a file."""

    def __init__(self, patch: Patch, graph: Graph, modes: list[Modes], rate: int) -> None:
        self._patch, self._graph, self.streams, self.modes = patch, graph, graph.streams, modes
        self._parts: list[Chunked] = []
        self._rate, self._graph_left = rate, 0.0  # samples

    @property
    def wild(self) -> bool:
        return self._graph.wild

    def start(self, call: Call) -> tuple[float, float, float | None]:
        """Begin a call. Returns its attack, its length if left alone and its release, in seconds."""
        self._graph.rewind()
        for modes in self.modes:
            modes.ringing = None
        lasts, attack, release = self._patch.play(call), self._patch.attack, self._patch.release
        self._parts = [modes.ringing for modes in self.modes if modes.ringing]
        self._graph_left = float(self._patch.graph_seconds) * self._rate if self.streams else 0
        if self._graph_left > 0 or not self._parts:
            self._parts.append(self._graph)
        if lasts is None and release is None:
            raise ValueError("with release = None, play() must return how many seconds the call rings")
        times = float(attack), math.inf if lasts is None else float(lasts), None if release is None else float(release)
        if not (0 <= times[0] <= 60 and times[1] >= 0 and 0 <= (times[2] or 0) <= 60):
            raise ValueError("attack and release must be 0 to 60 seconds, and play() must return 0 or more")
        return times

    def read(self, out: np.ndarray) -> None:
        """Fill `out` with the call's next samples."""
        parts = self._parts
        parts[0].read(out)
        if len(parts) == 1:
            return
        for part in parts[1:]:
            part.read(more := np.empty_like(out))
            out += more
        self._graph_left -= len(out)
        if self._graph_left <= 0 and parts[-1] is self._graph:
            parts.pop()
