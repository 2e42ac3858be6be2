"""The closed loop: each piece hears its own loudspeakers in an empty room, with echo removal and without."""

from collections.abc import Iterator
from contextlib import closing

from benchmarks._microphone import SPEAKERS, Loop
from ttaudio.engine import Engine, Setup
from ttaudio.settings.library import load_preset

# The preset, the room's reverberation time in seconds, the minutes that it plays, and if the microphone is moved.
TRIALS = [
    ("gallery", 1.2, 60, False),
    ("gallery", 1.2, 60, True),
    ("forest", 0.6, 5, True),
    ("swarm", 1.8, 5, True),
    ("duet", 0.4, 5, True),
    ("kotekan", 0.9, 5, True),
]
QUICK_SECONDS = CONTROL_SECONDS = 30
BLOCK = 2048


def play(
    preset: str, decay: float, seconds: float, *, moved: bool = True, removal: bool = True, seed: int = 1
) -> tuple[int, int]:
    """The agents' calls, and the calls taken for a person's. A move comes half way."""
    setup = Setup(block=BLOCK, seed=seed, inputs=1, echo=SPEAKERS if removal else 0)
    with closing(Engine(load_preset(preset), setup)) as engine:
        loop = Loop(engine, decay, seed)
        humans = [event["human"] for event in loop.events(seconds / 2) if event["type"] == "call"]
        if moved:
            loop.move_microphone()
        humans += [event["human"] for event in loop.events(seconds) if event["type"] == "call"]
    return humans.count(False), humans.count(True)


def run(options) -> Iterator[str]:
    for preset, decay, minutes, moved in TRIALS:
        seconds = QUICK_SECONDS if options.quick else 60 * minutes
        calls, phantoms = play(preset, decay, seconds, moved=moved)
        control = play(preset, decay, CONTROL_SECONDS, moved=moved, removal=False)[1]
        yield (
            f"{preset}, room of {decay} s{', microphone moved' * moved}: "
            f"{phantoms} phantom calls in {seconds / 60:g} min and {calls} calls; "
            f"without echo removal, {control} in {CONTROL_SECONDS} s"
        )
