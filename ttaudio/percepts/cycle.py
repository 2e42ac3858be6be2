"""The cycle in what a person keeps playing: its shortest repeat, fitted over all the times it came round."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from ttaudio.percepts.cycle_slips import mended, surprise

MAX_STROKES, MIN_STROKES = 32, 3  # a shorter repeat is taken several times, so that it can be shared out
FITTED_ROUNDS, FITTED_SECONDS = 8, 8.0  # whichever is longer
LEAST_EVIDENCE = 5  # repeated intervals
UNLIKELY = 11  # nats
LONGEST_REST, FLAM = 4.0, 0.05  # seconds
SLIP, SLIP_SHARE = 0.1, 0.06  # an interval this far from the last round's breaks the repeat
LOOSEST, LOOSEST_SHARE = 0.065, 0.25  # the largest root mean square of those differences
STEP_RANGE = 0.075, 0.21
MAX_STEPS = 128
ODD_METRE = 1.25  # five or eleven steps must fit this much better than a count of twos or threes
ENOUGH = 0.75  # an exact repeat that explains this share of what a mended one does is preferred
NOTICEABLE = 0.012  # a stroke nearer than this to a step is on it


@dataclass(frozen=True)
class Cycle:
    steps: int
    strokes: dict[int, float]  # the step that each falls on, and how late as a share of a step
    start: float = 0.0  # a time at which it came round
    step: float = 0.0  # seconds
    evidence: float = 0.0  # seconds of playing that it explains

    @property
    def period(self) -> float:
        return self.steps * self.step

    @property
    def pattern(self) -> str:
        return "".join("x" if step in self.strokes else "." for step in range(self.steps))

    @property
    def is_even(self) -> bool:
        places = sorted(self.strokes)
        return len(set(np.diff([*places, places[0] + self.steps]))) == 1

    def is_like(self, other: "Cycle") -> bool:
        """The same strokes, wherever each is taken to begin."""
        return self.steps == other.steps and self.pattern in 2 * other.pattern

    def expects(self, time: float) -> bool:
        position = (time - self.start) / self.step
        late = self.strokes.get(round(position) % self.steps)
        return late is not None and abs(position - round(position) - late) * self.step < FLAM


class CycleFinder:
    def __init__(self) -> None:
        self._strokes: deque[tuple[float, float, float]] = deque(maxlen=3 * MAX_STROKES + 1)
        self._count, self._period = 0, 0.0

    def hear(self, time: float, pitch: float | None, strength: float) -> Cycle | None:
        """The cycle that ends with this stroke, if any."""
        if self._strokes and time - self._strokes[-1][0] < FLAM:
            return None
        if self._strokes and time - self._strokes[-1][0] > LONGEST_REST:
            self._strokes.clear()
            self._count = 0
        self._strokes.append((time, np.nan if pitch is None else pitch, strength))
        self._count += 1
        cycle = self._find(np.array(self._strokes))
        if cycle:
            self._period = cycle.period
        return cycle

    def _find(self, strokes: np.ndarray) -> Cycle | None:
        size, span = _shortest_repeat(np.diff(strokes[:, 0])) or (0, 0)
        meant = mended(strokes, self._period) if span < ENOUGH * len(strokes) else None
        if meant is None or span >= ENOUGH * len(meant.strokes):
            return _cycle(strokes[-span:], self._count, size) if span else None
        size = (_shortest_repeat(np.diff(meant.strokes[:, 0])) or (meant.size,))[0]
        return _cycle(meant.strokes, len(meant.strokes), size if meant.size % size == 0 else meant.size)


def _cycle(strokes: np.ndarray, count: int, size: int) -> Cycle | None:
    """From strokes that repeat every `size`, the last of `count` in all."""
    size = _with_melody(size, strokes)
    size *= -(-MIN_STROKES // size)
    strokes = strokes[-max(FITTED_ROUNDS * size, int((strokes[:, 0] > strokes[-1, 0] - FITTED_SECONDS).sum())) :]
    # Counting from the first stroke heard keeps the cycle's beginning in one place as more is played.
    return _fit(strokes, np.arange(count - len(strokes), count), size)


def _shortest_repeat(intervals: np.ndarray) -> tuple[int, int] | None:
    """Strokes in the repeat, and how many of the latest strokes it explains."""
    if len(intervals) <= LEAST_EVIDENCE:
        return None
    sizes = np.arange(1, min(MAX_STROKES, len(intervals) // 2) + 1)
    latest = intervals[::-1]
    earlier = np.r_[latest, np.full(MAX_STROKES, 1e3)][np.arange(len(latest)) + sizes[:, None]]
    repeated = np.logical_and.accumulate(abs(earlier - latest) < SLIP + SLIP_SHARE * latest, axis=1)
    runs = repeated.sum(axis=1)
    spread = np.sqrt(((earlier - latest) ** 2 * repeated).sum(axis=1) / np.maximum(runs, 1))
    loosest = min(LOOSEST, LOOSEST_SHARE * float(latest[:16].mean()))
    spans = (runs + sizes) * ((runs >= np.maximum(sizes, LEAST_EVIDENCE)) & (spread <= loosest))
    if not spans.any():
        return None
    likely = spans >= 0.75 * spans.max()
    best = np.argmax(likely & (spread <= 1.6 * spread[likely].min() + 0.01))
    # Free playing repeats itself now and then. The more of it came first, the less likely by chance a repeat must be.
    before = latest[spans[best] :]
    chance = surprise(latest[: runs[best]], before, max(FLAM, 2 * spread[best])).sum()
    return (int(sizes[best]), int(spans[best]) + 1) if chance >= min(len(before), UNLIKELY) else None


def _with_melody(size: int, strokes: np.ndarray) -> int:
    """Even strokes can still carry a longer cycle of pitches or accents."""
    marks = np.nan_to_num(strokes[-2 * MAX_STROKES :, 1:]) / (1.0, 0.12)  # in differences that matter

    def unlike(lag: int) -> np.ndarray:
        return (abs(marks[lag:] - marks[:-lag]) > 0.8).mean(axis=0)

    varied = unlike(size) > 0.2
    if varied.any():
        for longer in range(2 * size, len(marks) // 2 + 1, size):
            if (unlike(longer)[varied.argmax()] < 0.08) and len(marks) - longer >= LEAST_EVIDENCE:
                return longer
    return size


def _fit(strokes: np.ndarray, numbers: np.ndarray, size: int) -> Cycle | None:
    times = strokes[:, 0]
    rounds, places = np.divmod(numbers, size)
    rounds -= rounds[-1]
    counts = np.bincount(places, minlength=size)

    def by_place(values: np.ndarray) -> np.ndarray:
        return np.bincount(places, values, size) / counts

    apart = rounds - by_place(rounds)[places]
    period = apart @ (times - times[-1]) / (apart @ apart)
    offsets = by_place(times - rounds * period)
    grid = _grid(offsets - offsets[0], period)
    if grid is None:
        return None
    steps, positions, late = grid
    step, shift = period / steps, late.mean()
    late = np.where(abs(late - shift) < NOTICEABLE, 0, np.clip((late - shift) / step, -0.45, 0.45))
    found = dict(zip(positions.astype(int).tolist(), late.tolist(), strict=True))
    return Cycle(steps, found, float(offsets[0] + shift), float(step), float(times[-1] - times[0]))


def _grid(offsets: np.ndarray, period: float) -> tuple[int, np.ndarray, np.ndarray] | None:
    """The coarsest steps that the strokes fall on: their number, and each stroke's step and lateness."""
    low, high = period / STEP_RANGE[1], period / STEP_RANGE[0]
    counts = np.arange(max(1, round(low)), min(round(high), MAX_STEPS) + 1)
    if not len(counts):
        return None
    steps = period / counts[:, None]
    positions = np.round(offsets / steps)
    late = offsets - positions * steps
    crowded = (np.diff(positions, append=counts[:, None]) == 0).any(axis=1)
    odd = np.where((counts % 2 == 0) | (counts % 3 == 0), 1, ODD_METRE)
    best = np.argmin(odd * (late.std(axis=1) + NOTICEABLE) / steps[:, 0] + crowded)
    return int(counts[best]), positions[best] % counts[best], late[best]
