"""Agents that share one air. The group carries sound between them and decides nothing."""

from collections.abc import Iterable

from ttaudio.settings.preset import Learning
from ttaudio.turns.agent import Agent, Moment, Sound
from ttaudio.turns.paper import PaperLearner

PLAIN = Moment()


class Group:
    """On each step from `opens` on, call `decide`, then `sound`, then `hear` before the next decision."""

    def __init__(self, settings: Learning, *, reflex: int, seed: object = 0, grace: int = 4) -> None:
        self.settings, self.reflex, self._seed, self._grace = settings, reflex, str(seed), grace
        self.agents: dict[str, Agent] = {}
        self.learning = True
        self.opens = 0  # no agent is free of the reflex before this step
        self._step, self._moment = 0, PLAIN
        self._reached: list[tuple[Agent, list[Sound]]] = []

    def make(self, name: str, *, place: tuple[float, float] = (0, 0), appetite: float = 1) -> Agent:
        """A new agent that has not joined yet. `appetite` is the share of its turns that it takes."""
        return Agent(name, self.settings, seed=self._seed, place=place, appetite=appetite, grace=self._grace)

    def join(self, *agents: Agent) -> None:
        for agent in agents:
            self.agents[agent.name] = agent
            agent.held_until = self.opens
        self._introduce()

    def leave(self, *names: str) -> None:
        for name in names:
            del self.agents[name]
        self._introduce()

    def decide(self, step: int, moment: Moment = PLAIN) -> list[Agent]:
        self._step, self._moment = step, moment
        return [agent for agent in self.agents.values() if agent.decide(step, moment)]

    def sound(self, sounds: list[Sound]) -> None:
        """The step's calls go out, and set off the reflex of each agent that they reach."""
        self._reached = [(agent, agent.audible(sounds)) for agent in self.agents.values()]
        if not sounds:
            return
        after = self._step + self.reflex
        everyone = after + max([sound.steps for sound in sounds])
        for agent, heard in self._reached:
            if heard:
                until = everyone if heard is sounds else after + max(sound.steps for sound in heard)
                agent.held_until = max(agent.held_until, until)
        self.opens = min([agent.held_until for agent in self.agents.values()], default=0)

    def hear(self, instead: list[Sound] | None = None) -> None:
        """Each agent learns from what reached it, or from what a detector made of the real sound.

        A caller needs no detector: it knows its own voice, and so whether any other sounded with it.
        """
        for agent, sounds in self._reached:
            agent.hear(self._step, self._moment, sounds if instead is None or agent.called else instead, self.learning)
        self._reached = []

    def hold(self, until: int) -> None:
        """A person's sound holds everyone back before step `until`."""
        for agent in self.agents.values():
            agent.held_until = max(agent.held_until, until)
        self.opens = max(self.opens, until)

    def meet(self, step: int, person: str) -> None:
        for agent in self.agents.values():
            agent.learner.meet(step, person)

    def reveal(self, cues: Iterable[str], fit: bool) -> None:
        """Everyone hears whether the moments with these cues were fit for a call."""
        if self.learning:
            for cue in cues:
                for agent in self.agents.values():
                    agent.cues.learn(cue, fit)

    def _introduce(self) -> None:
        """The 2015 model assumes that each agent knows the others. The ensemble learner is told nothing."""
        for agent in self.agents.values():
            if isinstance(agent.learner, PaperLearner):
                agent.learner.know(self._step, self.agents)
