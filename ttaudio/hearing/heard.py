"""What goes into hearing and what comes out. Times are seconds on the stream's clock."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Message(NamedTuple):
    """One MIDI message from a port or a file. The page and OSC send a person's notes in this form too."""

    time: float
    data: bytes
    port: str = ""


class Source(NamedTuple):
    """Where a sound came in. Channels count from 1."""

    kind: Literal["audio", "midi"]
    channel: int = 1
    port: str = ""


@dataclass(frozen=True, slots=True)
class Heard:
    """A source sounds from an `onset` or `call` until its next `release`, which always comes.

    An `onset` says only that somebody has begun, so that the agents can give way before the pitch is known; it
    may never become a call. A `call` with no release before it is legato.
    """

    kind: Literal["onset", "call", "release"]
    time: float
    known_at: float
    source: Source
    pitch: float | None = None
    strength: float = 0.0
    member: str = ""  # empty on an onset, and on the release of an onset that never became a call
    key: int | None = None  # the MIDI note number, which unpitched drum pads have too
