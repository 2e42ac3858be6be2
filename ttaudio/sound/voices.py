"""Runs pyo graphs, each on a clock of its own.

A voice is computed a chunk at a time, counted from the start of its call and only when its samples are wanted. So a
call starts on any sample, sounds the same at any block size, and an idle voice costs nothing.
"""

import ctypes
import math
from pathlib import Path
from random import Random

import numpy as np
import pyo

from ttaudio.errors import UserError
from ttaudio.sound.parts import Call, Modes, Patch
from ttaudio.sound.patches import blaming, load_patch

CHUNK = 1024
WILD_RMS = 100  # a patch at the standard loudness is near 0.7
PYO_SEEDS = 2**31 - 2


class Player:
    """A pyo server computes every graph it knows at once. So graphs are built on one that never runs, and lent, one
    at a time, to a second."""

    def __init__(self, rate: int, seed: int) -> None:
        self.rate = rate
        self._runner, self._workshop = (self._boot(rate) for _ in range(2))
        self._workshop.setGlobalSeed(seed % PYO_SEEDS + 1)  # 0 would mean the time of day
        self._rest = pyo.Sig(0).stop()
        self._slots = self._runner.getStreams()  # the server's own list, whose length only addStream may change
        self._resting: list[object] = []
        self._runner.start()
        self._process = self._runner._server.process
        for _ in range(1 + rate // CHUNK // 50):  # past the server's own fade-in
            self._process()
        address = int(self._runner.getOutputAddr(), 16)
        self.chunk = np.ctypeslib.as_array((ctypes.c_float * CHUNK).from_address(address))

    @staticmethod
    def _boot(rate: int) -> pyo.Server:
        server = pyo.Server(sr=rate, nchnls=1, buffersize=CHUNK, duplex=0, audio="manual", verbosity=0)
        server.deactivateMidi()
        return server.boot()

    def voices(self, path: Path, count: int) -> list["Voice"]:
        """`count` voices of the patch in this file, which is first tried out."""
        kind = load_patch(path)
        self._workshop.setServer()
        with blaming(path):
            self._try_out(self._build(kind), path)
            return [self._build(kind) for _ in range(count)]

    def _build(self, kind: type[Patch]) -> "Voice":
        newest = self._newest()
        patch = kind()
        streams = []
        for stream in reversed(self._workshop.getStreams()):
            if stream.getId() <= newest:
                break
            streams.append(stream)
        while len(self._slots) < len(streams):
            self._resting.append(self._rest.getBaseObjects()[0]._getStream())
            self._runner._server.addStream(self._resting[-1])
        return Voice(self, patch, streams[::-1])

    def _newest(self) -> int:
        return self._workshop.getStreams()[-1].getId()

    def _try_out(self, voice: "Voice", path: Path) -> None:
        newest = self._newest()
        voice.start(Call(hz=440.0, seconds=0.25, strength=0.6, number=0, chance=Random(0)))
        if self._newest() > newest:
            raise UserError(f"{path} makes pyo objects in play(). Make them in __init__, and only set them in play().")

    def lend(self, streams: list) -> None:
        self._slots[:] = streams + self._resting[len(streams) :]

    def run(self) -> np.ndarray:
        self._process()
        return self.chunk


class Voice:
    """One copy of a patch, read like a file."""

    def __init__(self, player: Player, patch: Patch, streams: list) -> None:
        self.patch, self._player, self._streams = patch, player, streams
        self._owners = [stream.getStreamObject() for stream in streams]  # a stream does not keep its object alive
        self._modes = [part for part in vars(patch).values() if isinstance(part, Modes)]
        self._chunk = np.zeros(CHUNK, np.float32)
        self._unread = self._chunk[:0]
        self.wild = False

    def start(self, call: Call) -> tuple[float, float, float | None]:
        """Begin a call. Returns its attack, its length if left alone and its release, in seconds."""
        if sum(modes.mute() for modes in self._modes):
            self._player.lend(self._streams)
            self._player.run()
        self._unread, self.wild = self._chunk[:0], False
        lasts, attack, release = self.patch.play(call), self.patch.attack, self.patch.release
        if lasts is None and release is None:
            raise ValueError("with release = None, play() must return how many seconds the call rings")
        times = float(attack), math.inf if lasts is None else float(lasts), None if release is None else float(release)
        if not (0 <= times[0] <= 60 and times[1] >= 0 and 0 <= (times[2] or 0) <= 60):
            raise ValueError("attack and release must be 0 to 60 seconds, and play() must return 0 or more")
        return times

    def read(self, out: np.ndarray) -> None:
        """Fill `out` with the call's next samples. Once the patch has run wild, they are silence."""
        wanted, done = len(out), len(self._unread)
        if wanted <= done:
            out[:], self._unread = self._unread[:wanted], self._unread[wanted:]
            return
        out[:done], fresh = self._unread, out[done:]
        self._player.lend(self._streams)
        run = self._player.run
        while wanted - done > CHUNK:
            out[done : done + CHUNK] = run()
            done += CHUNK
        self._chunk[:] = run()
        out[done:], self._unread = self._chunk[: wanted - done], self._chunk[wanted - done :]
        if self.wild or not (_tame(self._chunk) and (len(fresh) <= CHUNK or _tame(fresh))):
            self.wild = True
            fresh[:] = self._chunk[:] = 0


def _tame(samples: np.ndarray) -> bool:
    """False also for NaN. Unlike `dot`, `vdot` does not warn of overflow."""
    return np.vdot(samples, samples) < WILD_RMS**2 * len(samples)
