"""Which places in a cycle an agent has made its own."""

from random import Random

from ttaudio.turns.learner import Outcome

CLAIM = 26.0  # log odds; outweighs the order of turns, so that a place once taken is kept
CLAIM_BOUND = 34.0
ASKING = 0.12  # chance that an agent with no place tries one of somebody who has several


class Claims:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self.odds: dict[int | None, float] = {}  # log odds added at each place
        self._holders: dict[int, str | None] = {}  # who was last heard on each

    def hear(self, place: int, outcome: Outcome) -> None:
        claim = self.odds.get(place, 0.0)
        if outcome.sounds == 0:  # a hole: it is open to whoever's turn it is, and soon to anyone
            claim = 0.0 if claim < 0 else claim + self._rng.uniform(0, CLAIM / 2)
        elif outcome.sounds == 1:
            self._holders[place] = outcome.who
            claim += CLAIM if outcome.called else -CLAIM
            if not outcome.called and self._wants_one_from(outcome.who):
                claim = CLAIM
        else:  # the more places an agent has, the sooner it gives up a disputed one
            claim = CLAIM if outcome.called and self._rng.random() < 1 / (1 + self._mine**2) else -CLAIM
        self.odds[place] = max(-CLAIM_BOUND, min(CLAIM_BOUND, claim))

    def drop(self) -> None:
        self.odds.clear()
        self._holders.clear()

    @property
    def _mine(self) -> int:
        return max(1, sum(claim >= CLAIM for claim in self.odds.values()))

    def _wants_one_from(self, holder: str | None) -> bool:
        spare = holder is not None and sum(other == holder for other in self._holders.values()) > 1
        return spare and max(self.odds.values(), default=0) <= 0 and self._rng.random() < ASKING
