"""Where a call sounds: its gain in each loudspeaker. The total power is the same at every place."""

import math
from functools import lru_cache
from statistics import median

import numpy as np

from ttaudio.settings.venue import Space

BLUR = 0.35  # how near a call ever comes to a loudspeaker, as a share of their spacing
FOCUS = 3  # gain falls with this power of distance


class Panner:
    def __init__(self, space: Space) -> None:
        self._space = space
        self.speakers = _fitted(space.loudspeakers) if space.loudspeakers else _ring(space.count)
        apart = abs(self.speakers[:, None] - self.speakers)
        self._blur = BLUR * median(np.where(apart > 1e-6, apart, 2).min(axis=1).tolist())
        self.gains = lru_cache(maxsize=1024)(self._gains)

    def _gains(self, place: tuple[float, float], number: int) -> np.ndarray:
        """One gain for each loudspeaker, and then two of 1: for the reverb and the mono mix."""
        count = self._space.count
        if self._space.one_each:
            gains = [float(speaker == number % count) for speaker in range(count)]
        elif count == 2 and not self._space.loudspeakers:
            angle = (min(max(place[0], -1), 1) + 1) * math.pi / 4
            gains = [math.cos(angle), math.sin(angle)]
        else:
            gains = (np.hypot(abs(self.speakers - complex(*place)), self._blur) ** -FOCUS).tolist()
        whole = math.hypot(*gains)
        return np.array([gain / whole for gain in gains] + [1, 1], np.float32)


def _ring(count: int) -> np.ndarray:
    """Positions as x + iy, clockwise from front left."""
    return 1j * np.exp(-2j * np.pi * (np.arange(count) - 0.5) / count)


def _fitted(metres: tuple[tuple[float, float], ...]) -> np.ndarray:
    """The room, centred and scaled so that the agents' circle reaches its farthest loudspeaker."""
    points = np.array(metres, float)
    centred = (points - (points.min(axis=0) + points.max(axis=0)) / 2) @ (1, 1j)
    return centred / (abs(centred).max() or 1)
