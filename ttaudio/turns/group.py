"""Agents that share one air. The group carries sound between them and decides nothing."""

from ttaudio.settings.preset import Learning
from ttaudio.turns.learner import MakeLearner
from ttaudio.turns.taker import Sound, Step, TurnTaker, learner_for


class Group:
    """On each step from `opens` on, the agents `decide`. Call `sound`, and let them hear before the next decision."""

    def __init__(
        self, settings: Learning, *, reflex: int, seed: object = 0, grace: int = 4, learner: MakeLearner | None = None
    ) -> None:
        self.settings, self.reflex, self._seed = settings, reflex, str(seed)
        self._make_learner = learner or learner_for(settings, grace)
        self.agents: dict[str, TurnTaker] = {}
        self.learning = True
        self.opens = 0  # no agent is free of the reflex before this step
        self._step = 0
        self._reached: list[tuple[TurnTaker, Step]] = []

    @property
    def pace(self) -> float:
        return self.settings.pace if self.learning else 0.0

    def make(self, name: str, *, place: tuple[float, float] = (0, 0), appetite: float = 1) -> TurnTaker:
        """A new agent that has not joined yet. `appetite` is the share of its turns that it takes."""
        return TurnTaker(name, self.settings, self._make_learner, seed=self._seed, place=place, appetite=appetite)

    def join(self, *agents: TurnTaker) -> None:
        for agent in agents:
            self.agents[agent.name] = agent
            agent.held_until = self.opens
        self._introduce()

    def leave(self, *names: str) -> None:
        for name in names:
            del self.agents[name]
        self._introduce()

    def decide(self, step: int) -> list[TurnTaker]:
        """Those who call on a step that is fit for a call."""
        return [agent for agent in self.agents.values() if agent.decide(step)]

    def sound(self, step: int, sounds: list[Sound]) -> None:
        """The step's calls go out, and set off the reflex of each agent that they reach."""
        self._step, agents, whole = step, self.agents.values(), Step(step, sounds)
        if earshot := self.settings.earshot:
            self._reached = [(agent, Step(step, agent.audible(sounds, earshot))) for agent in agents]
            for agent, heard in self._reached:
                agent.held_until = max(agent.held_until, self._free_after(heard))
            self.opens = min((agent.held_until for agent in agents), default=0)
        else:
            self._reached = [(agent, whole) for agent in agents]
            if sounds:
                self.hold(self._free_after(whole))

    def reached(self, instead: list[Sound] | None = None) -> list[tuple[TurnTaker, Step]]:
        """What each agent has yet to learn from: the last step, or what a detector made of its real sound.

        A caller needs no detector: it knows its own voice, and so whether any other sounded with it.
        """
        reached, self._reached = self._reached, []
        if instead is None:
            return reached
        detected = Step(self._step, instead)
        return [(agent, step if agent.called else detected) for agent, step in reached]

    def hear(self, pace: float) -> None:
        for agent, step in self.reached():
            agent.hear(step, pace)

    def hold(self, until: int) -> None:
        """A sound holds everyone back before step `until`."""
        for agent in self.agents.values():
            if agent.held_until < until:
                agent.held_until = until
        self.opens = max(self.opens, until)

    def free(self) -> None:
        """The calls that were holding everyone back have been cut short."""
        for agent in self.agents.values():
            agent.held_until = 0
        self.opens = 0

    def _free_after(self, step: Step) -> int:
        return step.number + self.reflex + max(sound.steps for sound in step.sounds) if step.sounds else 0

    def _introduce(self) -> None:
        for agent in self.agents.values():
            agent.learner.know(self._step, self.agents)
