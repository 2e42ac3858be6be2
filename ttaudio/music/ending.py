"""How a piece ends: it slows and softens, comes home, holds its last calls, and rings out."""

from dataclasses import dataclass
from math import inf

ENDING, ENDING_SHARE = 14.0, 1 / 6  # seconds, or this share of a short piece
BRIEF_ENDING = 1.0
CALLING = 0.78  # of the ending: then nobody calls, and the last calls ring out
CADENCE = 0.58  # of the ending: from here calls are held, on the home chord
LEAST_RING = 3.0  # seconds after a form's last bar line
HOMEWARD = 0.25  # of the ending: from here the harmony stays at home


@dataclass(frozen=True)
class Ending:
    start: float
    end: float
    brief: bool = False  # it keeps its length, whatever the preset asks for

    @classmethod
    def before(cls, end: float, *, brief: bool) -> "Ending":
        return cls(end - min(BRIEF_ENDING if brief else ENDING, end * ENDING_SHARE), end, brief)

    @property
    def fade_from(self) -> float:
        return self.end - min(1.5, 0.7 * (self.end - self.start))

    def progress(self, now: float) -> float:
        return 0.0 if now <= self.start else min(1.0, (now - self.start) / (self.end - self.start))


@dataclass
class LastBeats:
    """The ending of a form that plays once. It is counted in beats, so that the last call is in the last bar."""

    beats: int
    ring: float  # seconds after them
    plain: bool  # the music just stops
    passed: int = 0
    bar_line: float = inf  # the last one's time, which is exact once its beat has been announced

    @property
    def progress(self) -> float:
        return 0.0 if self.plain else CALLING * self.passed / self.beats
