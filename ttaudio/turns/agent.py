"""One agent: its reflex, its own hearing and dice, and its adaptive layer."""

from math import dist
from random import Random
from typing import Any, NamedTuple

from ttaudio.settings.preset import Learning
from ttaudio.turns.cues import Cues
from ttaudio.turns.ensemble import EnsembleLearner
from ttaudio.turns.identification import Identification
from ttaudio.turns.learner import Learner, Outcome, chance
from ttaudio.turns.paper import PaperLearner

SURE = 0.9  # below this fitness, a silence says nothing about whose turn it was


class Moment(NamedTuple):
    """What can be perceived about a step besides the turns so far."""

    cue: str | None = None
    stroke: int | None = None  # which stroke of a remembered cycle falls on it


class Sound(NamedTuple):
    """A call as it reaches an agent. Whatever is None could not be made out."""

    caller: str | None
    pitch: float | None = None
    place: tuple[float, float] | None = None
    steps: int = 1


class Agent:
    def __init__(
        self, name: str, settings: Learning, *, seed: str, place: tuple[float, float], appetite: float, grace: int
    ) -> None:
        self.name, self.place, self._settings, self._appetite = name, place, settings, appetite
        self._rng = Random(f"{seed}/{name}")
        self.learner: Learner = (
            PaperLearner(self._rng, settings.paper)
            if settings.learner == "paper"
            else EnsembleLearner(name, self._rng, pace=settings.pace, grace=grace)
        )
        self.cues = Cues(self._rng)
        self.identification = None if settings.identification == "given" else Identification()
        self.muted = False
        self.held_until = 0  # the reflex: the first step on which it no longer holds this agent back
        self.chance = 0.0  # of calling, at the last decision
        self._hunger = 1.0
        self.called = self._passed = self._attending = False
        self._inhibition = 2 * settings.paper.inhibition if settings.learns_when_held else None

    @property
    def adaptive(self) -> bool:
        """Until it can tell callers apart, an agent has only its reflex."""
        return self.identification is None or self.identification.acquired

    def decide(self, step: int, moment: Moment) -> bool:
        self.called = self._passed = self._attending = False
        log_odds = self.learner.log_odds(step)
        if step < self.held_until:
            if self._inhibition is None:
                self.chance = 0.0
                return False
            log_odds += self._inhibition
        claim = self.cues.claims.get(moment.stroke, 0.0)
        fitness = 1.0 if moment.cue is None else self.cues.fitness(moment.cue)
        self.chance = 0.0 if self.muted else fitness * chance(log_odds + claim)
        self._attending = fitness > SURE and not claim
        if self._rng.random() < self.chance:
            self._hunger += self._appetite
            # An agent that wants fewer turns lets some go by. It never drops a stroke of a cycle.
            self.called = self._hunger >= 1 or moment.stroke is not None
            self._passed = not self.called
            self._hunger %= 1
        return self.called

    def audible(self, sounds: list[Sound]) -> list[Sound]:
        earshot = self._settings.earshot
        if earshot is None:
            return sounds
        return [
            sound
            for sound in sounds
            if sound.place is None or self._rng.random() < 1 / (1 + (dist(sound.place, self.place) / earshot) ** 4)
        ]

    def hear(self, step: int, moment: Moment, sounds: list[Sound], learning: bool) -> None:
        if len(sounds) == 1:
            outcome = self._solo(sounds[0])
        elif sounds:
            outcome = Outcome(self.called, 2)
        elif self.called or self._passed:
            outcome = Outcome(True, 1, self.name)
        else:
            outcome = Outcome(False, 0)
        spoken_for = self.cues.claims.get(moment.stroke, 0)  # a stroke that has its singer is no turn in the round
        if self._attending or (outcome.sounds and not spoken_for):
            self.learner.hear(step, outcome, learning and self._attending and self.adaptive and not self.muted)
        if moment.stroke is not None and learning:
            self.cues.learn_stroke(moment.stroke, outcome)

    def forget_turns(self) -> None:
        self.learner.forget()
        self.cues.drop_strokes()

    def forget(self) -> None:
        self.forget_turns()
        self.cues.weights.clear()
        self.identification = self.identification and Identification()

    def memory(self) -> dict[str, Any]:
        memory = {self._settings.learner: self.learner.memory(), "cues": self.cues.memory()}
        return memory | ({"identification": self.identification.memory()} if self.identification else {})

    def recall(self, memory: dict[str, Any]) -> None:
        if self._settings.learner in memory:
            self.learner.recall(memory[self._settings.learner])
        self.cues.recall(memory["cues"])
        if self.identification and "identification" in memory:
            self.identification.recall(memory["identification"])

    def _solo(self, sound: Sound) -> Outcome:
        who = sound.caller
        if self.identification:
            who = None if sound.pitch is None else self.identification.name(sound.pitch)
        if self.called:
            return Outcome(True, 1, self.name) if sound.caller == self.name else Outcome(True, 2)
        if not self.adaptive or (self._settings.miss and self._rng.random() < self._settings.miss):
            who = None
        return Outcome(False, 1, who)
