"""A long piece's sound, made in stretches side by side.

A stretch is the calls that begin in a fixed span, each played to the end of its reverberation by a synthesizer made for
that stretch alone. Where stretches overlap they are added. So nothing depends on which worker takes which.
"""

import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from math import ceil
from typing import NamedTuple

import numpy as np

from ttaudio.errors import UserError
from ttaudio.events import Record
from ttaudio.sound.agenda import Order
from ttaudio.sound.studio import Studio

BLOCKS = 128  # in a stretch: 49 s at 48 kHz. Each costs some seconds of reverberation that overlap the next
FEWEST = 5  # stretches. For fewer, starting workers takes longer than they save
WIDEST = 20  # channels in all buses. A wider stretch would take too much memory
MOST_CHANNELS = 64  # in all the stretches that are made at once
SILENT = 2**-23  # the least that a 24-bit file holds
SHARED_BYTES = 50_000  # a recording of this size or more is shared with the workers once, not sent with every stretch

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
    from joblib import Parallel, delayed, effective_n_jobs  # a short render starts sooner without it

    buses, channels, block = studio.shape
    at_once = min(effective_n_jobs(workers or -1), MOST_CHANNELS // (buses * channels))
    stretches = _divided(iter(steps), ceil(cut_within * studio.rate / block))
    ringing: deque[np.ndarray] = deque()
    # In rounds, since joblib would otherwise run ahead of a slow disk until the memory was full.
    with Parallel(at_once, return_as="generator", batch_size=1, max_nbytes=SHARED_BYTES) as parallel:
        joined: Iterator[tuple[Step, np.ndarray]] = iter(())
        following = list(islice(stretches, at_once))
        while these := following:
            running = parallel([delayed(sound_of)(studio, stretch) for _, stretch in these])
            yield from joined
            following = list(islice(stretches, at_once))
            joined = _joined([its_steps for its_steps, _ in these], list(running), ringing)
        yield from joined


def _divided(steps: Iterator[Step], ahead: int) -> Iterator[tuple[list[Step], Stretch]]:
    known, calls = list(islice(steps, BLOCKS + ahead)), 0
    while own := known[:BLOCKS]:
        del known[:BLOCKS]
        later = [[order for order in step.orders if order.action != "play"] for step in known]
        yield own, Stretch(own[0].begin, len(own), calls, [step.orders for step in own] + later)
        calls += sum(order.action == "play" for step in own for order in step.orders)
        known += islice(steps, BLOCKS)


def sound_of(studio: Studio, stretch: Stretch) -> list[np.ndarray]:
    """Its blocks, until all has died away."""
    from ttaudio.sound.premix import Premix  # only the workers need pyo

    with _pyo:
        premix, blocks = Premix(studio, stretch.calls_before), []
        for index in count():
            orders = stretch.orders[index] if index < len(stretch.orders) else ()
            block = premix.render(stretch.begin + index * studio.block, orders)
            if index >= stretch.blocks and not premix.pool.sounding and abs(block).max() < SILENT:
                break
            blocks.append(block.copy())
        problems = " ".join(premix.pool.problems.values())
        del premix
    if problems:
        raise UserError(problems)
    return blocks


def _joined(
    stretches: Sequence[list[Step]], sounds: list[list[np.ndarray]], ringing: deque[np.ndarray]
) -> Iterator[tuple[Step, np.ndarray]]:
    """`ringing` holds the blocks that earlier stretches have reached into."""
    for steps in stretches:
        blocks = sounds.pop(0)
        for earlier, block in zip(ringing, blocks, strict=False):
            earlier += block
        ringing.extend(blocks[len(ringing) :])
        del blocks
        for step in steps:
            yield step, ringing.popleft()
