"""A long piece's sound, made in stretches side by side.

A stretch is the calls that begin in a fixed span, each played to the end of its reverberation by a synthesizer made for
that stretch alone. Where stretches overlap they are added. So nothing depends on which worker takes which.
"""

import threading
import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, cycle, islice, repeat
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ttaudio.errors import UserError
from ttaudio.events import Record
from ttaudio.offline.hurrying import hurried
from ttaudio.sound.agenda import Order
from ttaudio.sound.studio import Studio

if TYPE_CHECKING:
    from ttaudio.offline.workers import Parcel

BLOCKS = 128  # in a stretch: 49 s at 48 kHz. Each costs some seconds of reverberation that overlap the next
FEWEST = 8  # stretches. For fewer, starting workers costs about as much as they save
WIDEST = 20  # channels in all buses. A wider stretch would take too much memory
MOST_CHANNELS = 40  # in all the stretches that are made at once
SILENT = 2**-23  # the least that a 24-bit file holds

Sound = tuple[np.ndarray, list[np.ndarray]]  # a stretch's own blocks, and those in which it rings on

_pyo = threading.Lock()  # it has one current server for a whole process, and a cluster's workers may be threads


class Step(NamedTuple):
    """What was decided for one block."""

    begin: int
    frames: int
    orders: list[Order]
    events: list[Record]


class Stretch(NamedTuple):
    begin: int
    blocks: int
    calls_before: int
    orders: list[list[Order]]  # block by block: its own calls, and all that may cut them short


def worth_dividing(studio: Studio, frames: int) -> bool:
    buses, channels, block = studio.shape
    return frames >= FEWEST * BLOCKS * block and buses * channels <= WIDEST


def sounded(
    studio: Studio, steps: Iterable[Step], *, cut_within: float, workers: int | None
) -> Iterator[tuple[Step, np.ndarray]]:
    """Each step with its premix. Nothing cuts a call short more than `cut_within` seconds after it began."""
    from joblib import effective_n_jobs  # a short render starts sooner without it

    buses, channels, block = studio.shape
    stretches = _divided(iter(steps), ceil(cut_within * studio.rate / block))
    at_once = min(effective_n_jobs(workers or -1), MOST_CHANNELS // (buses * channels))
    return _joined(_side_by_side(studio, stretches, at_once) if at_once > 1 else _in_turn(studio, stretches))


def _in_turn(studio: Studio, stretches: Iterator[tuple[list[Step], Stretch]]) -> Generator[tuple[list[Step], Sound]]:
    reel = np.empty((BLOCKS, *studio.shape), np.float32)
    for steps, stretch in stretches:
        yield steps, sound_of(studio, stretch, reel)


def _side_by_side(
    studio: Studio, stretches: Iterator[tuple[list[Step], Stretch]], at_once: int
) -> Generator[tuple[list[Step], Sound]]:
    """In rounds, since joblib would otherwise run ahead of a slow disk. One round is made while the last is taken."""
    from joblib import delayed

    from ttaudio.offline.workers import Parcel, crew, mapped, shared_folder

    with shared_folder() as folder, crew(at_once) as parallel:
        parcel, silence = Parcel(folder / "studio", studio), [np.zeros(studio.shape, np.float32).data] * BLOCKS
        files = (mapped(folder / str(number), silence) for number in range(2 * at_once))
        reels = cycle(file.view(np.float32).reshape(BLOCKS, *studio.shape) for file in files)
        made: Iterable[tuple[list[Step], Sound]] = ()
        following = list(islice(stretches, at_once))
        while these := following:
            running = parallel([delayed(_sound_elsewhere)(parcel, stretch, next(reels)) for _, stretch in these])
            try:
                yield from made
                following = list(islice(stretches, at_once))
                made = zip([steps for steps, _ in these], list(running), strict=True)
            finally:
                with warnings.catch_warnings(action="ignore"):  # joblib advises whoever interrupts it
                    running.close()
        yield from made


def _divided(steps: Iterator[Step], ahead: int) -> Iterator[tuple[list[Step], Stretch]]:
    known, calls = list(islice(steps, BLOCKS + ahead)), 0
    while own := known[:BLOCKS]:
        del known[:BLOCKS]
        later = [[order for order in step.orders if order.action != "play"] for step in known]
        yield own, Stretch(own[0].begin, len(own), calls, [step.orders for step in own] + later)
        calls += sum(order.action == "play" for step in own for order in step.orders)
        known += islice(steps, BLOCKS)


def sound_of(studio: Studio, stretch: Stretch, reel: np.ndarray) -> Sound:
    with _pyo:
        from ttaudio.sound.premix import Premix  # only the workers need pyo

        premix, own, tail = Premix(studio, stretch.calls_before), np.asarray(reel), []
        for index, orders in enumerate(chain(stretch.orders, repeat([]))):
            block = premix.render(stretch.begin + index * studio.block, orders)
            if index < stretch.blocks:
                own[index] = block
            elif premix.pool.sounding or abs(block).max() >= SILENT:
                tail.append(block.copy())
            else:
                break
        problems = " ".join(premix.pool.problems.values())
        del premix
    if problems:
        raise UserError(problems)
    return reel, tail


def _sound_elsewhere(studio: "Parcel[Studio]", stretch: Stretch, reel: np.ndarray) -> Sound:
    with hurried():
        return sound_of(studio.open(), stretch, reel)


def _joined(made: Generator[tuple[list[Step], Sound]]) -> Iterator[tuple[Step, np.ndarray]]:
    ringing: list[np.ndarray] = []  # the blocks that earlier stretches have reached into
    with closing(made):
        for steps, (reel, tail) in made:
            blocks = [*np.asarray(reel)[: len(steps)], *tail]
            for block, earlier in zip(blocks, ringing, strict=False):
                block += earlier
            ringing = [*tail, *ringing[len(blocks) :]]
            yield from zip(steps, blocks, strict=False)
