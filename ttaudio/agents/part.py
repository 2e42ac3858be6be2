"""The part that an agent's choir plays in an accompaniment: a bass, or a line that moves smoothly in its register."""

from collections import deque
from math import ceil, exp, floor
from random import Random

import numpy as np

from ttaudio.agents.moment import Moment
from ttaudio.percepts.chords import FIFTHS, ROOTS, THIRDS, TONES

BASS_BELOW = 52  # the middle of a register that is a bass
TAKEN_SECONDS = 2.0  # for how long a note of the person's keeps the agents away from it
NEAR = np.array([0.2, 0.5, 0.8, 1, 1.5, 1, 0.8, 0.5, 0.2])  # and from its neighbours
# A bass whose register lacks the root still has a note of the chord.
ON_STRONG, ON_WEAK = ROOTS + 0.2 * (THIRDS + FIFTHS), ROOTS + 0.2 * THIRDS + 0.95 * FIFTHS
IN_TUNE = 0.1  # semitones; a person who is further off is followed
ENOUGH = 0.85  # a note with this chance of suiting is as good as any
# Costs, in semitones of movement.
OUTSIDE = 40.0  # of a note that is surely not in the chord
TAKEN, RUB, REPEAT, RETURN = 3.0, 5.0, 7.0, 2.5  # theirs; a semitone from one that rings; the last; the one before
DOUBLE = 3.0  # of a note that they have just struck, in any octave
EDGE = 3.0  # at either end of the register


def is_bass(moment: Moment) -> bool:
    return sum(moment.settings.pitches) < 2 * BASS_BELOW


def suited(chord: np.ndarray, moment: Moment, *, strong: bool) -> np.ndarray:
    """For each pitch class, the chance that it suits this part. A bass has the root, and on weak beats the fifth."""
    return np.asarray(chord @ (TONES if not is_bass(moment) else ON_STRONG if strong else ON_WEAK))


class Part:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._sung: deque[int] = deque(maxlen=2)  # the choir's last notes
        self._taken, self._taken_at = np.zeros(128), 0.0

    def hear_choir(self, pitch: float) -> None:
        self._sung.appendleft(round(pitch))

    def hear_person(self, time: float, pitch: float) -> None:
        self._taken *= exp(min(self._taken_at - time, 0) / TAKEN_SECONDS)
        self._taken[min(max(round(pitch), 0), 127)], self._taken_at = 1, max(time, self._taken_at)

    def pitch(self, suits: np.ndarray, moment: Moment) -> float:
        """The note that suits and is nearest to the choir's last, clear of the person's."""
        detuning = moment.people.key.detuning * (abs(moment.people.key.detuning) > IN_TUNE)
        low, high = (edge - detuning for edge in moment.settings.pitches)
        keys = np.arange(max(floor(low), 0), min(ceil(high), 127) + 1)
        keys = keys[(keys >= low) & (keys <= high)] if high - low >= 1 else keys
        cost = (
            OUTSIDE * np.maximum(min(suits.max(), ENOUGH) - suits[keys % 12], 0)
            + EDGE * ((2 * keys - low - high) / max(high - low, 1)) ** 2
        )
        cost += [self._rng.uniform(0, 10 * moment.settings.wander) for _ in keys]
        if self._sung:
            cost += abs(keys - self._sung[0]) * (0.3 if is_bass(moment) else 1)
            cost += (keys == self._sung[0]) * REPEAT * (0.6 if is_bass(moment) else 1)
        if not is_bass(moment):
            taken = np.convolve(self._taken, NEAR, "same") * exp(min(self._taken_at - moment.time, 0) / TAKEN_SECONDS)
            ringing = moment.playing.chords.ringing
            cost += TAKEN * taken[keys] + RETURN * (keys == self._sung[-1] if self._sung else 0)
            cost += DOUBLE * _among(keys % 12, moment.playing.chords.fresh(moment.time))
            cost += RUB * _among(keys, [pitch + step for pitch in ringing for step in (-13, -1, 1, 13)])
        return float(min(max(keys[cost.argmin()], low), high) + detuning)


def _among(keys: np.ndarray, some: list[int]) -> np.ndarray:
    """For so few, `np.isin` is several times slower."""
    return np.array([key in some for key in keys.tolist()])
