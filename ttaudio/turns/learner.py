"""The protocol that every turn learner meets, ours or a researcher's."""

from collections.abc import Callable, Iterable
from math import tanh
from random import Random
from typing import Any, NamedTuple, Protocol


class Outcome(NamedTuple):
    """One step as one agent heard it. A person's call is an outcome too."""

    called: bool  # this agent did
    sounds: int  # 0 for silence, 1 for a solo, 2 for a clash
    who: str | None = None  # a solo's caller, if identified
    human: bool = False


def chance(log_odds: float) -> float:
    """The logistic function. The 2015 paper's equation 1 is `chance(2 * activation)`."""
    return (1 + tanh(log_odds / 2)) / 2


class Learner(Protocol):
    """One agent's sense of whose turn it is. It knows only what that agent did and heard.

    A subclass must write `log_odds` and `hear`. The rest may be left as they are.
    """

    def log_odds(self, step: int) -> float:
        """Of calling on this step, if the reflex allows."""

    def hear(self, step: int, outcome: Outcome, pace: float) -> None:
        """`pace` scales what is learned from it. At 0 the learner keeps track, and learns nothing."""

    def know(self, step: int, agents: Iterable[str]) -> None:
        """The group has changed, for a model that assumes that each agent knows the others."""
        return

    def presence(self, step: int) -> dict[str, float]:
        return {}

    def expected(self) -> str | None:
        """Whose turn this agent takes to be next."""
        return None

    def forget(self) -> None:
        """Start again."""
        return

    def memory(self) -> dict[str, Any]:
        return {}

    def recall(self, memory: dict[str, Any]) -> None:
        """Take up what `memory` gave."""
        return


MakeLearner = Callable[[str, Random], Learner]  # from the agent's name and its own dice
