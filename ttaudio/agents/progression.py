"""One agent's memory of a person's chords, beat by beat, and the chord that it leads the agent to expect."""

import numpy as np

from ttaudio.percepts.chords import TRIADS

KEPT = 256  # beats: a verse and a chorus, and more
DOUBT = 0.15  # the chance that a passage which comes round again goes another way
FADE = 0.92  # of the evidence that this is such a passage, at each beat
STRANGE = 4.0  # nats against its being any one of them; twice that unless it is a whole number of bars back
WORST = -2.0  # nats; a passage that differed is given another chance


class Progression:
    """Each earlier beat is a guess that the music is repeating from there, and is trusted as far as it has held."""

    def __init__(self) -> None:
        self._chords = np.zeros((0, len(TRIADS)))  # the latest first
        self._evidence = np.zeros(0)  # nats by which each has foretold the chords better than knowing nothing

    def hear(self, chord: np.ndarray, unaided: np.ndarray) -> None:
        """A beat is over. `chord` gives the chances of what it held, and `unaided` those beforehand with no memory."""
        gain = np.log(DOUBT + (1 - DOUBT) * (self._chords @ chord) / (unaided @ chord))
        self._evidence = np.concatenate([np.maximum(FADE * self._evidence + gain, WORST), [0]])[:KEPT]
        self._chords = np.concatenate([chord[None], self._chords[: KEPT - 1]])

    def expect(self, unaided: np.ndarray, bar: int) -> np.ndarray:
        """The chances for the next beat."""
        in_bars = np.arange(1, len(self._chords) + 1) % bar == 0
        trust = (1 - DOUBT) * np.exp(self._evidence - STRANGE * (2 - in_bars))
        chances = trust @ self._chords + (1 + trust.sum() * DOUBT / (1 - DOUBT)) * unaided
        return np.asarray(chances / chances.sum())
