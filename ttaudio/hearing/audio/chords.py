"""The pitches of a chord, from the sound of its first third of a second."""

import numpy as np

from ttaudio.hearing.audio.hops import HOP, RATE
from ttaudio.settings.tuning import hertz

KEPT = 512 * HOP  # samples: 2.7 s. A longer chord is judged by its later sound
LOOK, SHORTEST, STEP, SIZE = 4096, 768, 256, 8192
THUMP = 0.06  # seconds. A longer chord is looked at from then, when the instrument's body has stopped booming
LOWEST, HIGHEST = 25.0, 4500.0  # Hz
RINGING = 0.8  # of what sounded just before, this share is not the chord's
APART = 5  # bins to each side over which a partial is the highest: 7 Hz
MOST_PARTIALS, MOST_NOTES = 32, 6
MISTUNING = 0.025  # how far a partial may lie from a harmonic
# Amplitudes, as shares of the strongest partial's.
FAINTEST_PARTIAL, FAINTEST_NOTE = 0.04, 0.35
# A note accounts for partials up to so many times its own. To take any but an octave for a note gives a wrong name.
OCTAVE, OVERTONE = 0.6, 0.9
OWN_SHARE = 0.65  # of the power lies in a lone note's harmonics
TELLTALES = {1, 7, 11, 13}  # it has one of these. A triad's notes share a fundamental too, but have none of them

_WINDOWS = {size: np.hanning(size) for size in range(SHORTEST, LOOK + 1, STEP)}


class Chords:
    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._samples = np.zeros(2 * KEPT)  # a ring, twice over, so that any stretch is one slice
        self._at = 0

    def push(self, hop: np.ndarray) -> None:
        self._samples.reshape(2, KEPT)[:, self._at : self._at + HOP] = hop
        self._at = (self._at + HOP) % KEPT

    def pitches(self, began: float, ended: float, guess: float | None = None) -> tuple[float, ...]:
        """Of the sound between so many seconds ago, lowest first. A `guess` is kept if it accounts for the sound.

        From the bass upwards, a partial is a note unless the notes below account for it. So a note that only doubles a
        lower one at the octave is found only if it is loud.
        """
        partials, amplitudes = self._partials(self._new_spectrum(began, ended))
        if guess is not None and _is_one_note(partials / hertz(guess), amplitudes):
            return (guess,)
        notes: list[tuple[float, float]] = []
        for partial, amplitude in zip(partials.tolist(), amplitudes.tolist(), strict=True):
            accounted = sum(strength * _harmonic_share(partial / lower) for lower, strength in notes)
            if amplitude > max(FAINTEST_NOTE, accounted) and len(notes) < MOST_NOTES:
                notes.append((partial, amplitude))
        return tuple(float(69 + 12 * np.log2(partial / 440)) for partial, _ in notes)

    def _new_spectrum(self, began: float, ended: float) -> np.ndarray:
        start, length = min(round(began * RATE), KEPT), round((began - ended) * RATE)
        start = max(start, SHORTEST)
        size = max(SHORTEST, min(LOOK, length, start)) // STEP * STEP
        spectrum = self._spectrum(start - max(0, min(round(THUMP * RATE), min(start, length) - size)), size)
        if start + size > KEPT:
            return spectrum
        return np.maximum(spectrum - RINGING * self._spectrum(start + size, size), 0)

    def _spectrum(self, ago: int, size: int) -> np.ndarray:
        return abs(np.fft.rfft(self._samples[self._at + KEPT - ago :][:size] * _WINDOWS[size], SIZE))

    def _partials(self, spectrum: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their frequencies, rising, and their amplitudes."""
        step = self._rate / SIZE
        low, high = round(LOWEST / step), round(HIGHEST / step)
        here = spectrum[low:high]
        peaks = low + np.flatnonzero((here > spectrum[low - 1 : high - 1]) & (here > FAINTEST_PARTIAL * here.max()))
        peaks = peaks[spectrum[peaks] == spectrum[peaks[:, None] + np.arange(-APART, APART + 1)].max(axis=1)]
        peaks = np.sort(peaks[spectrum[peaks].argsort()[-MOST_PARTIALS:]])
        below, peak, above = spectrum[peaks - 1], spectrum[peaks], spectrum[peaks + 1]
        return step * (peaks + (below - above) / (below - 2 * peak + above) / 2), peak / peak.max(initial=1e-30)


def _harmonic_share(number: float) -> float:
    if abs(number / round(number) - 1) > MISTUNING:
        return 0.0
    return OCTAVE if round(number) in (2, 4) else OVERTONE


def _is_one_note(numbers: np.ndarray, amplitudes: np.ndarray) -> bool:
    """`numbers` are the partials' frequencies over the fundamental's."""
    nearest = np.maximum(1, numbers.round())
    own = abs(numbers - nearest) < np.minimum(MISTUNING * nearest, 0.15)
    powers = amplitudes**2
    return bool(powers @ own >= OWN_SHARE * powers.sum() and TELLTALES.intersection(nearest[own].tolist()))
