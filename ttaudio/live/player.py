"""Feeds the engine, block by block, for the audio callback. Nothing here waits, pickles, or uses a socket or disk."""

import math
import time
from collections.abc import Iterator
from queue import SimpleQueue
from typing import Any

import numpy as np

from ttaudio.commands import Command
from ttaudio.devices.drift import SeparateMicrophone
from ttaudio.devices.routes import Route
from ttaudio.devices.stream_clock import StreamClock
from ttaudio.engine import Engine, Setup
from ttaudio.files.cues import follow
from ttaudio.live.cushion import Cushion
from ttaudio.live.inbox import Inbox
from ttaudio.music.memory import Part
from ttaudio.settings.venue import Venue

REPORTS = 15  # a second
MEMORY_INTERVAL = 10  # seconds from the end of one memory to the beginning of the next
USUAL = 0.02  # the weight of each block in the usual time that one takes
PATIENCE = 0.03  # seconds that a report or a part of the memory waits for a block that is lighter than usual
FORGETTING = "forget", "forget_tunes"
ORDERS_PER_BLOCK = 64
STEPS = 2**23  # the mix is rounded as a take stores it, so that a replay removes the very same echo
DEAD_AFTER = 3  # seconds of nothing but zeros


def early_blocks(venue: Venue, period: float) -> int:
    """Calls are decided as they begin, so a note or an event can only leave early if the sound waits."""
    early = -min(
        venue.latency.midi if venue.midi.output is not None else 0, venue.latency.osc if venue.osc.output else 0
    )
    return math.ceil(max(early, 0) / period)


class Player:
    """Other threads only add to the inbox and take from `results`. A `stamp` is a `time.perf_counter()`.

    A block's results are handed over as it ends, so that the thread which sends them works between blocks.
    """

    def __init__(
        self,
        engine: Engine,
        setup: Setup,
        output: Route,
        microphone: Route | None,
        inbox: Inbox,
        *,
        held: int,
        ahead: bool,
    ) -> None:
        self.results: SimpleQueue[list[tuple]] = SimpleQueue()
        self.error: Exception | None = None
        self.latency = 0.0  # from a callback until its first sample is heard
        self._engine, self._setup = engine, setup
        self._orders = inbox.orders
        self._results: list[tuple] = []
        self._outputs = output.columns
        self._inputs = microphone.columns if microphone else None
        self._separate = SeparateMicrophone(inbox.microphone, setup.rate, setup.inputs, setup.block)
        self._period = setup.block / setup.rate
        self._clock = StreamClock()
        self._origin = 0.0  # the stamp at which the stream's time was 0
        silence = np.zeros((setup.block, len(output.channels)), np.float32)
        self.cushion = Cushion(self._make, silence, self._period, held=held, ahead=ahead)
        self._streaming = False
        self._loads: list[float] = []
        self._underflows = self._dropouts = 0  # the card's own, and all that have been reported
        self._last_signal = self._next_report = self._peak = 0.0
        self._usual = 0.0
        self._next_part: float = MEMORY_INTERVAL
        self._parts: Iterator[tuple[int, Part]] = enumerate(engine.memory_parts())

    @property
    def time(self) -> float:
        return self._engine.position / self._setup.rate

    def play(self, captured: np.ndarray | None, output: np.ndarray, status: Any) -> None:
        """The audio callback."""
        stamp = time.perf_counter()
        self._underflows += bool(status and status.output_underflow)
        heard = None if captured is None else captured[:, self._inputs].copy()
        output.fill(0)
        output[:, self._outputs] = self.cushion.exchange(heard, stamp)

    def _make(self, captured: np.ndarray | None, played: np.ndarray, stamp: float) -> np.ndarray | None:
        if self.error or self._engine.finished:
            return None
        began, mix = time.perf_counter(), None
        try:
            mix = self._block(captured, played, stamp)
            self._chores(time.perf_counter() - began)
            self._loads.append((time.perf_counter() - began) / self._period)
        except Exception as error:  # PortAudio would swallow it, or the thread would end, and leave us alive and silent
            self.error = error
        if self._results:
            self.results.put(self._results)
            self._results = []
        return mix

    def _cues(self) -> list[Command]:
        orders = [self._orders.popleft() for _ in range(min(len(self._orders), ORDERS_PER_BLOCK))]
        cues: list[Command] = []
        start = self._origin + self.time
        for order in orders:
            match order:
                case "note", stamp, data, port:
                    # A block's delay for every note keeps the spacing between them.
                    late = min(max(stamp - start + self._period, 0), self._period * 0.999)
                    cues.append(("note", late, data.hex(), port))
                case "sent", stamp, data:
                    cues.append(("sent", stamp - start, data.hex()))
                case "sync", stamp, beat, tempo:
                    cues.append(("sync", stamp + self._setup.venue.latency.sync - start - self.latency, beat, tempo))
                case "stream", wanted:
                    self._streaming = wanted
                case "control", name, *_ if name in FORGETTING:  # what has been gathered must not be saved
                    self._parts, self._next_part = enumerate(self._engine.memory_parts()), self.time
                    cues.append(order)
                case _:
                    cues.append(order)
        return cues

    def _block(self, captured: np.ndarray | None, played: np.ndarray, stamp: float) -> np.ndarray:
        self._origin = self._clock.origin(stamp, self.time)
        cues = self._cues()
        messages = follow(self._engine, cues)
        microphone = self._microphone(captured, stamp)
        start = self.time
        mix, events = self._engine.process(microphone, played if self._setup.echo else None, messages)
        mix = np.rint(mix * STEPS) / STEPS
        self._peak = max(self._peak, abs(mix).max())
        if self._streaming:
            self._results.append(("block", start, mix, microphone, cues))
        if events:
            self._results.append(("events", self._origin + self.latency, events))
        return mix

    def _microphone(self, captured: np.ndarray | None, stamp: float) -> np.ndarray | None:
        if not self._setup.inputs:
            return None
        samples = self._separate.pull(stamp) if captured is None else captured
        if samples.any():
            self._last_signal = self.time
        return samples

    def _chores(self, taken: float) -> None:
        """One at most, and if possible after a block that has `taken` less time than usual."""
        self._usual += USUAL * (taken - self._usual)
        now = self.time if taken <= self._usual else self.time - PATIENCE
        if now >= self._next_report or self._engine.finished:
            self._report()
        elif now >= self._next_part:
            part = next(self._parts, None)
            self._results.append(("memory part", *part) if part else ("memory whole",))
            self._next_part = self.time if part else self.time + MEMORY_INTERVAL
            if not part:
                self._parts = enumerate(self._engine.memory_parts())

    def _report(self) -> None:
        self._next_report = self.time + 1 / REPORTS
        dead = bool(self._setup.inputs) and self.time - self._last_signal > DEAD_AFTER
        state = self._engine.state() | {"peak": float(self._peak)}
        dropouts = self._underflows + self.cushion.missed
        self._results.append(("report", state, self._loads, dropouts - self._dropouts, dead, self._engine.problems))
        self._loads, self._dropouts, self._peak = [], dropouts, 0.0
