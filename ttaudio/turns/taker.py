"""The part of an agent that takes turns: its reflex, its own hearing and dice, and its learner."""

from math import dist
from random import Random
from typing import Any, NamedTuple, get_args

from ttaudio.settings.preset import Learning
from ttaudio.turns.claims import Claims
from ttaudio.turns.ensemble import EnsembleLearner
from ttaudio.turns.identification import Identification
from ttaudio.turns.learner import Learner, MakeLearner, Outcome, chance
from ttaudio.turns.paper import PaperLearner

SURE = 0.9  # below this fitness, a silence says nothing about whose turn it was
PARTS = *get_args(Learning.model_fields["learner"].annotation), "identification"  # of a memory
SILENCE, CLASH, MY_CLASH = Outcome(False, 0), Outcome(False, 2), Outcome(True, 2)


class Sound(NamedTuple):
    """A call as it reaches an agent. Whatever is None could not be made out."""

    caller: str | None
    pitch: float | None = None
    place: tuple[float, float] | None = None
    steps: int = 1


class Step:
    """The sounds of one step. Agents who were reached by the same sounds share one."""

    __slots__ = "number", "outcome", "sounds"

    def __init__(self, number: int, sounds: list[Sound], *, human: bool = False) -> None:
        self.number, self.sounds = number, sounds
        # As it is to an agent that kept quiet, and knows every caller.
        self.outcome = Outcome(False, 1, sounds[0].caller, human) if len(sounds) == 1 else CLASH if sounds else SILENCE


def learner_for(settings: Learning, grace: int) -> MakeLearner:
    if settings.learner == "paper":
        return lambda _, rng: PaperLearner(rng, settings.paper)
    return lambda name, rng: EnsembleLearner(name, rng, grace=grace)


class TurnTaker:
    def __init__(
        self,
        name: str,
        settings: Learning,
        make_learner: MakeLearner,
        *,
        seed: str,
        place: tuple[float, float],
        appetite: float,
    ) -> None:
        self.name, self.place, self._settings, self._appetite = name, place, settings, appetite
        self._rng = Random(f"{seed}/{name}")
        self.learner: Learner = make_learner(name, self._rng)
        self.claims = Claims(self._rng)
        self.identification = None if settings.identification == "given" else Identification()
        self.muted = False
        self.held_until = 0  # the reflex: the first step on which it no longer holds this agent back
        self.chance = 0.0  # of calling, at the last decision
        self._hunger = 1.0
        self.called = self._passed = self._attending = False
        self._claimable: int | None = None
        self._inhibition = 2 * settings.paper.inhibition if settings.learns_when_held else None
        self._others: dict[str, Any] = {}  # what was learned under other settings, kept for their return
        self._unsure = bool(self.identification or settings.miss)  # of who called

    @property
    def adaptive(self) -> bool:
        """Until it can tell callers apart, an agent has only its reflex."""
        return self.identification is None or self.identification.acquired

    def decide(self, step: int, fitness: float = 1.0, claimable: int | None = None) -> bool:
        """`fitness` is how fit the step is for any call. `claimable` is its place in a cycle, if it has one."""
        self.called = self._passed = self._attending = False
        self._claimable = claimable
        log_odds = self.learner.log_odds(step)
        if step < self.held_until:
            if self._inhibition is None:
                self.chance = 0.0
                return False
            log_odds += self._inhibition
        claim = 0.0 if claimable is None else self.claims.odds.get(claimable, 0.0)
        self.chance = 0.0 if self.muted else fitness * chance(log_odds + claim)
        self._attending = fitness > SURE and not claim
        if self._rng.random() < self.chance:
            self._hunger += self._appetite
            # An agent that wants fewer turns lets some go by. It never drops a place in a cycle.
            self.called = self._hunger >= 1 or claimable is not None
            self._passed = not self.called
            self._hunger %= 1
        return self.called

    def audible(self, sounds: list[Sound], earshot: float) -> list[Sound]:
        return [
            sound
            for sound in sounds
            if sound.place is None or self._rng.random() < 1 / (1 + (dist(sound.place, self.place) / earshot) ** 4)
        ]

    def hear(self, step: Step, pace: float) -> None:
        """Learn from the step that was last decided, or from a person's call."""
        outcome = step.outcome
        if outcome.human:
            self.learner.hear(step.number, outcome, pace)
            return
        if self.called or self._passed or self._unsure:
            outcome = self._own_outcome(step)
        place = self._claimable
        spoken_for = place is not None and self.claims.odds.get(place)  # and so it is no turn in the round
        if self._attending or (outcome.sounds and not spoken_for):
            attentive = self._attending and not self.muted and (not self._unsure or self.adaptive)
            self.learner.hear(step.number, outcome, pace if attentive else 0)
        if place is not None and pace:
            self.claims.hear(place, outcome)

    def forget_turns(self) -> None:
        self.learner.forget()
        self.claims.drop()

    def forget(self) -> None:
        self.forget_turns()
        self.identification, self._others = self.identification and Identification(), {}

    def memory(self) -> dict[str, Any]:
        memory = self._others | {self._settings.learner: self.learner.memory()}
        return memory | ({"identification": self.identification.memory()} if self.identification else {})

    def recall(self, memory: dict[str, Any]) -> None:
        self._others = {part: memory[part] for part in PARTS if part in memory}
        if self._settings.learner in memory:
            self.learner.recall(memory[self._settings.learner])
        if self.identification and "identification" in memory:
            self.identification.recall(memory["identification"])

    def _own_outcome(self, step: Step) -> Outcome:
        if not step.sounds:
            return Outcome(True, 1, self.name) if self.called or self._passed else SILENCE
        if len(step.sounds) > 1:
            return MY_CLASH if self.called else CLASH
        sound = step.sounds[0]
        who = sound.caller
        if self.identification:
            who = None if sound.pitch is None else self.identification.name(sound.pitch)
        if self.called:
            return Outcome(True, 1, self.name) if sound.caller == self.name else MY_CLASH
        if not self.adaptive or (self._settings.miss and self._rng.random() < self._settings.miss):
            who = None
        return Outcome(False, 1, who)
