"""One unbroken reading of the beat: its tempo over many beats, and where the player puts the steps between them."""

from collections import deque
from typing import NamedTuple

import numpy as np

STRAIGHT, TRIPLE = (0.0, 0.25, 0.5, 0.75), (0.0, 1 / 3, 2 / 3)
SPANS = 64, 32, 16, 8  # beats over which a tempo is fitted: the longest that was steady
STEADY = 0.028  # seconds: the root mean square by which a steady player's beats leave a straight line
FEEL_RATE = 0.06  # at each call
SWUNG = 0.035  # of a beat; a smaller lean is the player's chance, or the follower's


class Line(NamedTuple):
    time: float  # of beat 0
    period: float


class Stride:
    def __init__(self) -> None:
        self._calls: deque[tuple[float, float]] = deque(maxlen=2 * SPANS[0])
        self._late = [0.0] * len(STRAIGHT)
        self.fitted = 0.0  # the beats that the last `line` was drawn through

    def hear(self, time: float, position: float) -> None:
        """A call fell at this position, in beats."""
        if not self._calls or position > self._calls[-1][0] + 0.4:
            self._calls.append((position, time))
        step = round(position * len(STRAIGHT))
        self._late[step % 4] += FEEL_RATE * (position - step / 4 - self._late[step % 4])

    @property
    def beats(self) -> float:
        """How many it has lasted, as far as they are remembered."""
        return self._calls[-1][0] - self._calls[0][0] if self._calls else 0.0

    @property
    def feel(self) -> tuple[float, ...]:
        """Where in a beat the player puts each sixteenth."""
        swing = (self._late[1] + self._late[3] - self._late[0] - self._late[2]) / 2
        return (0.0, 0.25 + swing, 0.5, 0.75 + swing) if swing > SWUNG else STRAIGHT

    def line(self) -> Line | None:
        """None unless the player has lately been steady."""
        if not self._calls:
            return None
        positions, times = np.array(self._calls).T
        for span in SPANS:
            recent = positions > positions[-1] - span
            beats, seconds = positions[recent], times[recent]
            if beats[-1] - beats[0] < SPANS[-1] / 2:
                return None
            apart = beats - beats.mean()
            period = float(apart @ (seconds - seconds[-1]) / (apart @ apart))
            starts = seconds - period * beats
            if starts.std() < STEADY:
                self.fitted = float(beats[-1] - beats[0])
                return Line(float(starts.mean()), period)
        return None
