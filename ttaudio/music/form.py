"""Sections, which come round or play once, and the way to the ending. The form never decides a call."""

from math import ceil, exp, inf

from ttaudio.music.ending import BRIEF_ENDING, CADENCE, CALLING, ENDING, ENDING_SHARE, LEAST_RING, Ending, LastBeats
from ttaudio.settings.preset import Preset
from ttaudio.settings.sections import Section
from ttaudio.settings.standing import Place
from ttaudio.settings.values import groups_of

GLIDE = 6.0  # seconds for strength and speed to go most of the way to a section's
SPARSEST = 0.5  # the density in the cadence
SLACK = 1e-3  # seconds; a step on the last bar line may be rounded to either side of it


def expected_seconds(preset: Preset) -> float:
    """Roughly how long a form that plays once lasts, when it waits for nobody."""
    ending = _ending_seconds(preset)
    return _written_seconds(preset) + CALLING * ending * (1 / preset.form.ritardando - 1) / 2 + _ring(ending)


def _written_seconds(preset: Preset) -> float:
    def seconds(section: Section) -> float:
        beats = sum(groups_of(section.bar or preset.clock.bar))
        bar = beats * 60 / ((section.tempo or preset.clock.tempo) * section.speed)
        return section.bars * bar if section.bars else section.seconds

    return sum(map(seconds, preset.sections))


def _ending_seconds(preset: Preset) -> float:
    return min(ENDING, ENDING_SHARE * _written_seconds(preset)) if preset.form.ending is None else preset.form.ending


def _ring(ending: float) -> float:
    return max(LEAST_RING, min(ending, ENDING) * (1 - CALLING))


class Form:
    def __init__(self, preset: Preset, ending: Ending | None) -> None:
        self._read(preset)
        if ending and not ending.brief and preset.form.ending is not None:
            ending = Ending(max(0, ending.end - max(preset.form.ending, BRIEF_ENDING)), ending.end)
        self._fixed = ending  # by a duration, or by the `end` control
        self._last: LastBeats | None = None
        self.ending = ending  # whichever of the two comes first
        self.cued: int | None = None  # a section that was asked for, and waits for its bar line
        self._enter(0)
        self.settle()

    @property
    def section(self) -> Section:
        return self.sections[self.number]

    @property
    def following(self) -> int | None:
        """The section after this one. None if the piece ends instead."""
        if self.cued is not None:
            return self.cued
        return (self.number + 1) % len(self.sections) if self._repeats or not self._is_last else None

    @property
    def _is_last(self) -> bool:
        return self.number == len(self.sections) - 1

    def cue(self, number: int | None) -> None:
        """Go to this section at the next bar line, or to the following one."""
        self.cued = self.following if number is None else number
        if self.cued is None:
            self._bars, self._elapsed, self._waited = self.section.bars or 0, self.section.seconds, inf
        self._last, self.ending = None, self._fixed

    def end(self, now: float, *, brief: bool) -> None:
        seconds = ENDING if self._settings.ending is None else self._settings.ending
        end = now + (BRIEF_ENDING if brief else max(seconds, BRIEF_ENDING))
        if self.ending is None or end < self.ending.end:
            self._fixed = self.ending = Ending(now, end)

    def committed(self, now: float) -> bool:
        """It is ending, and can no longer be sent to another section."""
        return bool(self._fixed and now >= self._fixed.start) or self.over(now)

    def coming(self, now: float, *, paused: bool, engaged: bool) -> int | None:
        """The section that would begin if the next beat were a bar line. `engaged`: a person's music is in play."""
        if self.committed(now):
            return None
        if self.cued is not None:
            return self.cued
        section = self.section
        done = self._bars >= section.bars if section.bars else self._elapsed >= section.seconds
        return self.following if done and not self._waits(paused, engaged) else None

    def turn(self, now: float, *, paused: bool, engaged: bool) -> bool:
        """A bar begins. True if a section begins with it."""
        number = self.coming(now, paused=paused, engaged=engaged)
        if number is not None:
            # Sections in seconds end on a bar line, and the next makes up for it.
            late = 0.0 if self.cued is not None or self.section.bars else self._elapsed - self.section.seconds
            self._enter(number, elapsed=late)
        self._bars += not self._waits(paused, engaged)
        return number is not None

    def pass_beat(self, time: float, period: float, left: int, bar: int, *, paused: bool, engaged: bool) -> None:
        """A beat of `period` seconds falls at `time`. With it, `left` of the bar's `bar` beats remain."""
        section, ease = self.section, 1 - exp(-period / GLIDE)
        self._strength += ease * (section.strength - self._strength)
        self._speed += ease * (section.speed - self._speed)
        if self._waits(paused, engaged):
            self._waited += 0 if paused else period
        else:
            if self.following is None and not self._last:
                self._consider_ending(self.beats_left(period, left, bar), period)
            self._elapsed += period
        if self._last and self._last.passed < self._last.beats:
            self._count_down(self._last, time, period)

    def beats_left(self, period: float, left: int, bar: int) -> int:
        """In this section, if `left` remain in this bar."""
        section = self.section
        bars = (
            section.bars - self._bars
            if section.bars
            else ceil(((section.seconds - self._elapsed) / period - left) / bar)
        )
        return left + bar * (0 if self.cued is not None else max(bars, 0))

    def place(self, *, bar_again: bool) -> Place:
        """Where another engine would go on from: the start of this bar, or of the next."""
        bars = max(self._bars - bar_again, 0)
        return {"section": self.number, "name": self.section.name, "bars": bars, "seconds": round(self._elapsed, 3)}

    def resume(self, place: Place) -> None:
        """In the section of that name, if the sections have been rearranged."""
        numbers = [number for number, section in enumerate(self.sections) if section.name == place["name"]]
        number = min(numbers or range(len(self.sections)), key=lambda number: abs(number - place["section"]))
        self._enter(number, elapsed=place["seconds"])
        self._bars = place["bars"]

    def settle(self) -> None:
        """Be at the section's strength and speed at once."""
        self._strength, self._speed = self.section.strength, self.section.speed

    def revise(self, preset: Preset) -> None:
        place, cued = self.place(bar_again=False), None if self.cued is None else self.sections[self.cued].name
        self._read(preset)
        self.resume(place)
        self.cued = next((number for number, section in enumerate(self.sections) if section.name == cued), None)
        self._last, self.ending = None, self._fixed

    def closing(self, now: float) -> float:
        """How much of the ending has passed."""
        return max(self._fixed.progress(now) if self._fixed else 0.0, self._last.progress if self._last else 0.0)

    def strength(self, now: float) -> float:
        return self._strength * (1 - (1 - self._settings.diminuendo) * min(self.closing(now) / CALLING, 1))

    def speed(self, now: float) -> float:
        last = self._last
        coming = CALLING * (last.passed + 1) / last.beats if last and not last.plain else 0.0
        return self._speed * self._slowed(max(self.closing(now), coming))

    def density(self, now: float) -> float:
        return self.section.density * (SPARSEST if self.ring(now) else 1)

    def ring(self, now: float) -> float:
        """In the cadence, how long a call is held: to the end."""
        return self.ending.end - now if self.ending and self.closing(now) > CADENCE else 0.0

    def over(self, now: float) -> bool:
        """Nobody calls any more."""
        if self._last and self._last.passed == self._last.beats and now > self._last.bar_line - SLACK:
            return True
        return self._fixed is not None and self._fixed.progress(now) > CALLING

    def _read(self, preset: Preset) -> None:
        self.sections, self._settings = preset.sections or (Section(),), preset.form
        self._repeats, self._ending_seconds = preset.form.repeat, _ending_seconds(preset)

    def _enter(self, number: int, elapsed: float = 0.0) -> None:
        self.number, self.cued = number, None
        self._bars, self._elapsed, self._waited = 0, elapsed, 0.0  # bars that have begun; seconds

    def _waits(self, paused: bool, engaged: bool) -> bool:
        patience = self._settings.wait
        if patience is None:
            patience = 0 if self.section.bars else inf
        return not self._last and (paused or (engaged and self._waited < patience))

    def _consider_ending(self, beats: int, period: float) -> None:
        if beats <= max(1, CALLING * self._ending_seconds / period):
            self._last = LastBeats(beats, _ring(self._ending_seconds), plain=not self._ending_seconds)

    def _count_down(self, last: LastBeats, time: float, period: float) -> None:
        last.passed += 1
        later = (self._slowed(CALLING * beat / last.beats) for beat in range(last.passed + 1, last.beats + 1))
        last.bar_line = time + period * (1 + self._slowed(last.progress) * sum(1 / speed for speed in later))
        own = Ending(last.bar_line, last.bar_line + last.ring)
        self.ending = self._fixed if self._fixed and self._fixed.end < own.end else own

    def _slowed(self, closing: float) -> float:
        return 1 - (1 - self._settings.ritardando) * min(closing / CALLING, 1) ** self._settings.curve
