"""One MIDI source's keys, grouped into calls and notes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import inf

from ttaudio.hearing.heard import Heard, Source
from ttaudio.hearing.keys import Touch

# Times are in seconds, intervals in semitones, and strengths from 0 to 1.
CHORD_SECONDS = 0.04  # between one key of a chord or strum and the next
STRUM_SECONDS = 0.25  # from its first key to its last
CHORD_NOTES = 10
STROKE_SECONDS = 0.1  # how long a pad sounds
PASSING = 0.055  # a shorter key, in a chord with a longer, was a fingering on the way there or a brushed neighbour
CROSSTALK, CROSSTALK_SECONDS, CROSSTALK_RATIO = 0.16, 0.008, 3  # a hit shakes the pads beside it, which may speak first
DRONE_CALLS, DRONE_SECONDS = 3, 1.5  # a key that outlasts both is a drone or is stuck, and no longer holds the turn
STEADY, STEADY_SECONDS = 0.2, 0.1  # a bend that stays so still has arrived; no vibrato does
BENT_STEP, SCOOP_SECONDS = 0.7, 0.15  # it is a new note if it is so far from a note that had lasted so long


@dataclass(slots=True)
class _Key:
    start: Heard  # the call or onset that it made
    lifted: float  # when it comes up, at the latest
    damped: float
    calls: int  # how many its source had made by then
    strength: float
    pitch: float  # as it is now bent
    moved: float
    steady: tuple[float, float] = (0.0, inf)  # the pitch that a bend has kept near, and since when
    dwelt: Counter[float] = field(default_factory=Counter)  # milliseconds at each pitch, up to when it last moved

    def bend(self, pitch: float, time: float) -> None:
        self.dwelt[round(self.pitch, 2)] += round(1000 * (time - self.moved))
        if abs(pitch - (self.pitch if self.steady[1] == inf else self.steady[0])) > STEADY:
            self.steady = pitch, time
        self.pitch, self.moved = pitch, time

    def settled(self, time: float) -> float:
        """The median pitch until `time`, so that a scoop, a fall or a vibrato does not count."""
        dwelt = self.dwelt + Counter({self.pitch: max(1, round(1000 * (time - self.moved)))})
        half = dwelt.total() / 2
        return next(pitch for pitch in sorted(dwelt) if (half := half - dwelt[pitch]) <= 0)


class Hands:
    """A chord's first key is the call, known at once. Its other keys follow as onsets that have a `key`."""

    def __init__(self, source: Source, patience: float) -> None:
        self.called = -inf
        self._source, self._patience = source, patience
        self._ringing: dict[tuple[int, int], _Key] = {}  # by channel and key
        self._chord: list[_Key] = []  # of the latest call, until it is a note
        self._turn: list[_Key] = []  # all that keep the source sounding
        self._lifts: set[int] = set()  # channels that have sent a note-off
        self._pads: set[int] = set()  # channels that have struck a key twice without ever sending one
        self._faint: tuple[Touch, float] | None = None  # a stroke that may prove to be crosstalk
        self._calls = 0

    def due(self) -> float:
        """When `wait` is next needed, if no message comes first."""
        keys = self._ringing.values()
        faint = self._faint[1] + CROSSTALK_SECONDS if self._faint else inf
        return min(faint, self._note_due(), self._release_due(), self._bend_due(), *(key.damped for key in keys))

    def wait(self, now: float) -> Iterator[Heard]:
        if self._faint and self._faint[1] + CROSSTALK_SECONDS <= now:
            yield from self._strike_faint(now)
        if self._bend_due() <= now:
            yield from self._arrive(now)
        for place in [place for place, key in self._ringing.items() if key.damped <= now]:
            yield from self._damp(place, now)
        if self._note_due() <= now:
            yield from self._note(now, now)
        if self._release_due() <= now:
            yield Heard("release", max(key.lifted for key in self._turn), now, self._source)
            self._turn = []

    def touch(self, touch: Touch, now: float) -> Iterator[Heard]:
        key = self._ringing.get((touch.channel, touch.key))
        if touch.what == "down":
            if self._faint and touch.strength < CROSSTALK_RATIO * self._faint[0].strength:
                yield from self._strike_faint(now)
            self._faint = (touch, now) if touch.pitch is None and touch.strength < CROSSTALK else None
            if not self._faint:
                yield from self._strike(touch, now, now)
        elif touch.what == "up":
            self._lifts.add(touch.channel)
            self._pads.discard(touch.channel)
            if key:
                key.lifted = min(key.lifted, now)
        elif key and touch.what == "damped":
            key.damped = now
        elif key and touch.pitch is not None:
            key.strength = max(key.strength, touch.strength)
            if touch.pitch != key.pitch:
                key.bend(touch.pitch, now)

    def _strike_faint(self, now: float) -> Iterator[Heard]:
        faint, self._faint = self._faint, None
        if faint:
            yield from self._strike(*faint, now)

    def _strike(self, touch: Touch, time: float, now: float) -> Iterator[Heard]:
        channel, place = touch.channel, (touch.channel, touch.key)
        if place in self._ringing and channel not in self._lifts:
            self._pads.add(channel)
            for key in (key for at, key in self._ringing.items() if at[0] == channel):
                key.lifted, key.damped = min(key.lifted, now), min(key.damped, now)
        begins = time >= self._chord_closes()
        if begins:
            yield from self._note(time, now)
            self.called, self._calls = time, self._calls + 1
            self._turn = [key for key in self._turn if key.lifted > time and not self._is_drone(key, time)]
        elif len(self._chord) >= CHORD_NOTES:
            return
        yield from self._damp(place, now)
        start = Heard(
            "call" if begins else "onset", time, now, self._source, touch.pitch, touch.strength, key=touch.key
        )
        end = time + (STROKE_SECONDS if touch.pitch is None or channel in self._pads else self._patience)
        key = self._ringing[place] = _Key(start, end, end, self._calls, touch.strength, touch.pitch or 0.0, time)
        self._chord.append(key)
        self._turn.append(key)
        yield start

    def _is_drone(self, key: _Key, now: float) -> bool:
        return self._calls - key.calls >= DRONE_CALLS and now - key.start.time > DRONE_SECONDS

    def _damp(self, place: tuple[int, int], now: float) -> Iterator[Heard]:
        if key := self._ringing.pop(place, None):
            key.lifted = min(key.lifted, now)
            if key.start.pitch is not None:
                yield replace(key.start, kind="damp", time=now, known_at=now)

    def _chord_closes(self) -> float:
        """A strum rolls on while its keys are held. A call and its release wait for this, which bounds a flood."""
        if not self._chord:
            return -inf
        first, last = self._chord[0], self._chord[-1]
        rolls = min(last.start.time + CHORD_SECONDS, max(first.lifted, last.lifted), self.called + STRUM_SECONDS)
        return max(self.called + CHORD_SECONDS, -inf if first.start.pitch is None else rolls)

    def _note_due(self) -> float:
        return max(self._chord_closes(), *(key.lifted for key in self._chord)) if self._chord else inf

    def _release_due(self) -> float:
        return max(self._chord_closes(), *(key.lifted for key in self._turn)) if self._turn else inf

    def _note(self, until: float, now: float) -> Iterator[Heard]:
        chord, self._chord = self._chord, []
        if not chord:
            return
        pitched = [key for key in chord if key.start.pitch is not None]
        lifted = max(key.lifted for key in pitched or chord)
        end = min(until, lifted)
        if pitched:
            lasting = [key for key in pitched if key.lifted - key.start.time >= PASSING or key.lifted == lifted]
            pitches = {key.settled(min(end, key.lifted)): key for key in lasting}
            top = pitches[max(pitches)]
        else:
            lasting, pitches, top = chord, {}, max(chord, key=lambda key: key.strength)
        time = lasting[0].start.time
        yield replace(
            top.start,
            kind="note",
            time=time,
            known_at=now,
            pitch=max(pitches, default=None),
            strength=max(key.strength for key in lasting),
            duration=max(0.0, end - time),
            pitches=tuple(sorted(pitches)),
        )

    def _bend_due(self) -> float:
        return self._chord[0].steady[1] + STEADY_SECONDS if len(self._chord) == 1 else inf

    def _arrive(self, now: float) -> Iterator[Heard]:
        """A lone key's bend has come to rest. On a ribbon or a theremin, that is how the melody is played."""
        key = self._chord[0]
        since, key.steady = key.steady[1], (key.pitch, inf)
        place = next((place for place, ringing in self._ringing.items() if ringing is key), None)
        lasted = since - key.start.time >= SCOOP_SECONDS
        if place and key.lifted > now and lasted and abs(key.pitch - key.settled(since)) >= BENT_STEP:
            self._lifts.add(place[0])
            yield from self._strike(Touch("down", *place, key.pitch, key.strength), since, now)
