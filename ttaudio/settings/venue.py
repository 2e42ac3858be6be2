"""The venue schema. A venue is a place: its devices, loudspeakers, latencies, controllers and hours."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from ttaudio.settings.preset import VERSION, Version
from ttaudio.settings.schema import Table, read_toml, validate

MAX_CHANNELS = 64
Metres = Annotated[float, Field(ge=-1000, le=1000)]


class Space(Table):
    channels: int = Field(2, ge=1, le=MAX_CHANNELS)
    """Loudspeakers, if no positions are given: 1 is mono, 2 is stereo, more make a ring, clockwise from front left."""
    loudspeakers: tuple[tuple[Metres, Metres], ...] = Field((), max_length=MAX_CHANNELS, examples=[[[-2, 3], [2, 3]]])
    """Each loudspeaker's position in metres, in channel order: x to the right and y to the front."""
    one_each: bool = False
    """Each agent has one loudspeaker to itself, as far as they go round."""

    @property
    def count(self) -> int:
        return len(self.loudspeakers) or self.channels


class Venue(Table):
    version: Version = Field(examples=[VERSION])
    """The format's version."""
    ceiling: float = Field(-1, ge=-60, le=-1)
    """The limiter's ceiling in dBFS. No control can pass it."""
    round_trip: float = Field(0, ge=0, le=1, examples=[0.02])
    """Seconds from the output back to the input, as `soundcheck` measures it."""
    space: Space = Space()


def load_venue(path: Path | None) -> Venue:
    return validate(Venue, read_toml(path), path) if path else Venue(version=VERSION)
