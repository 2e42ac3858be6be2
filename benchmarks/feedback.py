"""The closed loop: each piece hears its own loudspeakers in an empty room, with echo removal and without."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from benchmarks._microphone import SPEAKERS, Loop
from ttaudio.engine import Engine, Setup
from ttaudio.settings.library import load_preset

# The preset, the room's reverberation time in seconds, the minutes that it plays, and how many seeds.
TRIALS = [
    ("forest", 0.6, 2, 3),
    ("swarm", 1.8, 2, 3),
    ("duet", 0.4, 2, 3),
    ("kotekan", 0.9, 2, 3),
    ("hocket", 1.4, 2, 3),
    ("gallery", 1.2, 60, 1),
]
FIRST_SEED = 11
QUICK_SECONDS = CONTROL_SECONDS = 30
BLOCK = 2048


def play(preset: str, decay: float, seconds: float, *, removal: bool = True, seed: int = 1) -> tuple[int, int]:
    """The agents' calls, and the calls taken for a person's. The microphone is moved half way."""
    setup = Setup(block=BLOCK, seed=seed, inputs=1, echo=SPEAKERS if removal else 0)
    with closing(Engine(load_preset(preset), setup)) as engine:
        loop = Loop(engine, decay, seed)
        humans = [event["human"] for event in loop.events(seconds / 2) if event["type"] == "call"]
        loop.move_microphone()
        humans += [event["human"] for event in loop.events(seconds) if event["type"] == "call"]
    return humans.count(False), humans.count(True)


def run(options) -> Iterator[str]:
    for preset, decay, minutes, seeds in TRIALS:
        seconds, seeds = (QUICK_SECONDS, 1) if options.quick else (60 * minutes, seeds)
        calls, phantoms = np.sum([play(preset, decay, seconds, seed=FIRST_SEED + n) for n in range(seeds)], axis=0)
        control = play(preset, decay, CONTROL_SECONDS, removal=False)[1]
        yield (
            f"{preset}, room of {decay} s: {phantoms} phantom calls in {seeds} x {seconds / 60:g} min "
            f"and {calls} calls; without echo removal, {control} in {CONTROL_SECONDS} s"
        )
