"""The processes among which a long render is shared, and the files through which they share it."""

import atexit
import gc
import os
import pickle
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Generic, TypeVar

import numpy as np
import psutil
from joblib import Parallel
from joblib.externals.loky.backend import resource_tracker

from ttaudio.collecting import COLLECT_AFTER
from ttaudio.errors import UserError

WATCH_SECONDS = 0.25  # between a worker's looks at whether the render still runs

T = TypeVar("T")


def crew(workers: int) -> Parallel:
    return Parallel(workers, return_as="generator", batch_size=1, initializer=_begin, initargs=(os.getpid(),))


def _begin(parent: int) -> None:
    gc.set_threshold(COLLECT_AFTER)
    atexit.register(gc.freeze)  # the render waits for its workers to end
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A render that is killed cannot stop its workers, which would wait for ever to hand in their work."""
    with suppress(psutil.NoSuchProcess):
        render = psutil.Process(parent)
        while render.is_running() and render.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_SECONDS)
    os._exit(1)


@contextmanager
def shared_folder() -> Iterator[Path]:
    """If the render is killed, joblib's tracker removes it once the workers have gone."""
    with TemporaryDirectory(prefix="ttaudio-", ignore_cleanup_errors=True) as folder:
        resource_tracker.register(folder, "folder")
        try:
            yield Path(folder)
        finally:
            resource_tracker.unregister(folder, "folder")


def mapped(path: Path, parts: Iterable[memoryview]) -> np.ndarray:
    """These bytes, mapped from a file, so that joblib passes them to local workers with no copy."""
    try:
        with path.open("wb") as file:  # written out, because a full disk under a mapped file would kill the process
            file.writelines(parts)
    except OSError as error:
        raise UserError(f"Cannot write in {path.parents[1]}: {error.strerror}. Make room, or set TMPDIR.") from error
    return np.memmap(path, np.uint8, "r+")


class Parcel(Generic[T]):
    """Something with many arrays in it, in one mapped file. joblib would open a file for each, and run out."""

    def __init__(self, path: Path, contents: T) -> None:
        arrays: list[pickle.PickleBuffer] = []
        rest = pickle.dumps(contents, protocol=5, buffer_callback=arrays.append)
        parts = [array.raw() for array in arrays]
        self._ends = list(accumulate(map(len, parts)))
        self._bytes = mapped(path, [*parts, memoryview(rest)])

    def open(self) -> T:
        *arrays, rest = np.split(np.asarray(self._bytes), self._ends)
        return pickle.loads(rest.data, buffers=arrays)
