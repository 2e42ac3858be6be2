"""The band's shared ears: what is heard becomes percepts, and then reaches each agent."""

from collections.abc import Iterable
from dataclasses import replace
from math import cos, tau
from typing import TYPE_CHECKING

from ttaudio.events import Call, Event, Join, Note, Release
from ttaudio.hearing.ears import event_of
from ttaudio.hearing.heard import Heard
from ttaudio.music.choir import Choir
from ttaudio.percepts.figure import Figure
from ttaudio.percepts.people import LULL
from ttaudio.turns.taker import Sound, Step

if TYPE_CHECKING:
    from ttaudio.music.band import Band

OVERHEARING_LAG = 0.05  # seconds; longer than a block, so that what the agents hear does not depend on its size
OVERHEARD_KEPT = 32


class Attention:
    def __init__(self, band: "Band", round_trip: float) -> None:
        self._band, self._people, self._round_trip = band, band.people, round_trip
        self.unhindered_at = 0.0  # when agents who wait for people last had the chance to sing
        self._background = False
        self._overheard: list[Heard] = []

    def hear(self, heard: Heard) -> None:
        band = self._band
        if event := event_of(heard):
            band.events.append(event)
        # People play to what they hear, which is late; a microphone adds the way back.
        if delay := self._round_trip * (1 if heard.source.kind == "audio" else 0.5):
            heard = replace(heard, time=heard.time - delay)
            event = event_of(heard)
        timed = band.timekeeper.following or any(choir.manner.forecast for choir in band.choirs)
        band.events += band.playing.hear(heard, learning=band.learning, timed=timed)
        phrase = self._perceive(heard, event)
        for choir in band.choirs:
            if heard.kind == "call" and heard.visit and choir.manner.places:
                self.reflect(choir, heard.known_at)
                choir.tell(Step(choir.step, [Sound(heard.member)], human=True))
            if isinstance(event, Call | Note | Release) and choir.manner.forecast:
                choir.tell(event)
            if phrase and choir.sings_figures:
                choir.tell(phrase)

    def overhear(self, mix: Iterable[Heard]) -> None:
        self._overheard += (heard for heard in mix if heard.kind in ("onset", "call"))
        del self._overheard[:-OVERHEARD_KEPT]

    def reflect(self, choir: Choir, now: float) -> None:
        """The agents learn from their last step as late as they can, when all of it has been heard."""
        acoustic = choir.group.settings.identification == "acoustic"
        choir.reflect([one for one in self._overheard if one.known_at <= now - OVERHEARING_LAG] if acoustic else None)

    def heedless(self, choir: Choir, now: float) -> bool:
        """Patience runs out when there has been neither a lull nor a chance to sing, and returns with a lull."""
        people = self._people
        if people.silence(now) > LULL:
            self._background = False
            return False
        patience = self._band.preset.people.patience
        self._background |= now > max(people.din_since, self.unhindered_at) + patience
        return self._background and not (choir.manner.patient and now < people.played + patience)

    def _perceive(self, heard: Heard, event: Event | None) -> Figure | None:
        """Returns the person's phrase, if this has lengthened it."""
        band, people, now = self._band, self._people, heard.known_at
        if heard.kind in ("call", "note") and heard.visit and people.arrive(heard.member, now):
            band.events.append(Join(now, now, heard.member, True))
        if heard.kind in ("onset", "call"):
            people.begin(heard)
            self._give_way(now)
            if heard.pitch is not None:
                people.key.hear(heard.pitch)
                band.conductor.hear_key()
        if heard.kind == "call":
            on_step = cos(tau * band.clock.beat_at(heard.time) * band.choirs[0].settings.steps)
            people.call(heard, on_step, learning=band.learning and band.converses)
        elif heard.kind == "release":
            people.release(heard)
        elif isinstance(event, Note):
            return people.note(event, musical=heard.musical)
        return None

    def _give_way(self, now: float) -> None:
        for choir in self._band.choirs:
            if choir.manner.gives_way and not self.heedless(choir, now):
                self._band.voicing.cut(now, choir.singers)
                choir.moment.melody.interrupt()
                if choir.group.opens > choir.step:
                    choir.group.free()
