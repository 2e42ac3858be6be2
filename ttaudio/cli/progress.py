import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

REDRAWS = 200


@contextmanager
def progress(total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and nothing in a log. Yields the function that advances it."""
    hidden, step = not sys.stderr.isatty(), total // REDRAWS
    with typer.progressbar(
        length=total, label="Rendering", file=sys.stderr, hidden=hidden, update_min_steps=step
    ) as bar:
        yield bar.update
