"""Following another device's MIDI clock."""

from collections import deque
from statistics import linear_regression

SYSTEM = 0xF0  # and above; the messages below it belong to a channel
POSITION, TICK, START, CONTINUE, STOP = 0xF2, 0xF8, 0xFA, 0xFB, 0xFC
TICKS = 24  # in a beat
SIXTEENTH = TICKS // 4
GAP = 0.3  # seconds without a tick after which the old ones say nothing of the tempo


class ClockFollower:
    def __init__(self) -> None:
        self._ticks: deque[float] = deque(maxlen=2 * TICKS)
        self._position = 0  # of the next tick
        self._running = True  # a clock that was started before us sends no Start
        self._port = ""

    def hear(self, now: float, port: str, data: bytes) -> tuple[float, float, float] | None:
        """Every sixteenth: a time, the beat at that time, and the tempo. One port is followed until it falls silent."""
        if self._ticks and now - self._ticks[-1] > GAP:
            self._ticks.clear()
        if self._ticks and port != self._port:
            return None
        self._port = port
        if data[0] == POSITION and len(data) == 3:
            self._position = (data[1] | data[2] << 7) * SIXTEENTH
        elif data[0] in (START, CONTINUE, STOP):
            self._running = data[0] != STOP
            self._position *= data[0] != START
        elif data[0] == TICK:
            self._ticks.append(now)
            position, self._position = self._position, self._position + self._running
            if self._running and position % SIXTEENTH == 0 and len(self._ticks) >= SIXTEENTH:
                # A line through the last ticks removes the jitter of each.
                period, last = linear_regression(range(1 - len(self._ticks), 1), self._ticks)
                if 10 <= 60 / TICKS / max(period, 1e-9) <= 1000:
                    return last, position / TICKS, 60 / TICKS / period
        return None
