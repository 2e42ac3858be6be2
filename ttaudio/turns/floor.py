"""Turns in a conversation, as one agent sees them: each person has a place in the round, and so has its choir."""

from collections.abc import Iterable
from typing import Any

HABIT_RATE = 0.5
UNRELIABLE = 0.2  # a person who takes fewer of their turns than this is not waited for
LEAST_WAIT, LONGEST_WAIT = 1.5, 6.0  # seconds
MARGIN = 1.3  # times the longest that a person has lately taken to begin
DELAYS = 6


class Floor:
    def __init__(self) -> None:
        self._spoken: set[str] = set()  # since the choir's last turn
        self.habits: dict[str, tuple[float, tuple[float, ...]]] = {}  # how surely each takes their turn, and how soon

    def wait(self, present: Iterable[str]) -> float:
        """Seconds to leave, after a phrase, for those whose turn comes before the choir's."""
        due = self.habits.keys() - self._spoken
        return max((self._wait_for(person) for person in present if person in due), default=0.0) if due else 0.0

    def hear_person(self, person: str, silence: float, *, learning: bool) -> bool:
        """True if they have taken a turn that came before the choir's."""
        in_turn = bool(self._spoken) and person not in self._spoken
        self._spoken.add(person)
        if in_turn and learning:
            punctual, delays = self.habits.get(person, (0.0, ()))
            self.habits[person] = punctual + HABIT_RATE * (1 - punctual), (*delays, silence)[-DELAYS:]
        return in_turn

    def hear_choir(self, present: Iterable[str], *, learning: bool) -> None:
        """The choir has had a whole turn, so whoever was due has let theirs go by."""
        for person in present if learning else ():
            if person in self.habits and person not in self._spoken:
                punctual, delays = self.habits[person]
                self.habits[person] = (1 - HABIT_RATE) * punctual, delays
        self._spoken.clear()

    def recall(self, habits: dict[str, Any]) -> None:
        self.habits = {name: (float(share), tuple(map(float, delays))) for name, (share, delays) in habits.items()}

    def _wait_for(self, person: str) -> float:
        punctual, delays = self.habits[person]
        if punctual < UNRELIABLE:
            return 0.0
        return min(1, 2 * punctual) * min(max(MARGIN * max(delays, default=0), LEAST_WAIT), LONGEST_WAIT)
