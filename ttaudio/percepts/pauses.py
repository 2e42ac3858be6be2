"""How likely it is that a person has more to play, judged from their own pauses and note lengths."""

from collections import deque

import numpy as np

REMEMBERED = 160
LONGEST_GAP = 3.0  # seconds; any longer pause counts as this
ENDING_GAP_RANGE = 0.3, 2.0
LENGTH_LIKENESS = 0.27  # spread, in log seconds, over which two notes count as alike
GAP_BLUR = 0.05  # in log seconds; a person's next pause may be a little longer than any so far
ANY_NOTE = 0.25  # the weight, in notes like this one, of what follows the person's notes of any length
# What is expected of a stranger, worth a fraction of a phrase.
STRANGER_GAPS = 0.02, 0.1, 0.2, 1.5
STRANGER_PAUSES, STRANGER_PAUSE, STRANGER_ENDINGS = 0.6, 0.16, 0.2


class Phrasing:
    def __init__(self) -> None:
        self._notes: deque[tuple[float, float]] = deque(maxlen=REMEMBERED)  # a note's length and the gap after it
        self._digest()

    def note(self, length: float, gap: float) -> None:
        self._notes.append((max(length, 0.01), min(max(gap, 0.001), LONGEST_GAP)))
        self._digest()

    def more_coming(self, length: float, silence: float) -> float:
        """The chance that the phrase goes on, `silence` seconds after a note of this length."""
        if silence >= self.ending_gap:
            return 0.0
        alike = np.exp(-0.5 * ((self._lengths - np.log(max(length, 0.01))) / LENGTH_LIKENESS) ** 2)
        outlasts = 0.5 + 0.5 * np.tanh((self._gaps - np.log(max(silence, 0.001))) / (2 * GAP_BLUR))
        pauses = outlasts * ~self._ended
        anywhere = pauses.sum() + STRANGER_PAUSES * np.exp(-silence / STRANGER_PAUSE)
        usual = anywhere / (anywhere + self._ended.sum() + STRANGER_ENDINGS)
        return float((alike @ pauses + ANY_NOTE * usual) / (alike @ (pauses + self._ended) + ANY_NOTE))

    def memory(self) -> list[list[float]]:
        return [list(note) for note in self._notes]

    def recall(self, memory: list[list[float]]) -> None:
        self._notes.extend((float(length), float(gap)) for length, gap in memory)
        self._digest()

    def _digest(self) -> None:
        lengths, gaps = np.array(self._notes).reshape(-1, 2).T
        self.ending_gap = _ending_gap(np.r_[gaps, STRANGER_GAPS])
        self._lengths, self._gaps, self._ended = np.log(lengths), np.log(gaps), gaps >= self.ending_gap


def _ending_gap(gaps: np.ndarray) -> float:
    """The gap that best splits pauses inside phrases from those between them (Otsu's method, on square roots)."""
    roots = np.sqrt(np.sort(gaps))
    below = np.arange(1, len(roots))
    sums = np.cumsum(roots)[:-1]
    short, long = sums / below, (roots.sum() - sums) / below[::-1]
    best = np.argmax(below * below[::-1] * (long - short) ** 2)
    return float(np.clip(((short[best] + long[best]) / 2) ** 2, *ENDING_GAP_RANGE))
