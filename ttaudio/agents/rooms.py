"""What one agent has learned of the room that each person leaves."""

from math import inf, log
from typing import Any

REMEMBERED = 16  # silences
BREATH = 1.3  # seconds; a shorter silence has no room for a reply
LATELY = 8  # silences
BREATHY = 0.35  # the share of breaths among a person's silences at which the agent waits them out
BENEFIT = 2  # imagined silences that had room, so that one breath is no habit
MARGIN = 1.15  # times the longest breath
ALIKE = 5  # the room is judged from the silences after this many phrases of the nearest length
LONGEST = 30.0  # seconds; after a longer silence the person had left


class Rooms:
    def __init__(self) -> None:
        self.silences: dict[str, tuple[tuple[float, float], ...]] = {}  # each with the length of the phrase before it

    def learn(self, person: str, phrase: float, silence: float) -> None:
        if silence < LONGEST:
            self.silences[person] = (*self.silences.get(person, ()), (max(phrase, 0.1), silence))[-REMEMBERED:]

    def breath(self, person: str) -> float:
        """A silence no longer than this is probably only a breath."""
        lately = self.silences.get(person, ())[-LATELY:]
        breaths = [silence for _, silence in lately if silence < BREATH]
        return MARGIN * max(breaths) if len(breaths) >= BREATHY * (len(lately) + BENEFIT) else 0.0

    def least(self, person: str, phrase: float) -> float:
        """The room that they will very likely leave after a phrase of this length."""
        rooms = [each for each in reversed(self.silences.get(person, ())) if each[1] >= BREATH]
        rooms.sort(key=lambda each: round(2 * abs(log(each[0] / max(phrase, 0.1)))))
        return min((silence for _, silence in rooms[:ALIKE]), default=inf)

    def longest(self, person: str) -> float:
        return max((silence for _, silence in self.silences.get(person, ())[-LATELY:]), default=0.0)

    def recall(self, silences: dict[str, Any]) -> None:
        self.silences = {}
        for person, heard in silences.items():
            for phrase, silence in heard:
                self.learn(person, float(phrase), float(silence))
