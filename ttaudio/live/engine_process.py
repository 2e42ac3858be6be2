"""The process in which the engine has the sound card to itself."""

import gc
import threading
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ttaudio.engine import Engine, Setup
from ttaudio.io import devices
from ttaudio.io.cues import follow
from ttaudio.io.devices import DeviceError, NoSoundCard, Route
from ttaudio.io.recording import Conditions
from ttaudio.live.channel import Orphaned, Parent, Wire, hurry, run_child
from ttaudio.live.plan import Job, UnusableMemory
from ttaudio.live.player import Player, held_blocks
from ttaudio.live.waiting import wait_for

NO_CARD = -1
POLL = 0.005
LAST_FADE = 0.3  # when the parent has gone


def work(parent: Parent, job: Job, midi: Wire, far_microphone: Wire) -> None:
    orders: list[tuple] = []
    output = wait_for(lambda: _output(parent, job), parent, orders) if job.patient else _output(parent, job)
    if output is None:
        return
    microphone = _own_microphone(job, output)
    stream, latencies = None, (0.0, 0.0)
    if output.index != NO_CARD:
        # Opened first, because the engine needs its latency. It calls back only once started, when `play` exists.
        stream = devices.open_stream(output, microphone, job.venue.audio.block, lambda *block: play(*block))
        latencies = stream.latency if microphone else (0.0, stream.latency)
    period = job.venue.audio.block / output.rate
    held = held_blocks(job.venue, period)
    setup = _setup(job, output, microphone, sum(latencies), held * period)
    engine = _engine(job, setup)
    player = Player(engine, setup, output, microphone, (midi, far_microphone))
    play: Callable[..., None] = player.duplex if microphone else player.playback
    player.orders.extend([("stream", job.streaming), *orders])
    player.latency = latencies[1] + held * period + job.venue.latency.audio
    gc.collect()
    gc.freeze()  # later collections then have next to nothing to walk
    midi.clear()
    far_microphone.clear()
    hurry()
    if stream:
        stream.start()
    else:
        threading.Thread(target=_run_on_timer, args=(player, output, setup.block), daemon=True).start()
    conditions = Conditions.of(setup, delay=(1 + held) * setup.block)
    parent.send("started", stream and output.name, microphone and microphone.name, player.latency, conditions)
    try:
        _relay(parent, player, engine)
    except Orphaned:
        player.orders.append(("stop", LAST_FADE))
        time.sleep(LAST_FADE + 0.1)
        raise
    time.sleep(max(player.latency, 0) + period)  # the last block is still on its way
    for result in player.results:
        parent.send(*result)
    parent.send("memory", engine.memory())
    parent.send("finished")


def _output(parent: Parent, job: Job) -> Route:
    audio, space = job.venue.audio, job.venue.space
    try:
        return devices.output_route(audio, space)
    except NoSoundCard as error:
        if audio.output or job.needs_card:
            raise
        parent.send("speakerless", error)
        return Route(NO_CARD, "", audio.rate or devices.RATE, tuple(range(1, space.count + 1)))


def _own_microphone(job: Job, output: Route) -> Route | None:
    """One on the sound card shares its stream and its clock. Any other gets a process of its own."""
    if job.venue.audio.input is None:
        return None
    try:
        route = devices.input_route(job.venue.audio, output.name, output.rate)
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
    inputs = microphone.channels if microphone else audio.inputs or devices.DEFAULT_INPUTS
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


def _relay(parent: Parent, player: Player, engine: Engine) -> None:
    """Only results keep the supervisor content, and only blocks that were played give results."""
    while not engine.finished:
        player.orders.extend(parent.receive(POLL))
        if player.error:
            raise player.error
        while player.results:
            parent.send(*player.results.popleft())


def _run_on_timer(player: Player, output: Route, block: int) -> None:
    unheard, due = np.zeros((block, output.width), np.float32), time.monotonic()
    while True:
        player.playback(unheard, block, None, None)
        due = max(due + block / output.rate, time.monotonic() - 0.25)
        time.sleep(max(due - time.monotonic(), 0))


if __name__ == "__main__":
    run_child(work)
