"""One agent's memory of the strokes that a person has played, step by step, and the groove that they add up to."""

from collections import deque
from statistics import fmean, median
from typing import NamedTuple

from ttaudio.agents.moment import Moment

KEPT = 400  # strokes
ROUNDS = 4  # a stroke is in the groove if more than half of so many rounds had it
EXPLAINED = 0.15  # a groove has at least this share of the strokes that were played
NOTICEABLE = 0.012  # seconds; a stroke nearer than this to a step is on it


class Stroke(NamedTuple):
    pitch: float | None
    strength: float
    height: float | None = None  # of a drum, from 0 for a kick to 1 for a snare
    late: float = 0.0  # as a share of a step


class Groove(NamedTuple):
    steps: int
    strokes: dict[int, Stroke]  # by place: a step's index, modulo `steps`

    @classmethod
    def written(cls, pattern: str) -> "Groove":
        strengths = {"X": 0.8, "x": 0.5}
        return cls(len(pattern), {i: Stroke(None, strengths[mark]) for i, mark in enumerate(pattern) if mark != "."})


class Strokes:
    """Of one stretch of playing, which began at `time`."""

    def __init__(self, time: float, moment: Moment) -> None:
        self._times: deque[tuple[float, int]] = deque()
        self._steps: dict[int, Stroke] = {}
        self._began, self._first = time, moment.nearest(time)[0]

    def add(self, time: float, stroke: Stroke, moment: Moment) -> None:
        index, late = moment.nearest(time)
        if known := self._steps.get(index):
            if stroke.strength > known.strength:
                self._steps[index] = stroke._replace(late=known.late)
            return
        self._times.append((time, index))
        self._steps[index] = stroke._replace(late=late)
        if len(self._times) > KEPT:
            del self._steps[self._times.popleft()[1]]

    def refold(self, moment: Moment, seconds: float) -> None:
        """The grid has moved, so each stroke is on another step. Only the last `seconds` can be placed again."""
        self._began = max(self._began, moment.time - seconds)
        strokes = [(time, self._steps[index]) for time, index in self._times if time > self._began - moment.step / 2]
        self._times, self._steps, self._first = deque(), {}, moment.nearest(self._began)[0]
        for time, stroke in strokes:
            self.add(time, stroke, moment)

    def share(self, index: int, lag: int, rounds: int) -> float | None:
        """How often there was a stroke a whole number of `lag`s before this step. None before the first round ends."""
        earlier = range(index - lag, max(index - rounds * lag, self._first) - 1, -lag)
        return sum(step in self._steps for step in earlier) / len(earlier) if earlier else None

    def groove(self, steps: int, last: int, seconds: float) -> Groove | None:
        """What most rounds had, up to the step `last`. None unless it came round twice. A step lasts `seconds`."""
        if last - self._first < 1.5 * steps:
            return None
        strokes, played = {}, 0.0
        for index in range(last + 1, last + 1 + steps):
            share = self.share(index, steps, ROUNDS) or 0.0
            played += share
            heard = [
                self._steps[at] for at in range(index - steps, index - steps * ROUNDS - 1, -steps) if at in self._steps
            ]
            if share > 0.5 and len(heard) > 1:
                strokes[index % steps] = _usual(heard, seconds)
        return Groove(steps, strokes) if strokes and len(strokes) >= EXPLAINED * played else None


def _usual(strokes: list[Stroke], seconds: float) -> Stroke:
    """The commonest sound at their mean strength, off its step only if they agree that it is."""
    sounds = [(stroke.pitch, stroke.height) for stroke in strokes]
    pitch, height = max(sounds, key=sounds.count)
    lates = [stroke.late for stroke in strokes]
    late = median(lates)
    meant = abs(late) > NOTICEABLE / seconds + max(lates) - min(lates)
    return Stroke(pitch, fmean(stroke.strength for stroke in strokes), height, late * meant)
