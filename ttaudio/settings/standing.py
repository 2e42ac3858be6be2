"""A standing: all that the performer has changed in a piece, and how far it has got, as plain data for a new engine.

Each change is kept with what the preset gave at the time, so that a later edit of the preset beats it.
"""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict  # pydantic refuses Python 3.11's own

from ttaudio.settings.preset import MAX_AGENTS
from ttaudio.settings.values import MannerName, Pitch

Count = Annotated[int, Field(ge=0, le=10**9)]
Number = Annotated[float, Field(ge=-1e9, le=1e9)]


class Place(TypedDict):
    section: Count
    name: str
    bars: Count
    seconds: Number


class Seat(TypedDict):
    number: Annotated[int, Field(ge=0, lt=MAX_AGENTS)]
    home: Pitch
    muted: bool


class ChoirStanding(TypedDict):
    seats: Annotated[list[Seat], Field(min_length=1, max_length=MAX_AGENTS)]
    spacing: Number
    level: Number
    mute: bool
    manner: MannerName
    written_agents: Count
    written_mute: bool
    written_muted: list[Count]
    written_level: Number
    written_manner: MannerName


class Standing(TypedDict, total=False):
    controls: dict[str, Number]
    written: dict[str, Number]
    choirs: dict[str, ChoirStanding]
    place: Place
    chord_bars: Count
