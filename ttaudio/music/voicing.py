"""Once agents have decided to call: each call's pitch, length and strength, as a tone and as an event."""

from collections.abc import Iterable
from itertools import accumulate
from math import ceil
from typing import NamedTuple

from ttaudio.agents.moment import Wish
from ttaudio.events import Call, Event, Release
from ttaudio.music.choir import Choir
from ttaudio.music.clock import Clock
from ttaudio.music.conductor import Conductor
from ttaudio.music.metre import fitted
from ttaudio.music.singer import Line, Singer
from ttaudio.settings import preset
from ttaudio.sound.sampler import PREFIX
from ttaudio.sound.tone import Tone

BAR, GROUP, BEAT, HALF_BEAT, OFF_BEAT = 0.8, 0.6, 0.35, -0.15, -0.45  # weights of the accent
UNEVENNESS = 0.06
CLASH_SOFTENING = 0.25  # a crowd calling at once should not jump out
JOINING_STRENGTH = 0.65  # a choir that joins a person unasked does so quietly
LONGEST_CALL = 20.0
CLICK_PITCH = 84


class Damp(NamedTuple):
    """These members' calls give way, and their ringing with them."""

    start: int
    members: tuple[str, ...]


class Voiced(NamedTuple):
    call: Call
    steps: int  # until the choir's next call


def patch_of(name: str, choir: preset.Choir) -> str:
    return PREFIX + name if choir.samples else choir.patch


class Voicing:
    def __init__(self, clock: Clock, conductor: Conductor, *, rate: int, events: list[Event]) -> None:
        self._clock, self._conductor, self._rate, self._events = clock, conductor, rate, events
        self.sounds: list[Tone | Damp] = []  # for a synthesizer, in the order in which they were decided
        self.density = 1.0

    def cut(self, now: float, singers: Iterable[Singer]) -> None:
        singers = [singer for singer in singers if singer.sounding_until]
        if singers:
            self.sounds.append(Damp(ceil(now * self._rate), tuple(singer.name for singer in singers)))
        for singer in singers:
            if singer.sounding_until > now:
                self._events.append(Release(now, now, singer.name))
            singer.sounding_until = 0.0

    def click(self, choir: Choir, *, accent: bool) -> None:
        """One beat of a count-in."""
        pitch = choir.harmony.home % 12 + CLICK_PITCH - (0 if accent else 12)
        start, patch = round(self._clock.time * self._rate), patch_of(choir.name, choir.settings)
        self.sounds.append(Tone(start, "count-in", 0, patch, pitch, 0.08, 0.7, (0, 0), 0, choir.name))

    def sing(self, choir: Choir, line: Line, wish: Wish, callers: int) -> Voiced:
        settings, singer, now = choir.settings, line.singer, choir.time
        ring = self._conductor.form.ring(now)
        pitch = None if choir.by_pitch else wish.pitch
        if pitch is None:
            pitch = line.pitch(choir.harmony, settings.pitches, settings.wander, choir.rng)
        if ring and not choir.by_pitch and (wish.pitch is None or (wish.in_run and not choir.manner.answers)):
            pitch = choir.harmony.nearest(pitch, in_chord=True)
        length, gap = self._own_length(choir, singer) if wish.steps is None else (wish.steps, wish.steps)
        held = (
            max(length, singer.length if wish.steps == 1 and wish.rings and not wish.in_run else 0) * choir.moment.step
        )
        duration = min(max(held * settings.sustain, ring), LONGEST_CALL)
        strength = self._strength(choir) if wish.strength is None else wish.strength
        strength *= JOINING_STRENGTH if choir.joining else 1
        strength = min(max(strength / callers**CLASH_SOFTENING, 0.05), 1.0)
        origin, via = wish.figure.origin if wish.figure else None, wish.via
        call = Call(
            now,
            now,
            singer.name,
            False,
            pitch,
            strength,
            None,
            duration,
            singer.number + 1,
            choir.name,
            callers > 1,
            origin,
            via,
        )
        if not choir.muted:
            start, patch = round(now * self._rate), patch_of(choir.name, settings)
            self.sounds.append(
                Tone(
                    start,
                    singer.name,
                    singer.number,
                    patch,
                    pitch,
                    duration,
                    strength,
                    singer.place,
                    choir.level,
                    choir.name,
                )
            )
            self._events.append(call)
            singer.pitch, singer.sounding_until = pitch, max(singer.sounding_until, now + duration)
        return Voiced(call, gap)

    def _own_length(self, choir: Choir, singer: Singer) -> tuple[float, int]:
        """In steps: how long the call is held, and how long it is until the next."""
        settings, rng = choir.settings, choir.rng
        length = singer.length * (2 if rng.random() < settings.rests else 1)
        gap = max(1, int((length + settings.reflex) / choir.moment.density + rng.random()))
        gap = fitted(gap, choir.moment.beat, settings.steps, self._clock.groups)
        return length * (gap / (length + settings.reflex)), gap

    def _strength(self, choir: Choir) -> float:
        beat, groups = round(choir.moment.beat, 5) % self._clock.bar, self._clock.groups
        if beat % 1:
            weight = HALF_BEAT if beat % 1 == 0.5 else OFF_BEAT
        else:
            weight = BAR if not beat else GROUP if round(beat) in list(accumulate(groups)) else BEAT
        strength = choir.settings.strength * (1 + choir.settings.accent * weight)
        return strength * self._conductor.form.strength(choir.time) * choir.rng.gauss(1, UNEVENNESS)
