"""What an agent learns about people's music: which moments are fit for a call, and which of a cycle are its own."""

from random import Random
from typing import Any

from ttaudio.turns.learner import Outcome, chance

RATE = 0.7
MISTAKE = 11  # one call at a wrong moment undoes this many at right ones
LOWEST, HIGHEST = -12.0, 10.0
CLAIM = 26.0  # outweighs the order of turns, so that a place once taken is kept
CLAIM_BOUND = 34.0
ASKING = 0.12


class Cues:
    """A cue names something perceived about a step, such as "the phrase has probably ended". It starts neutral."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self.weights: dict[str, float] = {}
        self.claims: dict[int | None, float] = {}  # log odds added at each stroke of the cycle
        self._holders: dict[int, str | None] = {}  # who was last heard on each

    def fitness(self, cue: str) -> float:
        return chance(self.weights.get(cue, 0.0))

    def learn(self, cue: str, fit: bool) -> None:
        """It has turned out whether a call would have fitted, whether or not anyone made one."""
        weight = self.weights.get(cue, 0.0) + RATE * (1 if fit else -MISTAKE)
        self.weights[cue] = max(LOWEST, min(HIGHEST, weight))

    def learn_stroke(self, stroke: int, outcome: Outcome) -> None:
        claim = self.claims.get(stroke, 0.0)
        if outcome.sounds == 0:  # a hole: it is open to whoever's turn it is, and soon to anyone
            claim = 0.0 if claim < 0 else claim + self._rng.uniform(0, CLAIM / 2)
        elif outcome.sounds == 1:
            self._holders[stroke] = outcome.who
            claim += CLAIM if outcome.called else -CLAIM
            if not outcome.called and self._wants_one_from(outcome.who):
                claim = CLAIM
        else:  # the more strokes an agent has, the sooner it gives up a disputed one
            claim = CLAIM if outcome.called and self._rng.random() < 1 / (1 + self._mine**2) else -CLAIM
        self.claims[stroke] = max(-CLAIM_BOUND, min(CLAIM_BOUND, claim))

    def drop_strokes(self) -> None:
        self.claims.clear()
        self._holders.clear()

    @property
    def _mine(self) -> int:
        return max(1, sum(claim >= CLAIM for claim in self.claims.values()))

    def _wants_one_from(self, holder: str | None) -> bool:
        """An agent with no stroke sometimes tries one of somebody who has several."""
        spare = holder is not None and sum(other == holder for other in self._holders.values()) > 1
        return spare and max(self.claims.values(), default=0) <= 0 and self._rng.random() < ASKING

    def memory(self) -> dict[str, Any]:
        return dict(self.weights)

    def recall(self, memory: dict[str, Any]) -> None:
        self.weights = {cue: float(weight) for cue, weight in memory.items()}
