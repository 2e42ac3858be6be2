"""The command line."""

import pkgutil
import sys
from importlib import import_module

import typer

from ttaudio.cli import commands
from ttaudio.errors import UserError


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
    try:
        build()(prog_name="ttaudio")
    except UserError as error:
        sys.exit(f"ttaudio: {error}")
