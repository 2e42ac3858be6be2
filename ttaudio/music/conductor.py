"""What the preset fixes in advance, beat by beat: the form, the harmony, and who is on stage. It decides no call."""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple, cast

from ttaudio.agents.manners import manner_of
from ttaudio.controls import within
from ttaudio.events import Beat, Event, Join, Leave, Metre, Section
from ttaudio.music.choir import Choir
from ttaudio.music.clock import Clock
from ttaudio.music.ending import HOMEWARD, Ending
from ttaudio.music.form import Form
from ttaudio.music.harmony import Harmony, Tonality
from ttaudio.percepts.people import People
from ttaudio.settings.preset import Preset
from ttaudio.settings.standing import Place
from ttaudio.settings.values import MannerName, groups_of

ENTRIES = 6  # a choir comes or goes over about this many beats, or one member a beat


class Written(NamedTuple):
    """What the preset gives a choir in this section."""

    level: float
    manner: MannerName


class Conductor:
    """The performer's nudges ride on what is written: a section moves the tempo and levels from where they stand."""

    def __init__(
        self, preset: Preset, clock: Clock, people: People, ending: Ending | None, events: list[Event]
    ) -> None:
        self.preset, self._clock, self._people, self._events = preset, clock, people, events
        self.tonality = Tonality(preset)
        self._harmony = Harmony(self.tonality)
        self.form = Form(preset, ending)
        self.choirs: list[Choir] = []
        self.paused = False
        self.first_beat = 0  # a count-in lasts until this one
        self.written_tempo = preset.clock.tempo
        self.written: dict[str, Written] = {}
        self.trims: dict[str, float] = {}  # dB by which the performer has moved each choir
        self.at_next_bar: Callable[[], None] | None = None
        self._written_metre = clock.groups  # the last that was set; a person may have brought another
        self._announced: tuple[int, ...] | None = None  # the first metre, until its bar begins
        self._engaged = self._followed = False  # as at the last beat

    @property
    def groups(self) -> tuple[int, ...]:
        return groups_of(self.form.section.bar or self.preset.clock.bar)

    def harmony_for(self, choir: str) -> Harmony:
        own = self.preset.choirs[choir].scale
        return Harmony(self.tonality, self.preset.scale(own)) if own else self._harmony

    def begin(self, choirs: list[Choir]) -> None:
        self.choirs = choirs
        for choir in choirs:
            choir.muted = choir.settings.mute
            for count, singer in enumerate(choir.singers, 1):
                singer.muted = count in choir.settings.muted
        self._take_up_section()
        self._announce()

    def resume(self, place: Place, chord_bars: int) -> None:
        """Go on from where another engine had got to."""
        self.form.resume(place)
        self.form.settle()
        self._take_up_section()
        self.tonality.bars = chord_bars
        if self._clock.beat < 0:
            self._announce()

    def revise(self, preset: Preset) -> None:
        """Between two bars. The choirs are the same ones."""
        self.preset, bars = preset, self.tonality.bars
        self.form.revise(preset)
        for choir in self.choirs:
            muted, mute = choir.settings.muted, choir.settings.mute
            choir.revise(preset.choirs[choir.name])
            choir.harmony = self.harmony_for(choir.name)
            choir.muted = choir.muted if choir.settings.mute == mute else choir.settings.mute
            for count in set(muted) ^ set(choir.settings.muted):
                for singer in choir.singers[count - 1 : count]:
                    singer.muted = count not in muted
        if (tempo := self._tempo_of(self.form.number)) != self.written_tempo:
            self._clock.tempo = self.written_tempo = tempo
        for choir in self.choirs:
            if self._written(choir.name).level != self.written[choir.name].level:
                self.trims.pop(choir.name, None)
        self._take_up_section()
        self.tonality.bars = bars

    def set_level(self, choir: Choir, level: float) -> None:
        choir.level = within("choir_level", level)
        self.trims[choir.name] = choir.level - self.written[choir.name].level

    def share(self, choir: Choir) -> float:
        """How much of the choir should be singing."""
        visited = bool(self._people.present)
        wanted = {"always": True, "visited": visited, "alone": not visited}[choir.settings.company]
        return self.form.section.present.get(choir.name, 1.0) * wanted

    def silences(self, choir: Choir) -> bool:
        """At the choir's next step."""
        return self.paused or choir.beat < self.first_beat or self.form.over(choir.time)

    def hear_key(self) -> None:
        """A person has played a pitch."""
        if self.preset.harmony.follow:
            self.tonality.follow(self._people.key)

    def set_speed(self, now: float, *, held: bool) -> None:
        """Before a beat is announced. `held`: the clock is following a person."""
        clock, form, self._followed = self._clock, self.form, held
        if clock.place == clock.bar - 1:
            self._between_bars(now)
            coming = form.coming(now, paused=self._resting(clock.beat + 1), engaged=self._engaged)
            self._retime(form.number if coming is None else coming)
        clock.set_speed(form.speed(now), held=held, at_once=clock.beat < 0 or form.closing(now) > 0)

    def beat(self, now: float, *, engaged: bool) -> None:
        """A beat has been announced. `engaged`: some agent is taken up with a person's music."""
        clock, form, resting = self._clock, self.form, self._resting(self._clock.beat)
        if clock.place == 0:
            self._between_bars(now)  # an outside clock may have brought the bar line early
            self._begin_bar(now, resting)
        self._engaged = engaged
        self._retime(form.number)
        form.pass_beat(clock.time, clock.period, clock.bar - clock.place, clock.bar, paused=resting, engaged=engaged)
        if form.closing(now) > HOMEWARD:
            self.tonality.come_home()
        self._move_members(now)

    def _resting(self, beat: int) -> bool:
        return self.paused or beat < self.first_beat

    def _between_bars(self, now: float) -> None:
        if self.at_next_bar and not self.form.over(now):
            act, self.at_next_bar = self.at_next_bar, None
            act()

    def _begin_bar(self, now: float, resting: bool) -> None:
        clock, form = self._clock, self.form
        time = next(event.time for event in reversed(self._events) if isinstance(event, Beat))
        # It goes by what it knew when it set this beat's tempo.
        if form.turn(now, paused=resting, engaged=self._engaged):
            self._take_up_section()
            self._forget_turns()
            if form.section.name:
                self._events.append(Section(time, now, form.section.name))
        if self.groups != self._written_metre and not self._followed:
            if self.groups != (self._announced or clock.groups):
                self._events.append(Metre(time, now, self.groups))
            self._written_metre = self.groups
            clock.set_metre(self.groups)
            if self.first_beat > clock.beat:
                self.first_beat = clock.beat + clock.bar
        self._announced = None
        if not resting:
            self.tonality.next_bar()

    def _announce(self) -> None:
        """How the piece stands before its first beat, in place of anything said so far."""
        self._move_members(0.0, at_once=True)
        self._events[:] = [event for event in self._events if not isinstance(event, Metre | Section | Join | Leave)]
        self._announced = self.groups
        self._events.append(Metre(0.0, 0.0, self.groups))
        if self.form.section.name:
            self._events.append(Section(0.0, 0.0, self.form.section.name))
        singers = (singer for choir in self.choirs for singer in choir.singers if singer.present)
        self._events += (Join(0.0, 0.0, singer.name, False) for singer in singers)

    def _take_up_section(self) -> None:
        self.tonality.enter(self.preset, self.form.section)
        self._retime(self.form.number)
        for choir in self.choirs:
            before, written = self.written.get(choir.name), self._written(choir.name)
            self.written[choir.name] = written
            choir.level = within("choir_level", written.level + self.trims.get(choir.name, 0.0))
            if (before is None or written.manner != before.manner) and written.manner != choir.manner_name:
                choir.set_manner(written.manner)

    def _written(self, choir: str) -> Written:
        section, usual = self.form.section, cast(MannerName, manner_of(self.preset, choir))
        return Written(section.level.get(choir, self.preset.choirs[choir].level), section.manner.get(choir, usual))

    def _tempo_of(self, section: int) -> float:
        return self.form.sections[section].tempo or self.preset.clock.tempo

    def _retime(self, section: int) -> None:
        tempo, clock = self._tempo_of(section), self._clock
        if tempo != self.written_tempo and not (self._followed or clock.synced(clock.time)):
            clock.tempo = within("tempo", tempo * (clock.tempo / self.written_tempo))
        self.written_tempo = tempo

    def _forget_turns(self) -> None:
        for choir in self.choirs:
            if choir.name in self.form.section.forget and choir.group.learning:
                for line in choir.lines.values():
                    line.agent.turns.forget_turns()

    def _move_members(self, now: float, *, at_once: bool = False) -> None:
        for choir in self.choirs:
            for singer in choir.fill(self.share(choir), ceil(len(choir.singers) / (1 if at_once else ENTRIES))):
                self._events.append((Join if singer.present else Leave)(now, now, singer.name, False))
