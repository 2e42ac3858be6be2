"""Once agents have decided to call: each call's pitch, length and strength, sent to the synthesizer and the log."""

from collections.abc import Iterable
from math import ceil
from typing import Any

from ttaudio.music.choir import Choir
from ttaudio.music.clock import Clock
from ttaudio.music.form import Form
from ttaudio.music.harmony import Harmony
from ttaudio.music.manner import Material
from ttaudio.music.singer import Line, Singer
from ttaudio.sound.synthesizer import Synthesizer
from ttaudio.sound.tone import Tone
from ttaudio.turns.agent import Sound

BAR, BEAT, HALF_BEAT, OFF_BEAT = 0.8, 0.35, -0.15, -0.45  # weights of the accent
UNEVENNESS = 0.06
CLASH_SOFTENING = 0.25  # a crowd calling at once should not jump out
LONGEST_CALL = 20.0
CLICK_PITCH = 84


class Voicing:
    def __init__(
        self, synthesizer: Synthesizer, clock: Clock, harmony: Harmony, form: Form, *, rate: int, events: list[Any]
    ) -> None:
        self._synthesizer, self._clock, self._harmony, self._form = synthesizer, clock, harmony, form
        self._rate, self._events = rate, events
        self.density = 1.0

    def sing(self, choir: Choir, lines: list[Line], material: Material) -> list[Sound]:
        return [self._call(choir, line, material, len(lines)) for line in lines]

    def cut(self, now: float, singers: Iterable[Singer]) -> None:
        """These singers' calls give way, and their ringing with them."""
        singers = [singer for singer in singers if singer.sounding_until]
        if singers:
            self._synthesizer.damp(ceil(now * self._rate), [singer.name for singer in singers])
        for singer in singers:
            if singer.sounding_until > now:
                time = round(now, 6)
                self._events.append({"type": "release", "time": time, "known_at": time, "member": singer.name})
            singer.sounding_until = 0.0

    def click(self, choir: Choir, *, accent: bool) -> None:
        """One beat of a count-in."""
        pitch = self._harmony.home % 12 + CLICK_PITCH - (0 if accent else 12)
        start = round(self._clock.time * self._rate)
        self._synthesizer.play(
            Tone(start, "count-in", 0, choir.settings.patch, pitch, 0.08, 0.7, (0, 0), 0, choir.name)
        )

    def _call(self, choir: Choir, line: Line, material: Material, callers: int) -> Sound:
        settings, singer, rng, now = choir.settings, line.singer, choir.rng, choir.time
        ring = self._form.ring(now)
        pitch = None if choir.by_pitch else material.pitch
        if pitch is None:
            pitch = line.pitch(self._harmony, settings.wander, rng)
            if ring and not choir.by_pitch:
                pitch = self._harmony.nearest(pitch, in_chord=True)
        if material.steps is None:
            length: float = singer.length * (2 if rng.random() < settings.rests else 1)
            density = self.density * self._form.density(now)
            gap = max(1, int((length + settings.reflex) / density + rng.random()))
            length *= gap / (length + settings.reflex)
        else:
            length = gap = material.steps
        held = max(length, singer.length if material.steps == 1 else 0) * self._clock.period / settings.steps
        duration = min(max(held * settings.sustain, ring), LONGEST_CALL)
        strength = self._strength(choir) if material.strength is None else material.strength
        strength = min(max(strength / callers**CLASH_SOFTENING, 0.05), 1.0)
        self._synthesizer.play(
            Tone(
                round(now * self._rate),
                singer.name,
                singer.number,
                settings.patch,
                pitch,
                duration,
                strength,
                singer.place,
                settings.level,
                choir.name,
            )
        )
        singer.pitch, singer.sounding_until = pitch, max(singer.sounding_until, now + duration)
        self._events.append(
            {
                "type": "call",
                "time": round(now, 6),
                "known_at": round(now, 6),
                "member": singer.name,
                "human": False,
                "pitch": round(pitch, 3),
                "strength": round(strength, 3),
                "duration": round(duration, 4),
                "number": singer.number + 1,
                "choir": choir.name,
                "clash": callers > 1,
            }
        )
        return Sound(line.agent.name, pitch, singer.place, gap - settings.reflex)

    def _strength(self, choir: Choir) -> float:
        beat = choir.beat
        places = (self._clock.bar, BAR), (1, BEAT), (0.5, HALF_BEAT)
        weight = next((weight for span, weight in places if abs(beat / span - round(beat / span)) < 1e-6), OFF_BEAT)
        accent = 1 + choir.settings.accent * weight
        return choir.settings.strength * accent * self._form.strength(choir.time) * choir.rng.gauss(1, UNEVENNESS)
