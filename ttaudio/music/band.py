"""A preset being played, without sound: what is heard, beats and steps go in strictly in order of time, as events."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import ceil

from ttaudio.agents.agent import Agent
from ttaudio.agents.manners import manner_of
from ttaudio.agents.moment import Moment, Wish
from ttaudio.events import Beat, Event, Leave, Note, Reply
from ttaudio.hearing.heard import Heard
from ttaudio.music.attention import Attention
from ttaudio.music.choir import Choir
from ttaudio.music.clock import Clock
from ttaudio.music.conductor import Conductor
from ttaudio.music.desk import Desk
from ttaudio.music.form import Ending
from ttaudio.music.memory import Memory
from ttaudio.music.partners import Partners
from ttaudio.music.singer import Singer
from ttaudio.music.timekeeper import Timekeeper
from ttaudio.music.voicing import Voiced, Voicing
from ttaudio.percepts.figure import Sung, figures_in
from ttaudio.percepts.melody import Melody
from ttaudio.percepts.people import People
from ttaudio.percepts.playing import Playing
from ttaudio.settings.preset import Preset
from ttaudio.turns.group import Group
from ttaudio.turns.learner import MakeLearner
from ttaudio.turns.taker import Sound

GRACE = 1.5  # seconds that a person with a place among the agents is given to begin
ORDER_RATE = 0.05

Material = Mapping[str, Sequence[Sequence[Note]]]  # for each choir, the takes that it learns from beforehand


class Band:
    def __init__(
        self,
        preset: Preset,
        *,
        rate: int = 48_000,
        seed: int = 0,
        ending: Ending | None = None,
        round_trip: float = 0.0,
        learning: bool = True,
        learner: MakeLearner | None = None,
        material: Material | None = None,
    ) -> None:
        self._rate = rate
        self.now = 0.0
        self.events: list[Event] = []  # whoever runs the band takes them from here, and `voicing.sounds` likewise
        self.clock = Clock(preset.clock.tempo, preset.clock.groups)
        self.people, self.playing, self.partners = People(), Playing(), Partners(seed)
        self.timekeeper = Timekeeper(self.clock, self.people, self.playing, self.events, following=preset.clock.follow)
        self.conductor = Conductor(preset, self.clock, self.people, ending, self.events)
        self.voicing = Voicing(self.clock, self.conductor, rate=rate, events=self.events)
        self.choirs: list[Choir] = []
        for name in preset.choirs:
            self.choirs.append(self._choir(name, seed, learner, (material or {}).get(name, ())))
        self.order = 0.0  # the recent share of solos among sounding steps
        self._sounding_steps = 0
        self._attention = Attention(self, round_trip)
        self._next = 0.0
        self.memory, self.desk = Memory(self), Desk(self)
        self.learning = learning
        self.conductor.begin(self.choirs)
        if learning and preset.learning.rehearsed:
            for choir in self.choirs:
                choir.rehearse()
        self.reschedule()

    @property
    def preset(self) -> Preset:
        return self.conductor.preset

    @property
    def singers(self) -> list[Singer]:
        return [singer for choir in self.choirs for singer in choir.singers]

    @property
    def learning(self) -> bool:
        return self.choirs[0].group.learning

    @learning.setter
    def learning(self, learning: bool) -> None:
        for choir in self.choirs:
            choir.group.learning = choir.moment.learning = learning

    @property
    def converses(self) -> bool:
        return any(choir.manner.answers for choir in self.choirs)

    def advance(self, until: float, heard: Iterable[Heard] = ()) -> None:
        for one in heard:
            self._run(one.known_at)
            self._attention.hear(one)
            if self.timekeeper.hear(one.known_at) or one.kind in ("release", "note"):  # a reply may now be due
                self._next = one.known_at
                self.reschedule()
        self._run(until)
        self.now = until

    def overhear(self, mix: Iterable[Heard]) -> None:
        """What the detectors heard in the agents' own dry sound."""
        self._attention.overhear(mix)

    def reschedule(self, renumbered_at: float | None = None) -> None:
        """The clock has changed. If its beats were renumbered, each choir finds its next step after that time."""
        for choir in self.choirs:
            if renumbered_at is not None:
                choir.index = ceil(self.clock.beat_at(renumbered_at) * choir.settings.steps - 1e-6)
            self._schedule(choir)
        self._next = 0.0

    def keep_only(self, members: Collection[str]) -> None:
        """The ears no longer know anybody else."""
        self.people.keep_only(members.__contains__)
        self.partners.keep_only(members.__contains__)

    def forget(self) -> None:
        """What this piece has use for. A person's pauses and partner from another piece are not its to lose."""
        if self.converses:
            self.people.forget()
        self.playing.forget()
        self.partners.keep_only(self.partners.asleep.__contains__)
        self.memory.forget()
        self.drop_phrases()
        for choir in self.choirs:
            for line in choir.lines.values():
                line.agent.forget()

    def drop_phrases(self) -> None:
        """What is being sung, or has just been, would otherwise be learned again."""
        for choir in self.choirs:
            choir.moment.melody.interrupt()
        for person in self.people.known.values():
            person.notes, person.phrase = [], None

    def _choir(self, name: str, seed: int, learner: MakeLearner | None, takes: Sequence[Sequence[Note]]) -> Choir:
        preset, settings = self.preset, self.preset.choirs[name]
        grace = ceil(GRACE * preset.clock.tempo / 60 * settings.steps)
        return Choir(
            Moment(name, settings, self.people, self.playing, Melody()),
            Group(preset.learning, reflex=settings.reflex, seed=seed, grace=grace, learner=learner),
            self.conductor.harmony_for(name),
            manner_of(preset, name),
            first=len(self.singers),
            seed=seed,
            given=figures_in(takes),
        )

    def _run(self, until: float) -> None:
        while self._next < until:
            choir = min(self.choirs, key=_due)
            notice = self._on_sample(self.clock.next_notice)
            self._next = min(choir.time, notice)
            if self._next >= until:
                return
            if notice <= choir.time:
                self._beat(notice)
            else:
                self._step(choir)
                choir.index, choir.step = choir.index + 1, choir.step + 1
                self._schedule(choir)

    def _on_sample(self, time: float) -> float:
        return round(time * self._rate) / self._rate

    def _schedule(self, choir: Choir) -> None:
        steps = choir.settings.steps
        late = self.preset.clock.swing if choir.index % 2 and steps > 1 else 0.0
        choir.time = self.clock.time_of((choir.index + late) / steps)
        if choir.manner.forecast:
            moment = self._moment(choir)
            choir.time = min(
                (each.forecast.timing(moment) for each in choir.agents if each.forecast), default=choir.time
            )
        choir.time = max(self._on_sample(choir.time), self._next)

    def _moment(self, choir: Choir) -> Moment:
        moment, clock = choir.moment, self.clock
        moment.time, moment.index, moment.step = choir.time, choir.index, clock.period / choir.settings.steps
        moment.beat, moment.bar = (choir.beat - clock.beat + clock.place) % clock.bar, clock.bar
        if choir.manner.forecast:
            moment.answering = tuple(other.name for other in self.choirs if other.manner.answers)
            moment.leads = choir is next(first for first in self.choirs if first.manner is choir.manner)
            moment.written = self.preset.people.cycle
        moment.free = self.timekeeper.free(choir.time)
        moment.density = self.voicing.density * self.conductor.form.density(choir.time)
        return moment

    def _beat(self, now: float) -> None:
        clock = self.clock
        expected = clock.beat + 1
        self.conductor.set_speed(now, held=self.timekeeper.steer(now))
        clock.advance()
        self.events.append(Beat(self._on_sample(clock.time), now, clock.beat, clock.playing, clock.place == 0))
        if clock.beat < self.conductor.first_beat:
            self.voicing.click(self.choirs[0], accent=clock.place == 0)
        self.events += (Leave(now, now, person, True) for person in self.people.departures(now))
        forecasts = (agent.forecast for choir in self.choirs if choir.manner.forecast for agent in choir.agents)
        self.conductor.beat(now, engaged=any(forecast.engaged(now) for forecast in forecasts if forecast))
        self._next = now
        self.reschedule(None if clock.beat == expected else now)
        self._next = now

    def _step(self, choir: Choir) -> None:
        now, group, people = choir.time, choir.group, self.people
        self.events += self.playing.news(now)
        if self.conductor.silences(choir):
            self._attention.unhindered_at = now
            return
        choir.join_in(people.playing_on(now))
        heedless = choir.manner.reflex and self._attention.heedless(choir, now)
        if choir.manner.reflex and not heedless and (people.sounding or now < people.released + choir.manner.breath):
            if people.sounding and choir.manner.breath:
                group.hold(choir.step + 1 + min(choir.settings.reflex, ceil(choir.settings.steps)))
            return
        if choir.step < group.opens and not group.settings.learns_when_held:
            return
        self._attention.reflect(choir, now)
        moment = self._moment(choir)
        choir.tune()
        callers = [agent for agent in choir.agents if agent.decide(choir.step, moment, heedless)]
        sounds = self._sing(choir, callers, heedless) if callers else []
        choir.decided_at = now
        group.sound(choir.step, sounds)

    def _sing(self, choir: Choir, callers: list[Agent], heedless: bool) -> list[Sound]:
        now = choir.time
        if person := callers[0].outlook.answers:
            choir.moment.melody.interrupt(replying=True)
            if choir.name == choir.moment.answering[0]:
                person.way = "answer"
                if self.preset.people.partner:
                    self.events += self.partners.respond(person, now, learning=self.learning)
                self.events.append(Reply(now, now, person.name, person.way))
        wishes = [agent.wish(choir.moment, heedless) for agent in callers]
        sung = [
            self.voicing.sing(choir, choir.lines[agent.name], wish, len(callers))
            for agent, wish in zip(callers, wishes, strict=True)
        ]
        self._carry(choir, sung, wishes[0])
        if choir.manner.reflex:
            self._attention.unhindered_at = now
        self._sounding_steps += 1
        self.order += max(ORDER_RATE, 1 / self._sounding_steps) * ((len(callers) == 1) - self.order)
        return [
            Sound(agent.name, call.pitch, agent.turns.place, steps - choir.settings.reflex)
            for agent, (call, steps) in zip(callers, sung, strict=True)
        ]

    def _carry(self, choir: Choir, sung: list[Voiced], wish: Wish) -> None:
        """A step's calls reach every choir, and so does any figure that they complete."""
        (call, steps), melody, figure = sung[0], choir.moment.melody, None
        if len(sung) > 1 and not melody.replying:
            melody.interrupt()
        elif choir.sings_figures or choir.manner.answers:
            note = Sung(call.pitch or 0, steps * choir.moment.step, call.strength)
            figure = melody.hear(call.time, call.member, note, wish.figure, in_run=wish.in_run)
        for listeners in self.choirs:
            if listeners.manner.forecast:
                listeners.tell(call)
            if figure and listeners.sings_figures and (listeners is choir or figure.kind != "agent"):
                listeners.tell(figure)


def _due(choir: Choir) -> float:
    return choir.time
