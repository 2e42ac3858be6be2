"""What the preset fixes in advance, beat by beat: the form, the harmony, and who is on stage. It decides no call."""

from math import ceil

from ttaudio.events import Event, Join, Leave, Metre, Section
from ttaudio.music.choir import Choir
from ttaudio.music.clock import Clock
from ttaudio.music.form import Ending, Form
from ttaudio.music.harmony import Harmony
from ttaudio.percepts.people import People
from ttaudio.settings.preset import Preset

ENTRIES = 6  # a choir comes or goes over about this many beats, or one member a beat


class Conductor:
    def __init__(
        self, preset: Preset, clock: Clock, people: People, ending: Ending | None, events: list[Event]
    ) -> None:
        self.preset, self._clock, self._people, self._events = preset, clock, people, events
        self.harmony = Harmony(preset.harmony)
        self.form = Form(preset.sections, ending)
        self.choirs: list[Choir] = []
        self.paused = False
        self.first_beat = 0  # a count-in lasts until this one

    def harmony_for(self, choir: str) -> Harmony:
        return self.harmony

    def begin(self, choirs: list[Choir]) -> None:
        self.choirs = choirs
        self._events.append(Metre(0.0, 0.0, self._clock.groups))
        self._begin_section(0.0)
        self._move_members(0.0, at_once=True)

    def silences(self, choir: Choir) -> bool:
        """At the choir's next step."""
        return self.paused or choir.beat < self.first_beat or self.form.over(choir.time)

    def hear_key(self) -> None:
        """A person has played a pitch."""
        if self.preset.harmony.follow:
            self.harmony.follow(self._people.key)

    def set_speed(self, now: float, *, held: bool) -> None:
        """Before a beat is announced. `held`: the clock is following a person."""
        self._clock.set_speed(self.form.speed(now), held=held)

    def beat(self, now: float, *, engaged: bool) -> None:
        """A beat has been announced. `engaged`: some agent is taken up with a person's music."""
        bar = self._clock.place == 0
        if self.form.advance(self._clock.period, bar=bar, waiting=self.paused or engaged or self.form.closing(now) > 0):
            self._begin_section(now)
        if self.form.closing(now) > 0.25:
            self.harmony.root = 0
        elif bar and not self.paused:
            self.harmony.next_bar()
        self._move_members(now)

    def _begin_section(self, now: float) -> None:
        section = self.form.section
        self.harmony.transpose = section.transpose
        for choir in self.choirs:
            if choir.name in section.forget and choir.group.learning:
                for line in choir.lines.values():
                    line.agent.turns.forget_turns()
        if section.name:
            self._events.append(Section(now, now, section.name))

    def _move_members(self, now: float, *, at_once: bool = False) -> None:
        visited = bool(self._people.present)
        for choir in self.choirs:
            wanted = {"always": True, "visited": visited, "alone": not visited}[choir.settings.company]
            share = self.form.section.present.get(choir.name, 1.0) * wanted
            for singer in choir.fill(share, ceil(len(choir.singers) / (1 if at_once else ENTRIES))):
                self._events.append((Join if singer.present else Leave)(now, now, singer.name, False))
