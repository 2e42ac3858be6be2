"""A choir: a group of agents on a grid of steps, with one manner, and the voices that make their decisions calls."""

from collections.abc import Iterator, Sequence
from math import ceil, cos, sin, tau
from random import Random

import numpy as np

from ttaudio.agents.agent import Agent
from ttaudio.agents.manners import JOINING, MANNERS, Manner
from ttaudio.agents.moment import Moment
from ttaudio.events import Call, Note, Release
from ttaudio.hearing.heard import Heard
from ttaudio.music.harmony import Harmony
from ttaudio.music.singer import Line, Singer
from ttaudio.percepts.figure import Figure
from ttaudio.percepts.people import GOLDEN
from ttaudio.settings import preset
from ttaudio.turns.group import Group
from ttaudio.turns.taker import Sound, Step

LEAST_REACH = 2.6  # semitones; there is always a chord note this near
TELLING_REACH = 1 / 6  # of the spacing, when agents must be told apart by pitch
REHEARSAL_STEPS = 6000


class Choir:
    def __init__(
        self,
        moment: Moment,
        group: Group,
        harmony: Harmony,
        manner: str,
        *,
        first: int,
        seed: int,
        given: Sequence[Figure],
    ) -> None:
        self.name, self.moment, self.group, self.harmony = moment.choir, moment, group, harmony
        self.level = self.settings.level  # dB
        self.muted = False  # its agents go on taking turns, in silence
        self.manner_name = manner
        self.manner: Manner = MANNERS[manner]  # the one in force, which is another while it joins a person
        self.rng = Random(f"{seed}/{self.name}")
        self.by_pitch = group.settings.identification != "given"
        self.singers: list[Singer] = []
        self.lines: dict[str, Line] = {}
        self.agents: list[Agent] = []  # those who are present
        self.index = 0  # of the next step on the clock's grid, which may be renumbered
        self.step = 0  # of the next step as the agents count
        self.time = 0.0  # of the next step
        self.decided_at = 0.0
        self._seed, self._given = str(seed), given
        self._tuned_to: tuple[object, object] = None, None
        for number in range(self.settings.agents):
            self.add(first + number)

    @property
    def settings(self) -> preset.Choir:
        return self.moment.settings

    @settings.setter
    def settings(self, settings: preset.Choir) -> None:
        self.moment.settings = settings

    @property
    def beat(self) -> float:
        return self.index / self.settings.steps

    @property
    def spacing(self) -> float:
        """Semitones in each agent's part of the register."""
        settings, (low, high) = self.settings, self.settings.pitches
        return (high - low) / max(1, settings.agents - 1) if settings.spacing is None else settings.spacing

    @property
    def joining(self) -> bool:
        return self.manner is not MANNERS[self.manner_name]

    @property
    def sings_figures(self) -> bool:
        return not self.by_pitch and (self.settings.imitates > 0 or self.manner.answers)

    def set_manner(self, name: str) -> None:
        self.manner_name = name
        self._adopt(MANNERS[name])

    def join_in(self, playing_on: float) -> None:
        """Accompany a person who has left no room for this many seconds, or go back to the choir's own manner."""
        own = MANNERS[self.manner_name]
        if (manner := JOINING if playing_on > own.joins_after else own) is not self.manner:
            self._adopt(manner)

    def add(self, number: int, home: float | None = None) -> Singer:
        settings, count, spacing = self.settings, len(self.singers), self.spacing
        home = self._home(count) if home is None else home
        angle = tau * (GOLDEN * number - 0.1)
        place = round(settings.distance * sin(angle), 3), round(settings.distance * cos(angle), 3)
        length = settings.lengths[count % len(settings.lengths)]
        singer = Singer(f"{self.name}-{count + 1}", number, place, length, home, pitch=home)
        turns = settings.turns[count % len(settings.turns)]
        for i in range(ceil(turns)):
            name = f"{singer.name}/{i + 1}" if i else singer.name
            taker = self.group.make(name, place=place, appetite=turns / ceil(turns))
            agent = Agent(taker, seed=self._seed, given=self._given)
            agent.adopt(*self._manners)
            singer.lines.append(Line(singer, agent, home + i * spacing / ceil(turns), self._reach))
            self.lines[name] = singer.lines[-1]
        self.singers.append(singer)
        return singer

    def revise(self, settings: preset.Choir) -> None:
        """Other lengths and registers for the same agents."""
        self.settings, (low, high) = settings, settings.pitches
        for count, singer in enumerate(self.singers):
            singer.length = settings.lengths[count % len(settings.lengths)]
            if count < settings.agents or not low <= singer.home <= high:
                singer.home = self._home(count)
            for i, line in enumerate(singer.lines):
                line.move(singer.home + i * self.spacing / len(singer.lines), self._reach)

    def remove(self) -> Singer:
        singer = self.singers.pop()
        if singer.present:
            self.seat(singer, False)
        for line in singer.lines:
            del self.lines[line.agent.name]
        return singer

    def seat(self, singer: Singer, present: bool) -> None:
        singer.present = present
        if present:
            self.group.join(*(line.agent.turns for line in singer.lines))
        else:
            self.group.leave(*(line.agent.name for line in singer.lines))
        self.agents = [self.lines[name].agent for name in self.group.agents]

    def fill(self, share: float, most: int) -> Iterator[Singer]:
        """Let up to `most` singers come or go, towards this share of the choir, and yield each."""
        change = ceil(share * len(self.singers) - 1e-9) - sum(singer.present for singer in self.singers)
        if change:
            movable = [singer for singer in self.singers if singer.present == (change < 0)]
            for singer in self.rng.sample(movable, min(most, abs(change))):
                self.seat(singer, change > 0)
                yield singer

    def tune(self) -> None:
        """Bring the moment's scale up to date with the harmony."""
        notes, register = self.harmony.notes(), self.settings.pitches
        if self._tuned_to[0] is not notes or self._tuned_to[1] != register:
            self._tuned_to = notes, register
            inside = [note for note in notes if register[0] <= note[0] <= register[1]]
            pitches, in_chord = zip(*inside or [(self.harmony.nearest(sum(register) / 2), True)], strict=True)
            self.moment.scale, self.moment.in_chord = np.array(pitches), np.array(in_chord)

    def tell(self, heard: Step | Call | Note | Release | Figure) -> None:
        """A sound reaches the agents. One who is sitting out still follows what people do."""
        moment, pace = self.moment, self.group.pace
        for agent in self.agents if type(heard) in (Step, Figure) else (line.agent for line in self.lines.values()):
            agent.hear(heard, moment, pace)

    def reflect(self, mix: list[Heard] | None = None) -> None:
        """The agents learn from their last step, or from what the detectors made of it in the `mix`."""
        moment, pace, lines = self.moment, self.group.pace, self.lines
        for turns, step in self.group.reached(None if mix is None else self._overheard(mix)):
            if turns.name in lines:
                lines[turns.name].agent.hear(step, moment, pace)

    def rehearse(self) -> None:
        """First the whole choir, and then those who begin the piece."""
        later = [singer for singer in self.singers if not singer.present]
        for present in (True, False) if later else (True,):
            for singer in later:
                self.seat(singer, present)
            self._practise()

    @property
    def _reach(self) -> float:
        return TELLING_REACH * self.spacing if self.by_pitch else max(LEAST_REACH, self.spacing / 2)

    @property
    def _manners(self) -> tuple[Manner, ...]:
        """The one in force, and any that it may change to of its own accord."""
        own = MANNERS[self.manner_name]
        return (self.manner, *({own, JOINING} - {self.manner} if own.joins_after < np.inf else ()))

    def _adopt(self, manner: Manner) -> None:
        self.manner = manner
        for line in self.lines.values():
            line.agent.adopt(*self._manners)

    def _home(self, count: int) -> float:
        settings, (low, high) = self.settings, self.settings.pitches
        if count < len(settings.homes):
            return settings.homes[count]
        home = low + (high - low) / max(1, settings.agents - 1) * count
        home = home if count < settings.agents else self.rng.uniform(low, high)
        return (low + high) / 2 if settings.agents == 1 else home

    def _overheard(self, mix: list[Heard]) -> list[Sound]:
        """An onset with no clear pitch is a clash."""
        low, high = self.settings.pitches
        mix = [heard for heard in mix if heard.time > self.decided_at - 0.03]
        pitches = [heard.pitch for heard in mix if heard.pitch is not None and low - 3 <= heard.pitch <= high + 3]
        if pitches:
            return [Sound(None, pitches[0])]
        return [Sound(None), Sound(None)] if mix else []

    def _practise(self) -> None:
        """The same learning, in silence and at full pace, until the turns run cleanly."""
        group, clean = self.group, 0
        for _ in range(REHEARSAL_STEPS if group.agents else 0):
            self.step = max(self.step + 1, group.opens)
            lines = [self.lines[turns.name] for turns in group.decide(self.step)]
            pitches = [line.pitch(self.harmony, self.settings.pitches, 0, self.rng) for line in lines]
            sounds = [
                Sound(line.agent.name, pitch, line.singer.place) for line, pitch in zip(lines, pitches, strict=True)
            ]
            group.sound(self.step, sounds)
            group.hear(1.0)
            clean = 0 if len(lines) > 1 else clean + len(lines)
            if clean > 4 * len(group.agents) + 8 and all(turns.adaptive for turns in group.agents.values()):
                break
        self.step = max(self.step + 1, group.opens)
