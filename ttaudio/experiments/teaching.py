"""A scripted teacher, who follows a habit when pleased and otherwise plays at random."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ttaudio.turns.partner import Partner

STEADINESS = 0.95  # even a pleased teacher slips
WINDOW, RIGHT = 20, 18  # a wish counts as learned from the first WINDOW exchanges of which RIGHT please

Habit = Callable[[int, int, int], int]  # (the gesture before last, the last, how many there are) -> the next
HABITS: dict[str, Habit] = {
    "repeats": lambda before, last, gestures: last,
    "cycles": lambda before, last, gestures: (last + 1) % gestures,
    "alternates": lambda before, last, gestures: int(last == 0),
    "doubles": lambda before, last, gestures: (before + 1) % gestures,
}


@dataclass
class Teacher:
    """With no `habit`, the teacher is indifferent."""

    gestures: int
    habit: str | None
    wants_imitation: bool
    seed: int

    def __post_init__(self) -> None:
        self._random = random.Random(f"teacher {self.seed}")
        self._before = self.gesture = self._random.randrange(self.gestures)

    def react(self, imitated: bool) -> bool:
        """Move on to the next `gesture`, and say whether the answer was the one wished for."""
        pleased = imitated == self.wants_imitation
        if self.habit and pleased and self._random.random() < STEADINESS:
            then = HABITS[self.habit](self._before, self.gesture, self.gestures)
        else:
            then = self._random.randrange(self.gestures)
        self._before, self.gesture = self.gesture, then
        return pleased

    def teach(self, answer: Callable[[int], int], exchanges: int) -> np.ndarray:
        """Whether each answer was the one wished for."""
        return np.array([self.react(answer(self.gesture) == self.gesture) for _ in range(exchanges)])


def learned_after(pleased: np.ndarray) -> float:
    """Exchanges before the wish is learned; infinite if it never is."""
    good = np.convolve(pleased, np.ones(WINDOW), "valid") >= RIGHT
    return float(good.argmax()) if good.any() else np.inf


def lesson(gestures: int, habit: str, wants_imitation: bool, exchanges: int, seed: int) -> np.ndarray:
    """Whether each answer of a new partner pleased, as (before and after a change of mind, exchange)."""
    partner, teacher = Partner(gestures, seed), Teacher(gestures, habit, wants_imitation, seed)
    first = teacher.teach(partner.answer, exchanges)
    teacher.wants_imitation = not wants_imitation
    return np.array([first, teacher.teach(partner.answer, exchanges)])
