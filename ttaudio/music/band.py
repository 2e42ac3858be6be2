"""A preset being played: what is heard, beats and steps, taken strictly in order of time."""

from collections.abc import Iterable
from dataclasses import replace
from math import ceil
from typing import Any

from ttaudio.hearing.heard import Heard
from ttaudio.music.choir import Choir
from ttaudio.music.clock import Clock
from ttaudio.music.company import Company
from ttaudio.music.conversation import Conversation
from ttaudio.music.form import Ending, Form
from ttaudio.music.harmony import Harmony
from ttaudio.music.interlock import Interlock
from ttaudio.music.manner import OWN, Manner
from ttaudio.music.singer import Singer
from ttaudio.music.voicing import Voicing
from ttaudio.percepts.beat import CONFIDENT, BeatFollower
from ttaudio.percepts.key import KeyFinder
from ttaudio.settings.preset import Preset
from ttaudio.sound.synthesizer import Synthesizer
from ttaudio.turns.agent import Sound
from ttaudio.turns.group import PLAIN

Event = dict[str, Any]
MANNERS: dict[str, type[Manner]] = {"join": Manner, "converse": Conversation, "interlock": Interlock}
ENTRIES = 6  # a choir comes or goes over about this many beats, or one member a beat
ORDER_RATE = 0.05
OVERHEARING_LAG = 0.05  # seconds; longer than a block, so that what the agents hear does not depend on its size
OVERHEARD_KEPT = 32


class Piece:
    def __init__(
        self,
        preset: Preset,
        synthesizer: Synthesizer,
        *,
        rate: int,
        seed: int,
        ending: Ending | None,
        round_trip: float,
    ) -> None:
        self.preset, self._rate, self._round_trip = preset, rate, round_trip
        self.events: list[Event] = []
        self.clock = Clock(preset.clock.tempo, preset.clock.bar)
        self.harmony = Harmony(preset.harmony)
        self.form = Form(preset.sections, ending)
        self.company = Company()
        self.voicing = Voicing(synthesizer, self.clock, self.harmony, self.form, rate=rate, events=self.events)
        self.choirs: list[Choir] = []
        kind = MANNERS[preset.people.manner]
        for name, settings in preset.choirs.items():
            grace = ceil(kind.grace * preset.clock.tempo / 60 * settings.steps)
            self.choirs.append(Choir(name, settings, preset.learning, first=len(self.singers), seed=seed, grace=grace))
        self._key, self._follower = KeyFinder(), BeatFollower()
        self.manner = kind(self.choirs[0], self.clock, self._key, preset.people)
        self.following = preset.clock.follow
        self.paused = False
        self.first_beat = 0  # a count-in lasts until this one
        self.order = 0.0  # the recent share of solos among sounding steps
        self._sounding_steps = 0
        self._overheard: list[Heard] = []
        self._next = 0.0
        self._begin_section(0.0)
        self._move_members(0.0, at_once=True)
        self.reschedule()

    @property
    def singers(self) -> list[Singer]:
        return [singer for choir in self.choirs for singer in choir.singers]

    def rehearse(self) -> None:
        for choir in self.choirs:
            choir.rehearse(self.harmony)
        for line in self.choirs[0].lines.values():
            self.manner.rehearse(line.agent)

    def advance(self, until: float, heard: Iterable[Heard]) -> None:
        for one in heard:
            self._run(one.known_at)
            self._hear(one)
        self._run(until)

    def overhear(self, mix: Iterable[Heard]) -> None:
        """What the detectors heard in the agents' own dry sound."""
        self._overheard += mix
        del self._overheard[:-OVERHEARD_KEPT]

    def emit(self, kind: str, time: float, known_at: float | None = None, **fields: Any) -> None:
        known_at = time if known_at is None else known_at
        self.events.append({"type": kind, "time": round(time, 6), "known_at": round(known_at, 6), **fields})

    def reschedule(self, renumbered_at: float | None = None) -> None:
        """The clock has changed. If its beats were renumbered, each choir finds its next step after that time."""
        for choir in self.choirs:
            if renumbered_at is not None:
                choir.index = ceil(self.clock.beat_at(renumbered_at) * choir.settings.steps - 1e-6)
            self._schedule(choir)
        self._next = 0.0

    def _run(self, until: float) -> None:
        while self._next < until:
            choir = min(self.choirs, key=lambda choir: choir.time)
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
            for event in self.manner.events:
                self.emit(event.pop("type"), self._next, **event)
            self.manner.events.clear()

    def _on_sample(self, time: float) -> float:
        return round(time * self._rate) / self._rate

    def _schedule(self, choir: Choir) -> None:
        late = self.manner.lateness(choir)
        if late is None:
            late = self.preset.clock.swing if choir.index % 2 and choir.settings.steps > 1 else 0.0
        time = self._on_sample(self.clock.time_of((choir.index + late) / choir.settings.steps))
        choir.time = max(time, self._next)

    def _hear(self, heard: Heard) -> None:
        now = heard.known_at
        if heard.kind != "release" and self.manner.gives_way and not self.manner.background:
            self.voicing.cut(now, self.singers)
        # People play to what they hear, which is late; a microphone adds the way back.
        delay = self._round_trip * (1 if heard.source.kind == "audio" else 0.5)
        heard = replace(heard, time=heard.time - delay) if delay else heard
        if self.following:
            self._follower.hear(heard)
        if heard.kind != "release" and heard.pitch is not None:
            self._key.hear(heard.pitch)
            if self.preset.harmony.follow:
                self.harmony.follow(self._key)
        if heard.kind == "call":
            if self.company.hear(heard.member, now, heard.pitch):
                self.emit("join", now, member=heard.member, human=True)
            for choir in self.choirs:
                self._reflect(choir, now)
                choir.group.meet(choir.step, heard.member)
        self.manner.free = self.following and not self.clock.synced(now)
        self.manner.hear(heard)

    def _beat(self, now: float) -> None:
        clock = self.clock
        pulse = self._follower.pulse(now) if self.following and not clock.synced(now) else None
        followed = bool(pulse and pulse.confidence >= CONFIDENT and self.company) and not self.manner.keeps_time
        if pulse and followed:
            clock.follow(pulse.time, pulse.period)
        clock.set_speed(self.form.speed(now), held=followed or self.manner.keeps_time)
        expected = clock.beat + 1
        clock.advance()
        bar = clock.beat % clock.bar == 0
        self.emit("beat", self._on_sample(clock.time), now, number=clock.beat, tempo=round(clock.playing, 3), bar=bar)
        if clock.beat < self.first_beat:
            self.voicing.click(self.choirs[0], accent=bar)
        waiting = self.paused or self.manner.in_play(now) or self.form.closing(now) > 0
        if self.form.advance(clock.period, bar=bar, waiting=waiting):
            self._begin_section(now)
        if self.form.closing(now) > 0.25:
            self.harmony.root = 0
        elif bar and not self.paused:
            self.harmony.next_bar()
        for person in self.company.departures(now):
            self.emit("leave", now, member=person, human=True)
        self._move_members(now)
        self.reschedule(None if clock.beat == expected else now)
        self._next = now

    def _begin_section(self, now: float) -> None:
        section = self.form.section
        self.harmony.transpose = section.transpose
        for choir in self.choirs:
            if choir.name in section.forget and choir.group.learning:
                for line in choir.lines.values():
                    line.agent.forget_turns()
        if section.name:
            self.emit("section", now, name=section.name)

    def _move_members(self, now: float, *, at_once: bool = False) -> None:
        for choir in self.choirs:
            wanted = {"always": True, "visited": bool(self.company), "alone": not self.company}[choir.settings.company]
            share = self.form.section.present.get(choir.name, 1.0) * wanted
            for singer in choir.fill(share, ceil(len(choir.singers) / (1 if at_once else ENTRIES))):
                self.emit("join" if singer.present else "leave", now, member=singer.name, human=False)

    def _reflect(self, choir: Choir, now: float) -> None:
        """The agents learn from their last step as late as they can, when all of it has been heard."""
        if self.preset.learning.identification == "acoustic":
            known = [heard for heard in self._overheard if heard.known_at <= now - OVERHEARING_LAG]
            choir.group.hear(choir.overheard(known))
        else:
            choir.group.hear()

    def _step(self, choir: Choir) -> None:
        now, group, manner = choir.time, choir.group, self.manner
        manner.endure(now, unhindered=self.paused)
        if self.paused or choir.beat < self.first_beat or self.form.over(now):
            return
        moment = PLAIN if manner.background else manner.moment(choir)
        if moment is None or (choir.step < group.opens and not group.settings.learns_when_held):
            return
        self._reflect(choir, now)
        lines = [choir.lines[agent.name] for agent in group.decide(choir.step, moment)]
        sounds: list[Sound] = []
        if lines:
            sounds = self.voicing.sing(choir, lines, OWN if manner.background else manner.material(choir))
            manner.endure(now, unhindered=True)
            self._sounding_steps += 1
            self.order += max(ORDER_RATE, 1 / self._sounding_steps) * ((len(lines) == 1) - self.order)
        choir.decided_at = now
        group.sound(sounds)
