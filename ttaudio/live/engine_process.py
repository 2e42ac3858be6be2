"""The process in which the engine has the sound card to itself."""

import gc
import threading
import time
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from queue import Empty
from typing import Any

import numpy as np

from ttaudio.devices import cards
from ttaudio.devices.portaudio import latencies
from ttaudio.devices.routes import DESKTOP, Device, DeviceError, NoSoundCard, Route
from ttaudio.engine import Engine, Setup
from ttaudio.files.cues import follow
from ttaudio.files.recording import Conditions
from ttaudio.live import round_trip
from ttaudio.live.channel import Orphaned, Parent, run_child
from ttaudio.live.cushion import cushion_blocks
from ttaudio.live.inbox import Inbox
from ttaudio.live.plan import Job, UnusableMemory
from ttaudio.live.player import Player, early_blocks
from ttaudio.live.system import hurry
from ttaudio.live.waiting import wait_for
from ttaudio.settings.venue import Audio

NO_CARD = Device(name="", channels=0, rate=0)
PATIENCE = 0.02  # seconds between looks at a player that has nothing to say
EVENTS_AT_ONCE = 64  # well within a datagram
LAST_FADE = 0.3  # when the parent has gone
FULL_COLLECTION = 10_000  # young collections before a full one: days, where Python would wait minutes
MOST_PIECES = 100  # then a fresh process takes over, so whatever a patch leaks is given back


class Card:
    """The open stream, or a timer in its place. It stays open while one player follows another.

    A microphone on the sound card shares its stream and its clock. Any other gets a process of its own.
    """

    def __init__(self, output: Route, microphone: Route | None, audio: Audio) -> None:
        self.output, self._block = output, audio.block
        self.microphone = microphone if microphone and microphone.shares_stream(output) else None
        self.input_latency = self.latency = 0.0
        self._player: Player | None = None
        self._stream, self._started = None, False
        if output.device is not NO_CARD:
            callback = self._duplex if self.microphone else self._playback
            self._stream = cards.open_stream(output, self.microphone, audio.block, callback)
            self.input_latency, self.latency = latencies(self._stream, audio.block / output.rate)
        if audio.input is None:
            self.input_latency = 0.0
        elif not self.microphone:
            self.input_latency = round_trip.separate_latency(microphone, output, audio.block, self.latency)

    @property
    def names(self) -> tuple[str | None, str | None]:
        return self.output.name if self._stream else None, self.microphone.name if self.microphone else None

    @property
    def strict_latency(self) -> float | None:
        """None for the timer and a desktop's server, which forgive a late block."""
        return self.latency if self._stream and self.output.device.system != DESKTOP else None

    def rest(self) -> None:
        self._player = None

    def play(self, player: Player) -> None:
        hurry()
        player.cushion.start()
        self._player = player
        if not self._started:
            self._started = True
            self._stream.start() if self._stream else threading.Thread(target=self._run_on_timer, daemon=True).start()

    def _duplex(self, captured: np.ndarray | None, output: np.ndarray, _frames: int, _times: Any, status: Any) -> None:
        player.play(captured, output, status) if (player := self._player) else output.fill(0)

    def _playback(self, output: np.ndarray, _frames: int, _times: Any, status: Any) -> None:
        self._duplex(None, output, _frames, _times, status)

    def _run_on_timer(self) -> None:
        unheard, due = np.zeros((self._block, self.output.width), np.float32), time.perf_counter()
        while True:
            self._duplex(None, unheard, self._block, None, None)
            due = max(due + self._block / self.output.rate, time.perf_counter() - 0.25)
            time.sleep(max(due - time.perf_counter(), 0))


def work(parent: Parent, job: Job) -> None:
    orders: list[tuple] = []
    output = wait_for(lambda: _output(parent, job), parent, orders) if job.patient else _output(parent, job)
    if output is None:
        return
    card = Card(output, _microphone(job, output), job.venue.audio)
    # A collection stops the callback too. So modules are never walked, and a playing engine hardly ever.
    import_module("ttaudio.sound.synthesizer")
    gc.freeze()
    gc.set_threshold(*gc.get_threshold()[:2], FULL_COLLECTION)
    inbox = Inbox(orders)
    inbox.listen(parent)
    for _ in range(MOST_PIECES):
        _perform(parent, job, card, inbox)
        if not (following := _next_job(parent, inbox)):
            break
        job = following
    time.sleep(card.latency + job.venue.audio.block / output.rate)  # the last block is still on its way


def _perform(parent: Parent, job: Job, card: Card, inbox: Inbox) -> None:
    """Play one piece to its end.

    Its engine is built while the card plays silence. Beside a sounding one, building would cause dropouts.
    """
    period = job.venue.audio.block / card.output.rate
    cushion = cushion_blocks(job, period, card.strict_latency, len(card.output.channels))
    held = max(cushion, early_blocks(job.venue, period))
    setup = _setup(job, card.output, card.microphone, card.input_latency + card.latency, held * period)
    engine = _engine(job, setup)
    player = Player(engine, setup, card.output, card.microphone, inbox, held=held, ahead=cushion > 0)
    inbox.orders.appendleft(("stream", job.streaming))
    player.latency = card.latency + held * period + job.venue.latency.audio
    card.rest()
    gc.collect()  # the last piece
    inbox.playing = True
    card.play(player)
    parent.send("started", *card.names, player.latency, Conditions.of(setup, delay=(1 + held) * setup.block))
    try:
        _relay(parent, player, inbox)
    except Orphaned:
        inbox.orders.append(("stop", LAST_FADE))
        time.sleep(LAST_FADE + 0.1)
        raise
    player.cushion.close()
    inbox.playing = False
    inbox.microphone.clear()
    parent.wire.send("midi_out", "finished")
    parent.send("memory", engine.memory())
    parent.send("finished")
    parent.push()
    engine.close()


def _next_job(parent: Parent, inbox: Inbox) -> Job | None:
    while True:
        parent.push()
        with suppress(Empty):
            return inbox.jobs.get(timeout=PATIENCE)


def _output(parent: Parent, job: Job) -> Route:
    audio, space = job.venue.audio, job.venue.space
    timer = Route(NO_CARD, audio.rate or cards.RATE, tuple(range(1, space.count + 1)))
    if audio.output == cards.PAGE:
        return timer
    try:
        return cards.output_route(audio, space)
    except NoSoundCard as error:
        if audio.output or job.needs_card:
            raise
        parent.send("speakerless", error)
        return timer


def _microphone(job: Job, output: Route) -> Route | None:
    if job.venue.audio.input is None:
        return None
    try:
        return cards.input_route(job.venue.audio, output.rate)
    except DeviceError:
        if job.patient:
            return None
        raise


def _setup(job: Job, output: Route, microphone: Route | None, latency: float, held: float) -> Setup:
    venue, audio, loudspeakers = job.venue, job.venue.audio, len(output.channels)
    if loudspeakers != venue.space.count:
        venue = venue.model_copy(update={"space": venue.space.model_copy(update={"channels": loudspeakers})})
    visited = audio.input is not None or venue.midi.input is not None
    if visited:
        seconds = round_trip.measured(venue) or max(latency + venue.latency.audio, 0)
        venue = venue.model_copy(update={"round_trip": seconds + held})
    setup = Setup(
        rate=output.rate,
        block=audio.block,
        seed=job.seed,
        duration=job.duration,
        brief_ending=visited,
        learning=job.learning,
        venue=venue,
        patch_folders=job.patch_folders,
        samples=job.samples,
        material=job.material,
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


def _relay(parent: Parent, player: Player, inbox: Inbox) -> None:
    """Only results keep the supervisor content, and only blocks that were played give results."""
    while not player.cushion.done or not player.results.empty() or player.error:
        parent.push()
        if error := player.error or inbox.error:
            raise error
        with suppress(Empty):
            for result in player.results.get(timeout=PATIENCE):
                if result[0] == "events":
                    _, origin, events = result
                    for first in range(0, len(events), EVENTS_AT_ONCE):
                        parent.wire.send("midi_out", "events", origin, events[first : first + EVENTS_AT_ONCE])
                parent.send(*result)


if __name__ == "__main__":
    run_child(work)
