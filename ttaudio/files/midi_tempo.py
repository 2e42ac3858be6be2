"""The band's beats as a MIDI file's grid: every beat is a quarter note, and falls where it sounds."""

from array import array
from collections.abc import Iterator
from math import ceil, floor, inf

import numpy as np

from ttaudio.events import Record

QUARTER = 6720  # ticks: a beat divides exactly into 2 to 8, 10 or 12 steps
EIGHTH = QUARTER // 2
TOLERANCE = 250  # microseconds that a beat may be off. Without any, rounding to samples would change every beat's tempo
SLOWEST = 2**24 - 1  # microseconds in a quarter note: all that a file can state
LONGEST_BAR = 255


class TempoMap:
    """The first beat comes a moment after the sound begins, so a bar of eighth notes leads in to it."""

    def __init__(self) -> None:
        self._times, self._periods, self._bar_lines = array("d"), array("d"), array("q")
        self._last_bar: int | None = None

    def add(self, event: Record) -> None:
        if event["type"] == "metre":
            self._last_bar = sum(event["groups"])
        elif event["type"] == "beat" and event["time"] > (self._times[-1] if self._times else -inf):
            if self._times:
                self._fill_to(event["time"])
            if event["bar"] or not self._times:
                self._bar_lines.append(len(self._times))
            self._times.append(event["time"])
            self._periods.append(min(60 / event["tempo"], SLOWEST / 1e6))

    def _fill_to(self, time: float) -> None:
        parts = ceil((time - self._times[-1]) * 1e6 / (SLOWEST - 2 * TOLERANCE))
        for filled in np.linspace(self._times[-1], time, parts + 1)[1:-1] if parts > 1 else ():
            self._times.append(filled)
            self._periods.append(self._periods[-1])

    def close(self, end: float) -> None:
        """Carry the last tempo on past `end`. After this, the map can be read."""
        if not self._times:
            self.add({"type": "beat", "time": 0.0, "tempo": 120, "bar": True})
        while self._times[-1] <= end:
            self._times.append(self._times[-1] + self._periods[-1])
            self._periods.append(self._periods[-1])
        first = self._times[0]
        self._lead_in = EIGHTH * max(round(2 * first / self._periods[0]), first > 0)
        self._knots = np.r_[0, self._times], np.r_[0, self._lead_in + QUARTER * np.arange(len(self._times))]

    def ticks(self, times: np.ndarray | float) -> np.ndarray:
        return np.rint(np.interp(times, *self._knots))

    def nearest_beat(self, time: float) -> int:
        return self._tick(max(0, round((float(self.ticks(time)) - self._lead_in) / QUARTER)))

    def _tick(self, beat: int) -> int:
        return self._lead_in + QUARTER * beat

    def tempos(self) -> Iterator[tuple[int, int]]:
        """(tick, microseconds a quarter). Each holds for as long as one tempo can keep every beat within TOLERANCE."""
        first, start = 0, self._times[0] * 1e6
        if self._lead_in:
            yield 0, round(start * QUARTER / self._lead_in)
        while first < len(self._times) - 1:
            beats, least, most = 0, 1, SLOWEST
            while first + beats + 1 < len(self._times):
                span = self._times[first + beats + 1] * 1e6 - start
                low = max(least, ceil((span - TOLERANCE) / (beats + 1)))
                high = min(most, floor((span + TOLERANCE) / (beats + 1)))
                if low > high and beats:
                    break
                beats, least, most = beats + 1, low, high
            period = min(max(round(self._periods[first] * 1e6), least), most)
            yield self._tick(first), period
            first, start = first + beats, start + beats * period

    def metres(self) -> Iterator[tuple[int, int, int]]:
        """(tick, numerator, denominator), from the bars as played, since a player may cut one short."""
        if self._lead_in:
            yield 0, min(self._lead_in // EIGHTH, LONGEST_BAR), 8
        lengths = np.diff(self._bar_lines).tolist()
        lengths.append(self._last_bar or (lengths[-1] if lengths else 4))
        for line, length, before in zip(self._bar_lines, lengths, [0, *lengths], strict=False):
            if length != before:
                yield self._tick(line), min(length, LONGEST_BAR), 4
