"""Agents that learn to take turns, with each other and with people."""

from importlib import import_module
from typing import Any

from ttaudio.collecting import seldom_collecting

# Loaded on first use, so that the command line starts without numpy or pyo.
_PUBLIC = {
    "Partner": "ttaudio.turns.partner",
    "UserError": "ttaudio.errors",
    "render": "ttaudio.offline.render",
    "simulate": "ttaudio.turns.simulation",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _PUBLIC:
        raise AttributeError(f"module 'ttaudio' has no attribute {name!r}")
    with seldom_collecting():
        return getattr(import_module(_PUBLIC[name]), name)
