"""Sections, which come round for as long as the piece lasts, and the ending. The form never decides a call."""

from dataclasses import dataclass
from math import exp

from ttaudio.settings.preset import Section

GLIDE = 6.0  # seconds for strength and speed to go most of the way to a section's
ENDING, ENDING_SHARE = 14.0, 1 / 6
BRIEF_ENDING = 1.0
RING_SHARE = 0.22  # of the ending: nobody calls, and the last calls ring out
CADENCE_SHARE = 0.42  # of the ending: calls are held, on the home chord
SLOWEST, SOFTEST, SPARSEST = 0.72, 0.6, 0.5


@dataclass(frozen=True)
class Ending:
    start: float
    end: float

    @classmethod
    def before(cls, end: float, *, brief: bool) -> "Ending":
        return cls(end - min(BRIEF_ENDING if brief else ENDING, end * ENDING_SHARE), end)

    @property
    def fade_from(self) -> float:
        return self.end - min(1.5, 0.7 * (self.end - self.start))

    def progress(self, now: float) -> float:
        return min(1, max(0, (now - self.start) / (self.end - self.start)))


class Form:
    def __init__(self, sections: tuple[Section, ...], ending: Ending | None) -> None:
        self._sections = sections or (Section(),)
        self.ending = ending
        self._number, self._elapsed = 0, 0.0
        self._strength, self._speed = self.section.strength, self.section.speed

    @property
    def section(self) -> Section:
        return self._sections[self._number]

    def advance(self, seconds: float, *, bar: bool, waiting: bool) -> bool:
        """Pass one beat. True if it begins a new section, which only a bar line does."""
        section = self.section
        ease = 1 - exp(-seconds / GLIDE)
        self._strength += ease * (section.strength - self._strength)
        self._speed += ease * (section.speed - self._speed)
        if waiting:
            return False
        over = bar and self._elapsed >= section.seconds
        if over:
            self._number, self._elapsed = (self._number + 1) % len(self._sections), self._elapsed - section.seconds
        self._elapsed += seconds
        return over

    def closing(self, now: float) -> float:
        """How much of the ending has passed."""
        return self.ending.progress(now) if self.ending else 0.0

    def strength(self, now: float) -> float:
        return self._strength * (1 - (1 - SOFTEST) * self.closing(now))

    def speed(self, now: float) -> float:
        return self._speed * (1 - (1 - SLOWEST) * self.closing(now))

    def density(self, now: float) -> float:
        return self.section.density * (SPARSEST if self.ring(now) else 1)

    def ring(self, now: float) -> float:
        """In the cadence, how long a call is held: to the end."""
        return self.ending.end - now if self.ending and self.closing(now) > 1 - CADENCE_SHARE else 0.0

    def over(self, now: float) -> bool:
        return self.closing(now) > 1 - RING_SHARE
