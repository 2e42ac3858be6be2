import gc
from collections.abc import Iterator
from contextlib import contextmanager

COLLECT_AFTER = 100_000  # new objects; at Python's default, collecting takes a tenth of start-up


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """For a while, in a process that is not ours."""
    before = gc.get_threshold()
    gc.set_threshold(COLLECT_AFTER)
    try:
        yield
    finally:
        gc.set_threshold(*before)
