"""When a person's phrase has probably ended, judged from their own pauses and note lengths."""

import numpy as np

REMEMBERED = 240  # notes
LONGEST_GAP = 3.0  # seconds; any longer pause counts as this
ENDING_GAP_RANGE = 0.6, 2.0
WAITS = np.geomspace(0.14, 2.0, 100)  # the silences among which one is chosen
CUTTING_IN = 1.5  # seconds of waiting that are as bad as cutting in once
LENGTH_LIKENESS = 0.35  # spread, in log seconds, over which two notes count as alike
GAP_BLUR = 0.07  # in log seconds; a person's next pause may be a little longer than any so far
ANY_NOTE = 0.05  # the weight of a note of another length, beside one of this length
# A stranger is taken to pause as soloists do: of their phrases, this share has a pause longer than each wait.
STRANGER = np.exp(-(WAITS - 0.27) / 0.13) / 10
STRANGER_PHRASES = 4.0  # how many of a person's own phrases that belief is worth
STRANGER_GAPS = 0.02, 0.1, 0.2, 1.5


class Pauses:
    def __init__(self) -> None:
        self._notes = np.zeros((REMEMBERED, 2))  # a note's length and the gap after it, in a ring
        self._outlasts = np.zeros((REMEMBERED, len(WAITS)), np.float32)  # whether each gap outlasted each wait
        self._count = 0
        self.ending_gap = ENDING_GAP_RANGE[0]  # a longer gap lay between phrases, and not inside one

    def learn(self, length: float, gap: float) -> None:
        self._keep(length, gap)
        self._split()

    def wait_after(self, length: float) -> float:
        """The silence after a note of this length that best trades waiting against cutting in."""
        lengths, gaps = self._notes[: self._count].T
        alike = ANY_NOTE + np.exp(-0.5 * (np.log(lengths / max(length, 0.01)) / LENGTH_LIKENESS) ** 2)
        ended = gaps >= self.ending_gap
        cuts = (alike * ~ended).astype(np.float32) @ self._outlasts[: self._count] + STRANGER_PHRASES * STRANGER
        return float(WAITS[np.argmin((alike @ ended + STRANGER_PHRASES) * WAITS + CUTTING_IN * cuts)])

    def memory(self) -> list[list[float]]:
        return np.roll(self._notes[: self._count], -self._count, axis=0).round(4).tolist()

    def recall(self, memory: list[list[float]]) -> None:
        for length, gap in memory:
            self._keep(float(length), float(gap))
        self._split()

    def _keep(self, length: float, gap: float) -> None:
        row, gap = self._count % REMEMBERED, min(max(gap, 0.001), LONGEST_GAP)
        self._notes[row] = max(length, 0.01), gap
        self._outlasts[row] = 0.5 + 0.5 * np.tanh(np.log(gap / WAITS) / (2 * GAP_BLUR))
        self._count += 1

    def _split(self) -> None:
        """Otsu's method, on the gaps' square roots."""
        roots = np.sqrt(np.sort(np.concatenate([self._notes[: self._count, 1], STRANGER_GAPS])))
        below = np.arange(1, len(roots))
        sums = np.cumsum(roots)[:-1]
        short, long = sums / below, (roots.sum() - sums) / below[::-1]
        best = np.argmax(below * below[::-1] * (long - short) ** 2)
        low, high = ENDING_GAP_RANGE
        self.ending_gap = min(max(float((short[best] + long[best]) / 2) ** 2, low), high)
