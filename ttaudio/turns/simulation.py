"""The model without sound."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import cos, sin, tau
from random import Random
from typing import Any

import numpy as np
from pydantic import Field

from ttaudio.errors import UserError
from ttaudio.settings.preset import MAX_AGENTS, Learning
from ttaudio.settings.schema import Table, validate
from ttaudio.turns.group import Group
from ttaudio.turns.learner import MakeLearner
from ttaudio.turns.taker import Sound

REFLEX = 4  # the paper's theta
MAX_STEPS = 100_000_000
MAX_CELLS = 2_000_000_000
PITCH_SPACING, PITCH_SPREAD = 3.0, 0.4  # semitones between agents, and either side of an agent's own pitch


class Run(Table):
    agents: int = Field(2, ge=1, le=MAX_AGENTS)
    steps: int = Field(10_000, ge=0, le=MAX_STEPS)
    seed: int = Field(0, ge=0)
    learning: bool = True
    reflex: int = Field(REFLEX, ge=0)


def _checked(**arguments: Any) -> Run:
    return validate(Run, arguments, "simulate")


@dataclass(frozen=True)
class Trace:
    open: np.ndarray  # (steps,) bool: the reflex held nobody back
    calls: np.ndarray  # (steps, agents) bool


class Simulation:
    """Numbered agents on a ring. Between runs they may join and leave, and `group` may be inspected."""

    def __init__(
        self, agents: int = 2, *, seed: int = 0, learning: bool = True, reflex: int = REFLEX, **settings: Any
    ) -> None:
        """`settings` are those of a preset's `learning` table, such as `learner="paper"` or `miss=0.1`.

        `learner` may also be a function that makes a `Learner` from an agent's name and its dice.
        """
        own: MakeLearner | None = settings.pop("learner") if callable(settings.get("learner")) else None
        run = _checked(agents=agents, seed=seed, learning=learning, reflex=reflex)
        table = validate(Learning, settings, "simulate")
        if not run.learning:  # the reflex alone, as in the paper's Figure 2: random weights would stay as a bias
            table = table.model_copy(update={"paper": table.paper.model_copy(update={"spread": 0})})
        self.group = Group(table, reflex=run.reflex, seed=run.seed, learner=own)
        if table.learner == "paper" and table.pace != 1:
            raise UserError("The paper's learner has no pace. Set paper.rate instead.")
        if table.identification == "acoustic":
            raise UserError('A simulation has no sound. Use identification = "acquired", or render a preset.')
        self.group.learning = run.learning
        self.step = 0
        self._ring = run.agents
        self._voices = Random(f"{run.seed}/voices")
        self.join(range(run.agents))

    def join(self, numbers: Iterable[int]) -> None:
        angles = {name: tau * int(name) / self._ring for name in self._names(numbers, present=False)}
        self.group.join(*(self.group.make(name, place=(sin(angle), cos(angle))) for name, angle in angles.items()))

    def leave(self, numbers: Iterable[int]) -> None:
        self.group.leave(*self._names(numbers, present=True))

    def steps(self, count: int) -> Iterator[tuple[int, bool, list[int]]]:
        """(step, open, callers) for each of the next `count` steps on which any agent had a decision to make."""
        group, end = self.group, self.step + _checked(steps=count).steps
        agents = list(group.agents.values())
        every_step = group.settings.learns_when_held
        while (step := self.step if every_step else max(self.step, group.opens)) < end:
            is_open = step >= group.opens and (not group.settings.earshot or all(step >= a.held_until for a in agents))
            callers = group.decide(step)
            group.sound(step, [Sound(agent.name, self._pitch(agent.name), agent.place) for agent in callers])
            group.hear(group.pace)
            self.step = step + 1
            yield step, is_open, [int(agent.name) for agent in callers]
        self.step = end

    def run(self, steps: int) -> Trace:
        start, width = self.step, 1 + max(map(int, self.group.agents), default=0)
        steps = _checked(steps=steps).steps
        if steps * width > MAX_CELLS:
            raise UserError(f"{steps} steps do not fit in an array. Run up to {MAX_CELLS // width:,} at a time.")
        trace = Trace(np.zeros(steps, bool), np.zeros((steps, width), bool))
        for step, is_open, callers in self.steps(steps):
            trace.open[step - start] = is_open
            for caller in callers:
                trace.calls[step - start, caller] = True
        return trace

    def _names(self, numbers: Iterable[int], *, present: bool) -> list[str]:
        if not isinstance(numbers, Iterable):
            raise UserError(f"Give the agents' numbers as a list, such as [{numbers}].")
        names = list(dict.fromkeys(map(str, numbers)))
        for name in names:
            if not name.isdecimal() or (name in self.group.agents) != present:
                verb, here = "leave" if present else "join", ", ".join(self.group.agents)
                raise UserError(f"Agent {name} cannot {verb}. Agents have numbers from 0, and these are here: {here}.")
        return names

    def _pitch(self, name: str) -> float | None:
        if self.group.settings.identification == "given":
            return None
        return PITCH_SPACING * int(name) + self._voices.uniform(-PITCH_SPREAD, PITCH_SPREAD)


def simulate(agents: int = 2, steps: int = 10_000, **options: Any) -> Trace:
    """Who called at each step. The options are those of `Simulation`."""
    return Simulation(agents, **options).run(steps)
