"""The adaptive layer of Moulin-Frier, Sanchez-Fibla and Verschure (2015), with the paper's equation numbers."""

from collections.abc import Iterable
from math import prod
from operator import mul
from random import Random
from typing import Any

from ttaudio.settings.preset import Paper
from ttaudio.turns.learner import Learner, Outcome

GONE = 1e-9  # the presence at which a person is dropped; otherwise the reward would stay at zero for good


class PaperLearner(Learner):
    """An actor and a critic, both linear in the presence of each member. It is told who the agents are."""

    def __init__(self, rng: Random, constants: Paper) -> None:
        self._rng, self._constants = rng, constants
        self._members: list[str] = []
        self._people: set[str] = set()
        self._solos: list[tuple[int, float]] = []  # each member's last solo: its step, and the presence it gave
        self.forget()

    def forget(self) -> None:
        self.actor = [self._first_weight() for _ in range(len(self._members) + 1)]
        self.critic = [self._first_weight() for _ in self.actor]
        self._lessons = 0
        self._decided_in: list[float] = []
        self._previous: list[float] = []

    def know(self, step: int, agents: Iterable[str]) -> None:
        """Keep one presence and one pair of weights for each of these agents and each person met."""
        members = [*agents, *sorted(self._people)]
        kept = {name: i for i, name in enumerate(self._members)}
        self._solos = [self._solos[kept[name]] if name in kept else (step, 1 / len(members)) for name in members]
        for weights in self.actor, self.critic:
            weights[1:] = [weights[kept[name] + 1] if name in kept else self._first_weight() for name in members]
        self._members, self._decided_in, self._previous = members, [], []

    def log_odds(self, step: int) -> float:
        self._decided_in = self._state(step - 1)
        return 2 * sum(map(mul, self.actor, self._decided_in))  # equation 2

    def hear(self, step: int, outcome: Outcome, pace: float) -> None:
        if outcome.human and outcome.who and outcome.who not in self._members:
            self._set_people(step, self._people | {outcome.who})
        if outcome.who in self._members:
            self._identify(step, outcome.who)
        if outcome.human:  # the step that it falls in is still to be heard
            return
        state = self._state(step)
        if pace and self._previous and self._decided_in:
            self._learn(state, 1 if outcome.called else -1)
        self._previous = state
        if self._people and (gone := {name for name in self._people if self.presence(step)[name] < GONE}):
            self._set_people(step, self._people - gone)

    def presence(self, step: int) -> dict[str, float]:
        return dict(zip(self._members, self._state(step)[1:], strict=True))

    def memory(self) -> dict[str, Any]:
        weights = zip(["", *self._members], self.actor, self.critic, strict=True)
        return {"lessons": self._lessons, "weights": {name: [actor, critic] for name, actor, critic in weights}}

    def recall(self, memory: dict[str, Any]) -> None:
        self._lessons = int(memory["lessons"])
        for i, name in enumerate(["", *self._members]):
            if name in memory["weights"]:
                self.actor[i], self.critic[i] = map(float, memory["weights"][name])

    def _learn(self, state: list[float], action: int) -> None:
        constants, critic, previous = self._constants, self.critic, self._previous
        self._lessons += 1
        reward = prod(state)  # equation 3
        error = reward + constants.discount * sum(map(mul, critic, state)) - sum(map(mul, critic, previous))
        # A large group can make these rules diverge; the bound keeps the weights finite.
        change = max(-1, min(1, constants.rate * self._lessons**-constants.rate_decay * error))
        self.critic = [w + change * p for w, p in zip(critic, previous, strict=True)]  # equation 4
        change *= action
        self.actor = [w + change * p for w, p in zip(self.actor, self._decided_in, strict=True)]  # equation 5

    def _state(self, step: int) -> list[float]:
        """[1, p_1, ..., p_N] once `step` has been heard."""
        decay, held_since = self._constants.decay, step - self._constants.hold + 1
        return [1.0] + [p if solo >= held_since else p * decay ** (held_since - solo) for solo, p in self._solos]

    def _identify(self, step: int, member: str) -> None:
        i = self._members.index(member)
        self._solos[i] = step, min(1, self._state(step - 1)[i + 1] + self._constants.gain)

    def _set_people(self, step: int, people: set[str]) -> None:
        agents = [name for name in self._members if name not in self._people]
        self._people = people
        self.know(step, agents)

    def _first_weight(self) -> float:
        return self._rng.gauss(0, self._constants.spread)
