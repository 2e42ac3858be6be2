"""The partner: works out how a person wants to be answered, from how predictable each answer makes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral

from ttaudio.errors import UserError
from ttaudio.turns.findings import Finding, read
from ttaudio.turns.grounding import Grounding, Pace

MAX_GESTURES = 8
MAX_CELLS = 4096  # counts that can be gone through in one exchange without holding up the sound


class Partner:
    """Answers gestures, which are numbers from 0 with no meaning attached. It gets no reward.

    Its actions are ways of answering: way 0 gives the same gesture back and way k the one k further on.
    `ways` is their number, when that is not the number of gestures.
    """

    def __init__(self, gestures: int = 2, seed: int = 0, *, ways: int | None = None) -> None:
        ways = gestures if ways is None else ways
        _require("gestures", gestures, 2, MAX_GESTURES)
        _require("ways", ways, 2, MAX_GESTURES)
        _require("seed", seed, 0, 2**128)
        self.gestures = gestures
        symbols = 3 if gestures**3 * ways**2 <= MAX_CELLS else 1
        self.grounding = Grounding(ways, gestures, symbols=symbols, pace=Pace(), seed=seed)
        self._way: int | None = None

    def answer(self, gesture: int) -> int:
        """The gesture to give back. `gesture` is also taken as the response to the previous answer."""
        way = self.choose(gesture)
        return int((gesture + way) % self.gestures)

    def choose(self, gesture: int, *, learning: bool = True) -> int:
        """As `answer`, but gives the way of answering."""
        _require("gesture", gesture, 0, self.gestures - 1)
        gesture, grounding = int(gesture), self.grounding
        if self._way is None:
            grounding.dynamics.advance(0, gesture)
            grounding.psr.anchor()
        elif learning:
            grounding.observe(self._way, gesture)
        else:
            grounding.psr.update(self._way, gesture)
        self._way = grounding.act(explore=learning)
        return self._way

    def findings(self) -> list[Finding]:
        """What the core tests foretell after each gesture, surest first. Empty until predictions beat chance."""
        return read(self.grounding.psr) if self.grounding.grounded else []

    def memory(self) -> dict:
        """What has been learned, as JSON."""
        return self.grounding.memory()

    def recall(self, memory: dict) -> None:
        with readable():
            self.grounding.recall(memory)
        self._way = None


@contextmanager
def readable() -> Iterator[None]:
    """Whatever is wrong with a memory becomes one message."""
    try:
        yield
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise UserError("The partner's memory is damaged. Use an earlier copy, or start without it.") from error


def _require(name: str, value: int, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= value <= most):
        raise UserError(f"{name} is {value!r}. Give a whole number from {least} to {most}.")
