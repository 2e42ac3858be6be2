"""The kinds of value that a preset's keys take."""

from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from ttaudio.settings.tuning import MOST_NOTES, SCALES, Scale, pitch_named

MAX_BEATS = 32
PRINTABLE = r"^[^\x00-\x1f\x7f-\x9f]*$"  # names reach terminals


def groups_of(bar: int | tuple[int, ...]) -> tuple[int, ...]:
    return bar if isinstance(bar, tuple) else (bar,)


def is_scala(scale: object) -> bool:
    return isinstance(scale, str) and scale.lower().endswith(".scl")


def _counts(written: object, most: int) -> list[Any] | None:
    """One whole number from 1 to `most`, or a list of them."""
    counts = written if isinstance(written, list | tuple) else [written]
    counts = [int(count) if isinstance(count, str) and count.strip().isdecimal() else count for count in counts]
    whole = all(isinstance(count, int | float) and 1 <= count <= most and count % 1 == 0 for count in counts)
    return counts if counts and whole else None


def _bar(written: object) -> object:
    groups = _counts(written, MAX_BEATS)
    if not groups or sum(groups) > MAX_BEATS:
        raise ValueError(f"it should be 1 to {MAX_BEATS} whole beats, or groups of them such as [2, 2, 3]")
    return written


def _chord(written: object) -> object:
    if not _counts(written, MOST_NOTES):
        raise ValueError("it should be a degree of the scale, from 1, or a list of degrees such as [1, 4, 7]")
    return written


def _scale(written: object) -> object:
    if isinstance(written, str):
        name = written.strip().lower().replace(" ", "_").replace("-", "_")
        if name in SCALES or (is_scala(written) and written.isprintable()):
            return name if name in SCALES else written
    elif isinstance(written, list | tuple) and written and all(isinstance(cents, int | float) for cents in written):
        if written[0] < 0 or not all(lower < higher for lower, higher in pairwise(written)):
            raise ValueError("its cents should rise from 0")
        if len(written) > 1 and written[-1] < 50:  # no scale is this narrow
            raise ValueError("it should be in cents, of which a semitone has 100")
        Scale.of_cents(written)
        return written
    raise ValueError(f"it should be a list of cents, a Scala file ending in .scl, or one of {', '.join(SCALES)}")


def _pitch(written: object) -> object:
    return pitch_named(written) if isinstance(written, str) and written.strip()[:1].isalpha() else written


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("the lower pitch should come first")
    return span


Share = Annotated[float, Field(ge=0, le=1)]
Level = Annotated[float, Field(ge=-40, le=12)]
Name = Annotated[str, Field(min_length=1, max_length=60, pattern=PRINTABLE)]
FileName = Annotated[str, Field(min_length=1, max_length=1000, pattern=PRINTABLE)]
Pitch = Annotated[float, Field(ge=12, le=115), BeforeValidator(_pitch)]
Register = Annotated[tuple[Pitch, Pitch], AfterValidator(_rising)]
MannerName = Literal["join", "converse", "support", "interlock", "accompany"]
Bar = Annotated[int | tuple[int, ...], BeforeValidator(_bar)]
Chord = Annotated[int | tuple[int, ...], BeforeValidator(_chord)]
Chords = Annotated[tuple[Chord, ...], Field(min_length=1, max_length=64)]
ScaleSetting = Annotated[str | tuple[float, ...], BeforeValidator(_scale)]
