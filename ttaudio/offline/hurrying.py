"""What the command line sets for its whole process, set for a while in a process that is not ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from ttaudio.collecting import seldom_collecting


@contextmanager
def hurried() -> Iterator[None]:
    """Shared among threads, our small matrix products are slower, and on a busy machine many times slower."""
    with seldom_collecting(), _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController  # the command line starts sooner without it

    return ThreadpoolController()
