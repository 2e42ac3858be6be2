"""The command line."""

import atexit
import errno
import gc
import os
import pkgutil
import signal
import sys
from importlib import import_module
from itertools import zip_longest
from typing import Annotated

import typer

import ttaudio
from ttaudio.cli import commands
from ttaudio.collecting import COLLECT_AFTER
from ttaudio.errors import UserError

BARE = "--mic", "--midi", "--midi-out"  # their value is optional, which typer cannot express
FULL = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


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
    app.callback()(_options)
    return app


def _say_version(asked: bool) -> None:
    if asked:
        print("ttaudio", ttaudio.__version__)
        raise typer.Exit


def _options(
    _: Annotated[bool, typer.Option("--version", callback=_say_version, help="Show the version and exit.")] = False,
) -> None:
    pass


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # our matrices are small, and threads only slow them
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # or it reads every installed package's metadata
    sys.modules["tkinter"] = None  # type: ignore[assignment]  # pyo would load it, for windows that are never opened
    gc.set_threshold(COLLECT_AFTER)
    atexit.register(gc.freeze)  # the last collection would walk every module, to free what the system frees anyway
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are tidied away
    sys.stdout.reconfigure(errors="replace", line_buffering=True)  # type: ignore[union-attr]
    words = sys.argv[1:]
    following = zip_longest(words, words[1:], fillvalue="-")
    words = [f"{word}=" if word in BARE and after.startswith("-") else word for word, after in following]
    try:
        build()(words, prog_name="ttaudio")
    except UserError as error:
        sys.exit(f"ttaudio: {error}")
    except OSError as error:
        if error.errno in FULL:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python tries again as it exits
            sys.exit(f"ttaudio: Cannot write the output: {error.strerror}. Make room, or send it elsewhere.")
        if not error.filename:
            raise
        sys.exit(f"ttaudio: Cannot use {error.filename}: {error.strerror}. Check its name and permissions.")
