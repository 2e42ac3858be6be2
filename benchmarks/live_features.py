"""What each feature costs live, on a usual input and on one ten times as large, against the same piece without it."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import features
from benchmarks._stage import sound_card
from tests.jack import Jack
from tests.show import Show

RATE = 48_000
TURN, NOTE = 3 * RATE // 2, RATE // 6  # frames in each person's turn, and in each of their five notes

Words = Callable[[Jack, Path, int, bool], list]  # a command's, for an input of this size or for the baseline


class Cost(NamedTuple):
    start: float
    load: float
    peak: float
    missed: int


def as_rendered(make: Callable[[Path, int], tuple[dict, dict]]) -> Words:
    def words(_: Jack, folder: Path, size: int, baseline: bool) -> list:
        job = make(folder, size)[baseline]
        return [job["preset"], *(["--memory", "learned.json"] if "memory" in job else [])]

    return words


def people(jack: Jack, _: Path, count: int, baseline: bool) -> list:
    """Each has a keyboard, and they take turns at the phrases that one person plays in the baseline."""
    count = 1 if baseline else count
    for person in range(count):
        notes = [(person * TURN + at * NOTE, 58 + (person + 2 * at) % 12, NOTE - 100) for at in range(5)]
        jack.client("jack_midiseq", f"keys{person}", count * TURN, *(word for note in notes for word in note))
    return ["duet", "--midi", "keys"]


def take(jack: Jack, _: Path, channels: int, baseline: bool) -> list:
    """A take streams to disk, so it is its width and not its length that a block pays for."""
    jack.stop()
    jack.channels = channels
    jack.start()
    recording = [] if baseline else ["--record", "take.wav", "--record-inputs"]
    return ["duet", "--mic", "--outputs", f"1-{channels}", *recording]


FEATURES: list[tuple[str, int, Words, str]] = [
    ("`material` of {} notes", 1000, as_rendered(features.material), "none"),
    ("a memory that has heard {} tunes", 24, as_rendered(features.memory), "none"),
    ("{} recordings of 4 s", 30, as_rendered(features.samples), "the patch `voice`"),
    ("{} people by MIDI", 3, people, "one"),
    ("recording {} channels and a microphone", 2, take, "not recording"),
]


def played(make: Words, size: int, seconds: float, *, baseline: bool) -> Cost:
    with sound_card(256) as (jack, folder):
        preset, *words = make(jack, folder, size, baseline)
        began = time.monotonic()
        with Show(folder, "--seed", 1, *words, preset=preset, env=jack.env) as show:
            before, start, loads = show.reaches(sounding=True), time.monotonic() - began, []
            while time.monotonic() < began + start + seconds:
                time.sleep(0.5)
                loads.append((status := show.status())["load"])
    assert not status["restarts"], show.output
    return Cost(start, sum(loads) / len(loads), status["peak_load"], status["dropouts"] - before["dropouts"])


def run(options: Namespace) -> Iterator[str]:
    yield "| feature | baseline | first sound | load | 99.9% of blocks | missed |\n|---|---|---|---|---|---|"
    for name, usual, make, baseline in FEATURES:
        for size in (usual,) if options.quick else (usual, 10 * usual):
            seconds = 5 if options.quick else 45 if make is people else 15
            ours, plain = (played(make, size, seconds, baseline=without) for without in (False, True))
            start, load = f"{ours.start:.1f} s, {ours.start / plain.start:.1f}x", f"{ours.load:.0%}"
            figures = f"{start} | {load}, {ours.load / plain.load:.1f}x | {ours.peak:.0%} | {ours.missed}"
            yield f"| {name.format(size)} | {baseline} | {figures} |"
