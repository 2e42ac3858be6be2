"""The partner: works out how a person wants to be answered, from how predictable each answer makes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import NamedTuple

from ttaudio.errors import UserError
from ttaudio.turns.dynamics import Test
from ttaudio.turns.grounding import Grounding, Pace

MAX_GESTURES = 8
MAX_CELLS = 4096  # counts that can be gone through in one exchange without holding up the sound
SURE = 0.75  # a finding is at least this likely ...
MIN_SUPPORT = 3.0  # ... its first step has happened this often lately ...
MIN_LEAD = 0.2  # ... and that step is this much likelier than after some other way of answering


class Finding(NamedTuple):
    """After `gesture`, `test` comes true with this `chance`. The test's steps are (way, next gesture)."""

    gesture: int
    test: Test
    chance: float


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
        """What the core tests foretell after each gesture, surest first. Empty before discovery."""
        if not self.grounding.discovered:
            return []
        psr, dynamics = self.grounding.psr, self.grounding.dynamics
        support = dynamics.counts.reshape(-1, self.gestures, dynamics.actions, self.gestures).sum(0)
        supported = support >= MIN_SUPPORT
        found = []
        for gesture, state in enumerate(psr.usual_states()):
            if not supported[gesture].any():
                continue
            chances = psr.one_step(state)
            telling = supported[gesture] & (chances >= SURE) & (chances - chances.min(0) >= MIN_LEAD)
            for way, then in zip(*telling.nonzero(), strict=True):
                found.append(Finding(gesture, ((int(way), int(then)),), float(chances[way, then])))
            for test, chance in zip(psr.core_tests, state.tolist(), strict=True):
                if len(test) > 1 and chance >= SURE and telling[test[0]]:
                    found.append(Finding(gesture, test, chance))
        return sorted(found, key=lambda finding: -finding.chance)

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
