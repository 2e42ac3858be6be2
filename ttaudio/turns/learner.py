"""What the two learners have in common."""

from math import tanh
from typing import Any, NamedTuple, Protocol


class Outcome(NamedTuple):
    """One step as one agent heard it."""

    called: bool  # this agent did
    sounds: int  # 0 for silence, 1 for a solo, 2 for a clash
    who: str | None = None  # a solo's caller, if identified


def chance(log_odds: float) -> float:
    """The logistic function. The 2015 paper's equation 1 is `chance(2 * activation)`."""
    return (1 + tanh(log_odds / 2)) / 2


class Learner(Protocol):
    """One agent's adaptive layer. It knows only what that agent did and heard."""

    def log_odds(self, step: int) -> float:
        """Of calling on this step, if the reflex allows."""

    def hear(self, step: int, outcome: Outcome, learning: bool) -> None: ...

    def meet(self, step: int, person: str) -> None:
        """A person has taken a turn."""

    def presence(self, step: int) -> dict[str, float]: ...

    def expected(self) -> str | None:
        """Whose turn this agent takes to be next."""

    def forget(self) -> None: ...

    def memory(self) -> dict[str, Any]: ...

    def recall(self, memory: dict[str, Any]) -> None: ...
