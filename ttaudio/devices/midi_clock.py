"""Following another device's MIDI clock."""

from collections import deque
from statistics import linear_regression

SYSTEM = 0xF0  # and above; the messages below it belong to a channel
POSITION, TICK, START, CONTINUE, STOP = 0xF2, 0xF8, 0xFA, 0xFB, 0xFC
TICKS = 24  # in a beat
SIXTEENTH = TICKS // 4
GAP = 0.3  # seconds without a tick after which the old ones say nothing of the tempo
ALONE = 1  # seconds that a clock must have ticked by itself to keep the lead when another begins


class ClockChoice:
    """Which port's clock to follow. Many pianos tick all day, so the one that counts is the one that says Start."""

    def __init__(self) -> None:
        self.leader: str | None = None
        self._started = False  # the leader has said Start or Continue, and no Stop since
        self._proven = False  # it has said so at some time
        self._since = 0.0
        self._last_ticks: dict[str, float] = {}

    def ticking(self, now: float) -> list[str]:
        return [port for port, last in self._last_ticks.items() if now - last <= GAP]

    def follows(self, now: float, port: str, status: int) -> bool:
        if status == TICK:
            self._last_ticks[port] = now
        ticking = self.ticking(now)
        if status in (START, CONTINUE) and (port == self.leader or not (self._started and self.leader in ticking)):
            self.leader, self._started, self._proven = port, True, True
        elif status == TICK and not self._proven:
            # A clock that was started before us sends no Start. It is followed if it was the only one.
            if self.leader not in ticking:
                self.leader, self._since = (port, now) if ticking == [port] else (None, now)
            elif port != self.leader and now < self._since + ALONE:
                self.leader = None
        elif status == STOP and port == self.leader:
            self._started = False
        return port == self.leader


class ClockFollower:
    """Of one port."""

    def __init__(self) -> None:
        self._ticks: deque[float] = deque(maxlen=2 * TICKS)
        self._position = 0  # of the next tick
        self._running = True  # a clock that was started before us sends no Start

    def hear(self, now: float, data: bytes) -> tuple[float, float, float] | None:
        """Every sixteenth: a time, the beat at that time, and the tempo."""
        if self._ticks and now - self._ticks[-1] > GAP:
            self._ticks.clear()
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
