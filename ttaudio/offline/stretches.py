"""A long piece's sound, made in stretches side by side.

A stretch is the calls that begin in a fixed span, each played to the end of its reverberation by a synthesizer made for
that stretch alone. Where stretches overlap they are added. So nothing depends on which worker takes which.
"""

import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, cycle, islice, repeat
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from ttaudio.collecting import seldom_collecting
from ttaudio.errors import UserError
from ttaudio.events import Record
from ttaudio.sound.agenda import Order
from ttaudio.sound.studio import Studio

BLOCKS = 128  # in a stretch: 49 s at 48 kHz. Each costs some seconds of reverberation that overlap the next
FEWEST = 8  # stretches. For fewer, starting workers costs about as much as they save
WIDEST = 20  # channels in all buses. A wider stretch would take too much memory
MOST_CHANNELS = 40  # in all the stretches that are made at once
SILENT = 2**-23  # the least that a 24-bit file holds
SHARED_BYTES = 50_000  # a recording of this size or more is shared with the workers once, not sent with every stretch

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
    from joblib import Parallel, delayed, effective_n_jobs  # a short render starts sooner without it

    buses, channels, block = studio.shape
    at_once = min(effective_n_jobs(workers or -1), MOST_CHANNELS // (buses * channels))
    stretches = _divided(iter(steps), ceil(cut_within * studio.rate / block))
    ringing: list[np.ndarray] = []
    # In rounds, since joblib would otherwise run ahead of a slow disk. One round is made while the last is taken.
    with (
        TemporaryDirectory(prefix="ttaudio-", ignore_cleanup_errors=True) as folder,
        Parallel(at_once, return_as="generator", batch_size=1, max_nbytes=SHARED_BYTES) as parallel,
    ):
        reels = cycle(_reel(Path(folder, str(number)), studio) for number in range(2 * at_once))
        joined: Iterator[tuple[Step, np.ndarray]] = iter(())
        following = list(islice(stretches, at_once))
        while these := following:
            running = parallel([delayed(sound_of)(studio, stretch, next(reels)) for _, stretch in these])
            try:
                yield from joined
                following = list(islice(stretches, at_once))
                joined = _joined([its_steps for its_steps, _ in these], list(running), ringing)
            finally:
                with warnings.catch_warnings(action="ignore"):  # joblib advises whoever interrupts it
                    running.close()
        yield from joined


def _reel(path: Path, studio: Studio) -> np.ndarray:
    """Room for a stretch's own blocks. It is mapped from a file, so joblib passes it to local workers with no copy."""
    try:
        with path.open("wb") as file:  # written out, because a full disk under a mapped file would kill the process
            file.writelines([np.zeros(studio.shape, np.float32).data] * BLOCKS)
    except OSError as error:
        raise UserError(f"Cannot write in {path.parents[1]}: {error.strerror}. Make room, or set TMPDIR.") from error
    return np.memmap(path, np.float32, "r+", shape=(BLOCKS, *studio.shape))


def _divided(steps: Iterator[Step], ahead: int) -> Iterator[tuple[list[Step], Stretch]]:
    known, calls = list(islice(steps, BLOCKS + ahead)), 0
    while own := known[:BLOCKS]:
        del known[:BLOCKS]
        later = [[order for order in step.orders if order.action != "play"] for step in known]
        yield own, Stretch(own[0].begin, len(own), calls, [step.orders for step in own] + later)
        calls += sum(order.action == "play" for step in own for order in step.orders)
        known += islice(steps, BLOCKS)


def sound_of(studio: Studio, stretch: Stretch, reel: np.ndarray) -> Sound:
    with _pyo, seldom_collecting():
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


def _joined(
    stretches: Sequence[list[Step]], sounds: list[Sound], ringing: list[np.ndarray]
) -> Iterator[tuple[Step, np.ndarray]]:
    """`ringing` holds the blocks that earlier stretches have reached into."""
    for steps, (reel, tail) in zip(stretches, sounds, strict=True):
        blocks = [*np.asarray(reel)[: len(steps)], *tail]
        for block, earlier in zip(blocks, ringing, strict=False):
            block += earlier
        ringing[:] = [*tail, *ringing[len(blocks) :]]
        yield from zip(steps, blocks, strict=False)
