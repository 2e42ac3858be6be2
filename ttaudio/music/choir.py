"""A choir: a group of agents on a grid of steps, with the voices that turn their decisions into calls."""

from collections.abc import Iterator
from math import ceil, cos, sin, tau
from random import Random

from ttaudio.hearing.heard import Heard
from ttaudio.music.harmony import Harmony
from ttaudio.music.singer import Line, Singer
from ttaudio.settings import preset
from ttaudio.turns.agent import Sound
from ttaudio.turns.ensemble import EnsembleLearner
from ttaudio.turns.group import Group

GOLDEN = 0.381966  # of a circle: neighbours in pitch stand far apart, and any number spread evenly
LEAST_REACH = 2.6  # semitones; there is always a chord note this near
TELLING_REACH = 1 / 6  # of the spacing, when agents must be told apart by pitch
REHEARSAL_STEPS = 6000


class Choir:
    def __init__(
        self, name: str, settings: preset.Choir, learning: preset.Learning, *, first: int, seed: int, grace: int
    ) -> None:
        self.name, self.settings = name, settings
        self.rng = Random(f"{seed}/{name}")
        self.group = Group(learning, reflex=settings.reflex, seed=seed, grace=grace)
        self.by_pitch = learning.identification != "given"
        self.singers: list[Singer] = []
        self.lines: dict[str, Line] = {}
        self.index = 0  # of the next step on the clock's grid, which may be renumbered
        self.step = 0  # of the next step as the agents count
        self.time = 0.0  # of the next step
        self.decided_at = 0.0
        for number in range(settings.agents):
            self.add(first + number)

    @property
    def beat(self) -> float:
        return self.index / self.settings.steps

    def add(self, number: int) -> Singer:
        settings, count = self.settings, len(self.singers)
        low, high = settings.pitches
        spacing = (high - low) / max(1, settings.agents - 1)
        home = low + spacing * count if count < settings.agents else self.rng.uniform(low, high)
        home = (low + high) / 2 if settings.agents == 1 else home
        reach = TELLING_REACH * spacing if self.by_pitch else max(LEAST_REACH, spacing / 2)
        angle = tau * (GOLDEN * number - 0.1)
        place = round(settings.distance * sin(angle), 3), round(settings.distance * cos(angle), 3)
        singer = Singer(f"{self.name}-{count + 1}", number, place, settings.lengths[count % len(settings.lengths)])
        singer.pitch = home
        turns = settings.turns[count % len(settings.turns)]
        for i in range(ceil(turns)):
            name = f"{singer.name}/{i + 1}" if i else singer.name
            agent = self.group.make(name, place=place, appetite=turns / ceil(turns))
            singer.lines.append(Line(singer, agent, home + i * spacing / ceil(turns), reach))
            self.lines[name] = singer.lines[-1]
        self.singers.append(singer)
        return singer

    def remove(self) -> Singer:
        singer = self.singers.pop()
        if singer.present:
            self._seat(singer, False)
        for line in singer.lines:
            del self.lines[line.agent.name]
        return singer

    def fill(self, share: float, most: int) -> Iterator[Singer]:
        """Let up to `most` singers come or go, towards this share of the choir, and yield each."""
        change = ceil(share * len(self.singers) - 1e-9) - sum(singer.present for singer in self.singers)
        if change:
            movable = [singer for singer in self.singers if singer.present == (change < 0)]
            for singer in self.rng.sample(movable, min(most, abs(change))):
                self._seat(singer, change > 0)
                yield singer

    def rehearse(self, harmony: Harmony) -> None:
        """First the whole choir, and then those who begin the piece."""
        later = [singer for singer in self.singers if not singer.present]
        for present in (True, False) if later else (True,):
            for singer in later:
                self._seat(singer, present)
            self._practise(harmony)

    def overheard(self, mix: list[Heard]) -> list[Sound]:
        """What the detectors made of the last step: an onset with no clear pitch is a clash."""
        low, high = self.settings.pitches
        mix = [heard for heard in mix if heard.time > self.decided_at - 0.03]
        pitches = [heard.pitch for heard in mix if heard.pitch is not None and low - 3 <= heard.pitch <= high + 3]
        if pitches:
            return [Sound(None, pitches[0])]
        return [Sound(None), Sound(None)] if mix else []

    def _practise(self, harmony: Harmony) -> None:
        """The same learning, in silence and at full pace, until the turns run cleanly."""
        group, clean = self.group, 0
        learners = [agent.learner for agent in group.agents.values() if isinstance(agent.learner, EnsembleLearner)]
        for learner in learners:
            learner.pace = 1.0
        for _ in range(REHEARSAL_STEPS if group.agents else 0):
            self.step = max(self.step + 1, group.opens)
            lines = [self.lines[agent.name] for agent in group.decide(self.step)]
            group.sound([Sound(line.agent.name, line.pitch(harmony, 0, self.rng), line.agent.place) for line in lines])
            group.hear()
            clean = 0 if len(lines) > 1 else clean + len(lines)
            if clean > 4 * len(group.agents) + 8 and all(agent.adaptive for agent in group.agents.values()):
                break
        for learner in learners:
            learner.pace = group.settings.pace
        self.step = max(self.step + 1, group.opens)

    def _seat(self, singer: Singer, present: bool) -> None:
        singer.present = present
        if present:
            self.group.join(*(line.agent for line in singer.lines))
        else:
            self.group.leave(*(line.agent.name for line in singer.lines))
