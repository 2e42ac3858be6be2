"""The beat. Each beat is fixed a moment ahead, and the tempo changes only from one beat to the next."""

from collections import deque

from ttaudio.controls import CONTROLS

NOTICE = 0.06  # seconds by which a beat is known before it falls
BEND = 0.06  # the most that the form changes the tempo from one beat to the next
TAP_TIMEOUT = 3.0
SYNC_TIMEOUT = 1.0


class Clock:
    def __init__(self, tempo: float, groups: tuple[int, ...]) -> None:
        self.tempo, self.groups, self.bar = tempo, groups, sum(groups)
        self._downbeat = 0  # a beat that begins a bar
        self._speed = 1.0  # the form's multiple of the tempo
        self.beat, self.time = -1, 0.0  # the last beat announced
        self._before = self._after = 60 / tempo  # the lengths of the beats either side of it
        self._taps: deque[float] = deque(maxlen=5)
        self._outside: tuple[float, float] | None = None  # a beat of an outside clock, and its time
        self._aim: tuple[float, float] | None = None  # a time and a spacing: the next beat should fall on that grid
        self.restart(0.0)

    @property
    def period(self) -> float:
        return self._after

    @property
    def place(self) -> int:
        """Of the last beat announced, in its bar, from 0."""
        return (self.beat - self._downbeat) % self.bar

    @property
    def playing(self) -> float:
        """The tempo with the form's changes."""
        return self.tempo * self._speed

    @property
    def next_notice(self) -> float:
        return self.time + self._after - NOTICE

    def time_of(self, beat: float) -> float:
        return self.time + (beat - self.beat) * (self._after if beat >= self.beat else self._before)

    def beat_at(self, time: float) -> float:
        return self.beat + (time - self.time) / (self._after if time >= self.time else self._before)

    def synced(self, now: float) -> bool:
        return self._outside is not None and now - self._outside[1] < SYNC_TIMEOUT + 60 / self.tempo

    def set_metre(self, groups: tuple[int, ...]) -> None:
        """The last beat announced begins the first such bar."""
        self.groups, self.bar, self._downbeat = groups, sum(groups), self.beat

    def set_speed(self, speed: float, *, held: bool, at_once: bool = False) -> None:
        """A tempo that a person or another clock holds is not the form's to bend."""
        if held or self.synced(self.time):
            self._speed = 1.0
        else:
            self._speed = speed if at_once else self._speed + min(max(speed - self._speed, -BEND), BEND)

    def restart(self, now: float) -> None:
        """The next beat is announced now, and begins a bar."""
        self.beat += -(self.place + 1) % self.bar
        self._before = self._after = 60 / self.playing
        self.time = now + NOTICE - self._after

    def advance(self) -> None:
        """Announce the next beat, and settle the length of the one that it begins."""
        self.beat, self.time, self._before = self.beat + 1, self.time + self._after, self._after
        self._after = 60 / self.playing
        if self._outside and self.synced(self.time):
            beat, time = self._outside
            there = beat + (self.time - time) * self.tempo / 60
            self.beat += (round(there) - self.place) % self.bar
            self._after = (round(there) + 1 - there) * 60 / self.tempo
        elif self._aim:
            time, spacing = self._aim
            self._after += _nearest(time - self.time - self._after, spacing)
        self._after, self._aim = max(self._after, 1.5 * NOTICE), None

    def lean(self, now: float, time: float) -> None:
        """Move the next beat to `time`, or as near as leaves notice of it."""
        if now < self.next_notice:
            self._after = max(time, now + NOTICE) - self.time

    def count(self, place: int, groups: tuple[int, ...]) -> None:
        """The beat about to be announced has this place, in such a bar."""
        self.groups, self.bar, self._downbeat = groups, sum(groups), self.beat + 1 - place

    def catch(self, time: float, period: float, spacing: float) -> None:
        """Take up a tempo at once, and within a beat be on the grid of `spacing` that passes through `time`."""
        self.tempo, self._aim = 60 / period, (time, spacing)

    def sync(self, beat: float, time: float, tempo: float) -> None:
        self.tempo, self._outside = tempo, (beat, time)

    def tap(self, now: float) -> None:
        if self._taps and now - self._taps[-1] > TAP_TIMEOUT:
            self._taps.clear()
        self._taps.append(now)
        if len(self._taps) > 1:
            limits = CONTROLS["tempo"]
            period = min(max((now - self._taps[0]) / (len(self._taps) - 1), 60 / limits.high), 60 / limits.low)
            self.catch(now, period, period)


def _nearest(offset: float, spacing: float) -> float:
    return (offset + spacing / 2) % spacing - spacing / 2
