"""The command line."""

import os
import pkgutil
import signal
import sys
from importlib import import_module
from itertools import zip_longest

import typer

from ttaudio.cli import commands
from ttaudio.errors import UserError

BARE = "--mic", "--midi", "--midi-out"  # their value is optional, which typer cannot express


def build() -> typer.Typer:
    app = typer.Typer(
        help="Agents that learn to take turns, with each other and with you.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.command()(getattr(import_module(f"{commands.__name__}.{module.name}"), module.name))
    app.callback()(lambda: None)
    return app


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and threads only slow them
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are tidied away
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    words = sys.argv[1:]
    following = zip_longest(words, words[1:], fillvalue="-")
    words = [f"{word}=" if word in BARE and after.startswith("-") else word for word, after in following]
    try:
        build()(words, prog_name="ttaudio")
    except UserError as error:
        sys.exit(f"ttaudio: {error}")
    except OSError as error:
        if not error.filename:
            raise
        sys.exit(f"ttaudio: Cannot use {error.filename}: {error.strerror}. Check its name and permissions.")
