"""The volume and sensitivity that staff have set, kept through a power cut."""

import json
from contextlib import suppress
from pathlib import Path

from ttaudio.controls import checked
from ttaudio.errors import UserError
from ttaudio.paths import replacing
from ttaudio.settings.venue import Venue

LEVELS = "volume", "sensitivity"  # they belong to the room, so they outlast a day


def read_levels(path: Path, venue: Venue) -> dict[str, float]:
    """A level that has since been edited in the venue is dropped, so the latest word always holds."""
    levels = {}
    for name in LEVELS:
        with suppress(OSError, ValueError, LookupError, TypeError, UserError):
            kept = json.loads(path.read_text("utf-8-sig"))[name]
            if kept["venue"] == getattr(venue, name):
                levels[name] = checked(name, kept["value"]) or 0.0
    return levels


def write_levels(path: Path, venue: Venue, levels: dict[str, float]) -> None:
    kept = {name: {"value": value, "venue": getattr(venue, name)} for name, value in levels.items()}
    with replacing(path) as draft:
        draft.write_text(json.dumps(kept), "utf-8")
