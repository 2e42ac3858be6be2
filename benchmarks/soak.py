"""A day's opening in a noisy gallery, as fast as it will go; then twenty real minutes of killed cards and engines."""

import json
import os
import random
import signal
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from benchmarks._microphone import RATE, clap, note, scene, talk
from benchmarks._stage import sound_card
from tests.show import Show
from ttaudio.engine import Engine, Setup
from ttaudio.hearing.heard import Message
from ttaudio.settings.library import load_preset

HOURS = 8  # a day's opening
BLOCK = 1024
NOISE_SECONDS = 61
HOMES = 50, 55, 62, 67, 72
STEPS, LENGTHS = (-5, -3, -1, 0, 2, 4, 5, 7), (0.2, 0.3, 0.45, 0.7)  # of a visitor's tune, in semitones and seconds


def run(options: Namespace) -> Iterator[str]:
    yield from a_day(hour=45 if options.quick else 3600)
    yield from with_kills(30 if options.quick else 1200)


def resident(pid: int) -> float:
    """In MB."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def noise(rng: np.random.Generator) -> np.ndarray:
    """A minute of a busy room, to be looped: ventilation, three people talking, and a few claps."""
    air = lfilter([1], [1, -0.95], rng.normal(0, 0.002, NOISE_SECONDS * RATE))
    sounds = [(rng.uniform(0, 50), 0.3 * talk(8, rng, pitch)) for pitch in (45, 52, 58)]
    sounds += [(rng.uniform(0, 59), clap(rng)) for _ in range(3)]
    return (air + scene(NOISE_SECONDS, sounds)).astype(np.float32)


def visits(rng: random.Random) -> Iterator[tuple[float, int | None, str | None]]:
    """Stretches of seconds, with a key and a MIDI port. Each visitor sings or plays their own tune a few times over."""
    for number in count():
        yield rng.expovariate(1 / 30), None, None
        home, port = rng.choice(HOMES), rng.choice([None, f"visitor {number}"])
        tune = [(home + rng.choice(STEPS), rng.choice(LENGTHS)) for _ in range(rng.randint(4, 9))]
        for _ in range(rng.randint(1, 4)):
            for key, held in tune:
                yield from ((held, key, port), (0.05, None, None))
            yield rng.uniform(1, 6), None, None


def blocks(seed: int) -> Iterator[tuple[np.ndarray, list[Message]]]:
    """All its sounds are made first, so that any later growth in memory is the engine's."""
    room = cycle(noise(np.random.default_rng(seed))[: NOISE_SECONDS * RATE // BLOCK * BLOCK].reshape(-1, BLOCK))
    keys = {home + step for home in HOMES for step in STEPS}
    sung = {(key, held): note(key, held).astype(np.float32) for key in keys for held in LENGTHS}
    position = 0
    for seconds, key, port in visits(random.Random(seed)):
        starts = range(0, round(seconds * RATE), BLOCK)
        for start in starts:
            block, messages = next(room).copy(), []
            if key and port and start in (0, starts[-1]):
                messages = [Message(position / RATE, bytes([0x90, key, 0 if start else 80]), port)]
            elif key and not port:
                voice = sung[key, seconds][start : start + BLOCK]
                block[: len(voice)] += voice
            position += BLOCK
            yield block[:, None], messages


def a_day(hour: float) -> Iterator[str]:
    engine, heard = Engine(load_preset("gallery"), Setup(block=BLOCK, seed=1, inputs=1)), blocks(1)
    hours, memory, broken = [], [], 0
    for number in range(1, HOURS + 1):
        tally: Counter[str] = Counter()
        began = time.process_time()
        while engine.now < number * hour:
            microphone, messages = next(heard)
            sound, events = engine.process(microphone, messages=messages)
            broken += not np.isfinite(sound).all()
            for event in events:
                tally["visits"] += event["type"] == "join" and event["human"]
                if event["type"] == "call" and not event["human"]:
                    tally.update(calls=1, solos=not event["clash"], quoted=event.get("origin", "").startswith("human"))
        learned = engine.memory()
        tally.update(speed=round(hour / (time.process_time() - began)), bytes=len(json.dumps(learned)))
        tally.update(tunes=len(learned["pieces"]["gallery"].get("tunes", ())))
        hours.append(tally)
        memory.append(resident(os.getpid()))
    engine.close()
    yield (
        f"{HOURS} x {hour:.0f} s of `gallery` in a noisy room, with {sum(tally['visits'] for tally in hours)} arrivals "
        f"by microphone and MIDI; blocks with a non-finite sample: {broken}"
    )
    yield f"  memory: {memory[0]:.0f} MB at first, later at most {max(memory) / memory[0]:.3f}x (target 1.05)"
    for name, tally in ("first", hours[0]), ("last", hours[-1]):
        yield (
            f"  the {name} part: {tally['speed']}x real time; of {tally['calls']} calls, {tally['solos']} are solos "
            f"and {tally['quoted']} sing a visitor's tune; {tally['tunes']} tunes kept in {tally['bytes'] // 1000} kB"
        )


def with_kills(seconds: float) -> Iterator[str]:
    recoveries: dict[str, list[float]] = {"engine killed": [], "engine hung": [], "server killed": []}
    silent, memory = 0, []
    with (
        sound_card(256) as (jack, folder),
        Show(folder, "--device", "system", "--mic", "--midi", command="gallery", env=jack.env) as show,
    ):
        show.reaches(sounding=True)
        for turn in range(max(round(seconds / 30), 3)):
            ends = time.monotonic() + min(30, seconds / 3)
            harm = list(recoveries)[turn % 3]
            if harm == "server killed":
                jack.stop(kill=True)
                show.reaches(playing=False)
                jack.start()
                began = time.monotonic()
            else:
                began = time.monotonic()
                os.kill(show.children()["engine"], signal.SIGKILL if harm == "engine killed" else signal.SIGSTOP)
            show.reaches(playing=True, restarts=turn + 1)
            recoveries[harm].append(time.monotonic() - began)
            silent += not jack.record(folder / "card.wav", 3, "PortAudio:out_0").any()
            memory.append(resident(show.process.pid))
            time.sleep(max(ends - time.monotonic(), 0))
    yield f"{seconds} s on JACK: silent after {silent} of {len(memory)} recoveries"
    for harm, times in recoveries.items():
        yield f"  {harm} {len(times)} times: sounding again within {max(times):.1f} s (target 5)"
    yield f"  the supervisor's memory: {memory[0]:.0f} MB, later at most {max(memory) / memory[0]:.3f}x"
