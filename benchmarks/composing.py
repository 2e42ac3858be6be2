"""What a dense scale costs the band, and how long the desk keeps the audio callback."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial

from ttaudio.music.band import Band
from ttaudio.settings.library import load_preset

SECONDS = 150


def cpu_ms(work: Callable[[], object], times: int = 1) -> float:
    start = time.process_time()
    for _ in range(times):
        work()
    return 1000 * (time.process_time() - start) / times


def run(options: Namespace) -> Iterator[str]:
    yield f"| scale | deciding {SECONDS} s of procession | against major |\n|---|---|---|"
    scales = {"major": "major"} | {f"{n} equal steps": [1200 * i / n for i in range(n)] for n in (24, 240)}
    costs = {}
    for name, scale in scales.items():
        preset = load_preset("procession", settings=[("harmony.scale", scale)])
        costs[name] = min(cpu_ms(partial(Band(preset).advance, SECONDS)) for _ in range(3))
        yield f"| {name} | {costs[name]:.0f} ms | {costs[name] / costs['major']:.2f} |"
    yield "\n| agents | reporting the state | taking up a saved preset |\n|---|---|---|"
    for agents in (16, 160):
        band = Band(load_preset("procession", agents=agents))
        band.advance(5)
        state, revise = cpu_ms(band.desk.state, 200), cpu_ms(partial(band.conductor.revise, band.preset), 200)
        yield f"| {agents} | {state:.2f} ms | {revise:.2f} ms |"
