"""A day in the gallery, as fast as it will go; then twenty real minutes with the sound card and engine killed."""

import os
import random
import signal
import time
from argparse import Namespace
from collections import Counter, deque
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks._stage import sound_card
from tests.show import Show
from ttaudio.engine import Engine, Setup
from ttaudio.hearing.heard import Message
from ttaudio.settings.library import load_preset


def run(options: Namespace) -> Iterator[str]:
    yield from a_day(hour=30 if options.quick else 3600)
    yield from with_kills(30 if options.quick else 1200)


def resident(pid: int) -> float:
    """In MB."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def visitors(rng: random.Random) -> Iterator[list[Message]]:
    """Each plays a few phrases in their own register, on a port of their own."""
    now = 0.0
    for number in count():
        now += rng.expovariate(1 / 20)
        home, notes, port = rng.randint(40, 85), [], f"visitor {number}"
        for _ in range(rng.randint(1, 4)):
            for _ in range(rng.randint(1, 7)):
                key, held = home + rng.randint(-5, 5), rng.uniform(0.1, 0.5)
                notes += [Message(now, bytes([0x90, key, 80]), port), Message(now + held, bytes([0x80, key, 0]), port)]
                now += held + rng.uniform(0.02, 0.2)
            now += rng.uniform(1, 6)
        yield notes


def a_day(hour: float) -> Iterator[str]:
    engine = Engine(load_preset("gallery"), Setup(block=1024, seed=1))
    arrivals, waiting = visitors(random.Random(1)), deque[Message]()
    hours, memory, broken, began = [], [], 0, time.process_time()
    for number in range(1, 25):
        tally: Counter[str] = Counter()
        while engine.now < number * hour:
            if not waiting:
                waiting.extend(next(arrivals))
            messages = []
            while waiting and waiting[0].time < engine.now + engine.setup.block / engine.setup.rate:
                messages.append(waiting.popleft())
            sound, events = engine.process(messages=messages)
            broken += not np.isfinite(sound).all()
            for event in events:
                tally["visits"] += event["type"] == "join" and event["human"]
                if event["type"] == "call" and not event["human"]:
                    tally.update(["calls"] if event["clash"] else ["calls", "solos"])
        hours.append(tally)
        memory.append(resident(os.getpid()))
    engine.close()
    first, last = hours[0], hours[-1]
    yield (
        f"{24 * hour:.0f} s of `gallery` with {sum(tally['visits'] for tally in hours)} visits by MIDI, "
        f"at {24 * hour / (time.process_time() - began):.0f}x real time; blocks with a non-finite sample: {broken}"
    )
    growth = max(memory) / memory[0]
    yield f"  memory: {memory[0]:.0f} MB after the first 24th, later at most {growth:.3f}x (target 1.05)"
    yield (
        f"  calls that are solos: {first['solos']} of {first['calls']} in the first 24th, "
        f"{last['solos']} of {last['calls']} in the last"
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
                show.reaches(sounding=False)
                jack.start()
                began = time.monotonic()
            else:
                began = time.monotonic()
                os.kill(show.children()["engine"], signal.SIGKILL if harm == "engine killed" else signal.SIGSTOP)
            show.reaches(sounding=True, restarts=turn + 1)
            recoveries[harm].append(time.monotonic() - began)
            silent += not jack.record(folder / "card.wav", 3, "PortAudio:out_0").any()
            memory.append(resident(show.process.pid))
            time.sleep(max(ends - time.monotonic(), 0))
    yield f"{seconds} s on JACK: silent after {silent} of {len(memory)} recoveries"
    for harm, times in recoveries.items():
        yield f"  {harm} {len(times)} times: sounding again within {max(times):.1f} s (target 5)"
    yield f"  the supervisor's memory: {memory[0]:.0f} MB, later at most {max(memory) / memory[0]:.3f}x"
