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
    may never become a call. A `call` with no release before it is legato. Each later key of a MIDI chord is an onset
    that has a `key`.

    The other kinds neither begin nor end a sound:

    - `note`: a note or chord once it is over, with its settled pitch. Its `time` is its start. Notes and calls need
      not pair off, since a scoop makes two calls and a blip makes no note.
    - `damp`: a pitched MIDI `key` has stopped ringing, with the pedal counted.
    - `chroma`: how much of each pitch class a microphone hears, while somebody sounds.
    """

    kind: Literal["onset", "call", "release", "note", "damp", "chroma"]
    time: float
    known_at: float
    source: Source
    pitch: float | None = None
    strength: float = 0.0
    member: str = ""  # empty until a sound has become a call
    key: int | None = None  # the MIDI note number, which unpitched drum pads have too
    duration: float = 0.0  # of a note
    pitches: tuple[float, ...] = ()  # all of a note's, lowest first: one, or a chord's, or none for a stroke
    visit: bool = True  # of a call or note: its member is really there, and it is no stray sound
    musical: bool = True  # of a note: it was sung or played, and is not speech or noise
    chordal: bool = False  # of a microphone's call: other notes ring with it, so its pitch says little of who plays
    chroma: tuple[float, ...] = ()  # twelve weights, from C
    bass: tuple[float, ...] = ()  # the same for the lowest notes
