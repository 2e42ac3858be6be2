"""The people who are here now."""

from dataclasses import dataclass
from math import cos, sin, tau

from ttaudio.music.choir import GOLDEN

STAY = 30.0  # seconds unheard, after which a person has left
DISTANCE = 0.28  # people stand inside the agents' ring


@dataclass
class Visitor:
    place: tuple[float, float]
    heard: float = 0.0
    pitch: float | None = None


class Company(dict[str, Visitor]):
    def __init__(self) -> None:
        super().__init__()
        self._arrivals = 0

    def hear(self, name: str, time: float, pitch: float | None) -> bool:
        """True if they have just arrived."""
        arrived = name not in self
        if arrived:
            angle = tau * (0.5 + GOLDEN * self._arrivals)
            self[name] = Visitor((round(DISTANCE * sin(angle), 3), round(DISTANCE * cos(angle), 3)))
            self._arrivals += 1
        self[name].heard, self[name].pitch = time, pitch
        return arrived

    def departures(self, now: float) -> list[str]:
        gone = [name for name, visitor in self.items() if now - visitor.heard > STAY]
        for name in gone:
            del self[name]
        return gone
