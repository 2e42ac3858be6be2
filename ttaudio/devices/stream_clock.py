"""Where a stream's own time lies on the system's monotonic clock."""

from collections import deque

WINDOW = 0.25  # seconds


class StreamClock:
    """A callback can be late but never early, so the earliest of the recent ones tells the true time."""

    def __init__(self) -> None:
        self._candidates: deque[tuple[float, float]] = deque()  # times and origins, both rising

    def origin(self, stamp: float, time: float) -> float:
        """When the stream's time was 0, given that the callback for `time` came at `stamp`."""
        candidates, origin = self._candidates, stamp - time
        while candidates and candidates[-1][1] >= origin:
            candidates.pop()
        candidates.append((time, origin))
        while candidates[0][0] < time - WINDOW:
            candidates.popleft()
        return candidates[0][1]
