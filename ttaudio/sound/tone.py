from typing import NamedTuple

LONGEST_CALL = 600  # seconds after which any sound is ended


class Tone(NamedTuple):
    """A call as the synthesizer needs it."""

    start: int  # samples on the stream's clock
    member: str
    number: int  # the member's own, from 0: it fixes their character, and their loudspeaker if they have one
    patch: str
    pitch: float  # MIDI number at A = 440; need not be whole
    duration: float  # seconds held; a struck patch may ring on
    strength: float  # 0 to 1
    place: tuple[float, float]  # x to the right and y to the front, within the unit circle
    level: float = 0.0  # dB
    stem: str = ""
