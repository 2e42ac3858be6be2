"""The process in which the engine has the sound card to itself."""

import gc
import threading
import time
from dataclasses import replace
from typing import Any

import numpy as np

from ttaudio.devices import cards
from ttaudio.devices.cards import DeviceError, NoSoundCard, Route
from ttaudio.engine import Engine, Setup
from ttaudio.files.cues import follow
from ttaudio.files.recording import Conditions
from ttaudio.live.channel import Orphaned, Parent, Wire, hurry, run_child
from ttaudio.live.plan import Job, UnusableMemory
from ttaudio.live.player import Player, held_blocks
from ttaudio.live.waiting import wait_for

NO_CARD = -1
POLL = 0.005
LAST_FADE = 0.3  # when the parent has gone
MOST_PIECES = 100  # then a fresh process takes over, so whatever a patch leaks is given back


class Card:
    """The open stream, or a timer in its place. It stays open while one player follows another."""

    def __init__(self, output: Route, microphone: Route | None, block: int) -> None:
        self.output, self.microphone, self._block = output, microphone, block
        self.latencies = 0.0, 0.0  # in, out
        self._player: Player
        self._stream, self._started = None, False
        if output.index != NO_CARD:
            self._stream = cards.open_stream(output, microphone, block, self._duplex if microphone else self._playback)
            self.latencies = self._stream.latency if microphone else (0.0, self._stream.latency)

    @property
    def names(self) -> tuple[str | None, str | None]:
        return self.output.name if self._stream else None, self.microphone.name if self.microphone else None

    def play(self, player: Player) -> None:
        self._player = player
        if not self._started:
            self._started = True
            hurry()
            self._stream.start() if self._stream else threading.Thread(target=self._run_on_timer, daemon=True).start()

    def _duplex(self, captured: np.ndarray, output: np.ndarray, _frames: int, _times: Any, status: Any) -> None:
        self._player.play(captured, output, status)

    def _playback(self, output: np.ndarray, _frames: int, _times: Any, status: Any) -> None:
        self._player.play(None, output, status)

    def _run_on_timer(self) -> None:
        unheard, due = np.zeros((self._block, self.output.width), np.float32), time.monotonic()
        while True:
            self._player.play(None, unheard, None)
            due = max(due + self._block / self.output.rate, time.monotonic() - 0.25)
            time.sleep(max(due - time.monotonic(), 0))


def work(parent: Parent, job: Job, midi: Wire, far_microphone: Wire) -> None:
    orders: list[tuple] = []
    output = wait_for(lambda: _output(parent, job), parent, orders) if job.patient else _output(parent, job)
    if output is None:
        return
    card = Card(output, _own_microphone(job, output), job.venue.audio.block)
    for _ in range(MOST_PIECES):
        orders = _perform(parent, job, card, (midi, far_microphone), orders)
        if not (following := _next_job(parent, orders)):
            break
        job = following
    time.sleep(card.latencies[1] + job.venue.audio.block / output.rate)  # the last block is still on its way


def _perform(parent: Parent, job: Job, card: Card, wires: tuple[Wire, Wire], orders: list[tuple]) -> list[tuple]:
    """Play one piece to its end, and return the orders that came too late for it.

    Its engine is built while the card plays silence. Beside a sounding one, building would cause dropouts.
    """
    period = job.venue.audio.block / card.output.rate
    held = held_blocks(job.venue, period)
    setup = _setup(job, card.output, card.microphone, sum(card.latencies), held * period)
    engine = _engine(job, setup)
    player = Player(engine, setup, card.output, card.microphone, wires)
    player.orders.extend([("stream", job.streaming), *orders])
    player.latency = card.latencies[1] + held * period + job.venue.latency.audio
    gc.collect()
    gc.freeze()  # later collections then have next to nothing to walk
    for wire in wires:
        wire.clear()
    card.play(player)
    parent.send("started", *card.names, player.latency, Conditions.of(setup, delay=(1 + held) * setup.block))
    try:
        _relay(parent, player)
    except Orphaned:
        player.orders.append(("stop", LAST_FADE))
        time.sleep(LAST_FADE + 0.1)
        raise
    wires[0].send("finished")
    parent.send("memory", engine.memory())
    parent.send("finished")
    engine.close()
    return list(player.orders)


def _next_job(parent: Parent, orders: list[tuple]) -> Job | None:
    """The parent's answer to `finished`. Its orders meanwhile are kept, but for those that ended the last piece."""
    while True:
        for order in parent.receive(1):
            if order[0] == "job":
                orders[:] = [kept for kept in orders if kept[0] != "stop"]
                return order[1]
            orders.append(order)


def _output(parent: Parent, job: Job) -> Route:
    audio, space = job.venue.audio, job.venue.space
    try:
        return cards.output_route(audio, space)
    except NoSoundCard as error:
        if audio.output or job.needs_card:
            raise
        parent.send("speakerless", error)
        return Route(NO_CARD, "", audio.rate or cards.RATE, tuple(range(1, space.count + 1)))


def _own_microphone(job: Job, output: Route) -> Route | None:
    """One on the sound card shares its stream and its clock. Any other gets a process of its own."""
    if job.venue.audio.input is None:
        return None
    try:
        route = cards.input_route(job.venue.audio, output.name, output.rate)
    except DeviceError:
        if job.patient:
            return None
        raise
    return route if (route.index, route.rate) == (output.index, output.rate) else None


def _setup(job: Job, output: Route, microphone: Route | None, latency: float, held: float) -> Setup:
    venue, audio, loudspeakers = job.venue, job.venue.audio, len(output.channels)
    if loudspeakers != venue.space.count:
        venue = venue.model_copy(update={"space": venue.space.model_copy(update={"channels": loudspeakers})})
    visited = audio.input is not None or venue.midi.input is not None
    if visited:
        round_trip = venue.round_trip or max(latency + venue.latency.audio, 0)
        venue = venue.model_copy(update={"round_trip": round_trip + held})
    setup = Setup(
        rate=output.rate,
        block=audio.block,
        seed=job.seed,
        duration=job.duration,
        brief_ending=visited,
        learning=job.learning,
        venue=venue,
        patch_folders=job.patch_folders,
    )
    if audio.input is None:
        return setup
    inputs = microphone.channels if microphone else audio.inputs or cards.DEFAULT_INPUTS
    return replace(setup, inputs=len(inputs), echo=loudspeakers if audio.echo else 0)


def _engine(job: Job, setup: Setup) -> Engine:
    try:
        engine = Engine(job.preset, setup, job.memory)
    except Exception as error:
        if job.memory is None:
            raise
        Engine(job.preset, setup)  # raises again unless the memory is to blame
        raise UnusableMemory(str(error)) from error
    follow(engine, job.cues)
    return engine


def _relay(parent: Parent, player: Player) -> None:
    """Only results keep the supervisor content, and only blocks that were played give results."""
    while not player.done or player.results:
        player.orders.extend(parent.receive(POLL))
        if player.error:
            raise player.error
        while player.results:
            parent.send(*player.results.popleft())


if __name__ == "__main__":
    run_child(work)
