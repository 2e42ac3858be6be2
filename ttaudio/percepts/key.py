"""The notes that people have lately played, and the key that holds them."""

from cmath import exp, phase
from collections.abc import Sequence
from math import tau

FADE = 0.96  # for each note heard
COMMON = 0.12  # a note belongs to the key if it weighs this much of the commonest
LOYALTY = 1.08  # a new key must fit this much better


class KeyFinder:
    def __init__(self) -> None:
        self._weights = [0.0] * 12
        self._detuning = 0j

    @property
    def detuning(self) -> float:
        """Semitones by which people play sharp of A = 440; a singer may be anywhere between two keys."""
        return phase(self._detuning) / tau

    def hear(self, pitch: float) -> None:
        self._detuning = FADE * self._detuning + exp(1j * tau * pitch)
        self._weights = [FADE * weight for weight in self._weights]
        self._weights[round(pitch - self.detuning) % 12] += 1

    def notes(self) -> list[int]:
        """Pitch classes, commonest first."""
        least = COMMON * max(self._weights)
        return sorted((note for note in range(12) if self._weights[note] > least), key=lambda n: -self._weights[n])

    def key(self, scale: Sequence[float], present: int) -> int:
        """The home note that puts most of what was played inside the scale."""

        def fit(key: int) -> float:
            inside = sum(self._weights[round(key + degree) % 12] for degree in scale) + 0.2 * self._weights[key]
            return inside * (LOYALTY if key == present else 1)

        return max((present, *range(12)), key=fit)
