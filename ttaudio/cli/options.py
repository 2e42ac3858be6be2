"""Options that several commands share."""

import random
import re
from pathlib import Path
from typing import Annotated

import typer

MAX_SECONDS = 366 * 86_400
_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"


def seconds(text: str) -> float:
    """`90`, `2m`, `1h30m`, `1:30` or `1:00:00`."""
    text = str(text).strip().lower()
    parts = re.fullmatch(rf"(?:(?:(\d+):)?(\d+):)?{_NUMBER}", text) or re.fullmatch(
        rf"(?:{_NUMBER} ?h)? ?(?:{_NUMBER} ?m(?:in)?)? ?(?:{_NUMBER} ?s)?", text
    )
    total = (
        sum(float(part or 0) * unit for part, unit in zip(parts.groups(), (3600, 60, 1), strict=True)) if parts else 0
    )
    if not 0 < total <= MAX_SECONDS:
        raise typer.BadParameter(f"{text!r} is not a length of time up to a year. Write it like 90, 2m or 1:30.")
    return total


def or_new(seed: int | None) -> int:
    """A new seed is short, so that it can be typed again."""
    return random.randrange(100_000) if seed is None else seed


Preset = Annotated[str, typer.Argument(metavar="PRESET", help="A preset's name or path.")]
Duration = Annotated[float | None, typer.Option(parser=seconds, metavar="TIME", help="Such as 90, 2m or 1:30.")]
Seed = Annotated[int | None, typer.Option(min=0, metavar="N", help="Fixes every decision. Default: a new one.")]
Agents = Annotated[int | None, typer.Option(metavar="N", help="How many agents, instead of the preset's number.")]
NoLearning = Annotated[bool, typer.Option("--no-learning", help="Learn nothing.")]
Events = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the events here as JSON Lines.")]
Memory = Annotated[Path | None, typer.Option(metavar="FILE", help="Resume what was learned, and save it here.")]
Venue = Annotated[Path | None, typer.Option(metavar="FILE", help="The venue file.")]
Rate = Annotated[int | None, typer.Option(min=8000, max=192_000, metavar="HZ", help="Sample rate. Default: 48000.")]
Set = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting of the preset.")]
Patches = Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="A folder of your own patches.")]
