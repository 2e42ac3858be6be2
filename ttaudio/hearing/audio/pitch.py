"""Three estimators vote on the pitch of each hop. They fail in different ways, so agreement means much."""

from functools import cache
from math import log2
from typing import NamedTuple

import aubio
import numpy as np

from ttaudio.hearing.audio.hops import RATE
from ttaudio.hearing.audio.spectrum import HERTZ, SIZE, TOP
from ttaudio.settings.tuning import hertz

LOWEST, HIGHEST = 35, 102  # MIDI numbers
COMPRESSION = 0.27  # of power: weak harmonics count for nearly as much as strong ones
OLD_SHARE = 0.25  # what was already sounding counts this much, so that a note is heard through the last one's echo
AGREEMENT = 0.25  # semitones
# A vote weighs `gain` times its clarity over `least`.
YIN_LEAST, YIN_GAIN = 0.45, 1.3
CORRELATION_LEAST, CORRELATION_GAIN = 0.2, 1.9
SIEVE_LEAST, SIEVE_GAIN = 0.16, 2.1
YIN_SURE, SAME_NOTE = 0.58, 0.5  # the weight of a clarity of 0.9, and semitones
# Semitones. A bar's upper partials pull the votes this far off its lowest, which is the strongest and is its pitch.
BAR_NEAREST, BAR_FARTHEST = 0.5, 1.6
BAR_OCTAVE = 0.25  # of the compressed power: 22 dB under

# Beyond the range of the votes, one estimator decides alone, and only when it is sure.
BEYOND = 2.5  # the weight of its vote
DEEPEST, DEEP, DEEP_CLARITY = 18.5, 37.5, 0.88
DEEP_BINS, DEEP_SHARE = 16, 0.1  # it is asked only when so much of the power is under 190 Hz, and no background
# Of the strongest partial's amplitude. A triad has a deep period too, but neither of these harmonics.
FUNDAMENTAL, SEVENTH = 0.05, 0.15
BOOM, BOOM_OVERTONES = 27, 0.3  # a stamped floor rings under this pitch too, but with weaker overtones
SHRILL, SHRILL_WIDTH, SHRILL_SHARE = 190, 0.03, 0.9  # over this bin (2.2 kHz), a whistle has all its power in one peak

_STEP = 1 / 6
_HANN = np.hanning(SIZE)
_BINS = int(np.searchsorted(HERTZ, TOP))
_TEETH = (1, 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)
_YIN_SIZE = 512
_LAGS = 400  # at twice the rate
_NEARLY = 0.88  # a shorter period wins if it repeats nearly as well


class Estimate(NamedTuple):
    pitch: float = 0.0
    support: float = 0.0  # the weight of the votes for it, up to about 3
    majority: float = 0.0  # less those against
    novelty: float = 0.0  # 0 if its harmonics were all there before, 1 if none was
    periodic: float = 0.0  # near 1 for one clean note, and less for noise or a chord


class Pitch:
    def __init__(self, rate: float) -> None:
        self._sieve, self._teeth = _sieve()
        self._sharp = 12 * log2(rate / RATE)
        self._yin, self._long_yin = _Yin(_YIN_SIZE), _Yin(SIZE)

    def estimate(
        self, samples: np.ndarray, present: np.ndarray, new: np.ndarray, theirs: np.ndarray | None
    ) -> Estimate:
        """`present` is the power over the background; `new` is the part of it that no earlier note explains.

        Near loudspeakers, `theirs` marks the bins that cannot be echo. Only those make a pitch novel.
        """
        exact, periodic = self._yin.pitch(samples)
        sureness = YIN_GAIN * (periodic - YIN_LEAST)
        beyond = _shrill(present) or self._deep(samples, present, exact if sureness > YIN_SURE else 0)
        present, new = present[:_BINS] ** COMPRESSION, new[:_BINS] ** COMPRESSION
        if beyond:
            return Estimate(beyond + self._sharp, BEYOND, BEYOND, float(new.max() / (present.max() + 1e-12)), 1.0)
        blend = new + OLD_SHARE * present
        votes = [(exact, sureness), _by_correlation(blend), self._by_sieve(blend)]  # the most exact first
        votes = [(pitch, weight) for pitch, weight in votes if weight > 0 and LOWEST < pitch < HIGHEST - _STEP]
        if not votes:
            return Estimate()
        supports = [sum(weight for other, weight in votes if abs(other - pitch) < AGREEMENT) for pitch, _ in votes]
        support = max(supports)
        pitch = votes[supports.index(support)][0]
        teeth = self._teeth[round((pitch - LOWEST) / _STEP)]
        if sureness > YIN_SURE and abs(exact - pitch) < SAME_NOTE:
            pitch = exact  # taking out noise and echo skews the spectrum's peaks, but leaves the wave alone
        elif BAR_NEAREST < (partial := _lone_partial(blend)) - pitch < BAR_FARTHEST:
            pitch = partial
        if theirs is not None:
            new *= theirs[:_BINS]
        novelty = float(teeth @ new) / (float(teeth @ present) + 1e-12)
        majority = max(0, 2 * support - sum(weight for _, weight in votes))
        return Estimate(pitch + self._sharp, support, majority, novelty, periodic)

    def _deep(self, samples: np.ndarray, present: np.ndarray, sure_of: float) -> float:
        """The pitch of a bass note, whose harmonics lie too close for the spectrum to part them, or 0."""
        if sure_of > DEEP or present[:DEEP_BINS].sum() <= DEEP_SHARE * (samples @ samples) / SIZE:
            return 0.0
        pitch, clarity = self._long_yin.pitch(samples)
        if not DEEPEST < pitch < DEEP or clarity < DEEP_CLARITY:
            return 0.0
        spectrum = abs(np.fft.rfft(samples * _HANN, 4 * SIZE))
        harmonics = spectrum[np.rint(4 * hertz(pitch) / HERTZ[1] * np.arange(1, 8)).astype(int)] / spectrum.max()
        booms = pitch < BOOM and harmonics[2:].max() < BOOM_OVERTONES
        return pitch if (harmonics[0] > FUNDAMENTAL or harmonics[6] > SEVENTH) and not booms else 0.0

    def _by_sieve(self, spectrum: np.ndarray) -> tuple[float, float]:
        fit = self._sieve @ spectrum
        best = int(fit[1:-1].argmax()) + 1
        clarity = float(fit[best]) / (float(spectrum @ spectrum) ** 0.5 + 1e-12)
        return LOWEST + _STEP * _vertex(fit, best), SIEVE_GAIN * (clarity - SIEVE_LEAST)


class _Yin:
    def __init__(self, size: int) -> None:
        self._size, self._yin = size, aubio.pitch("yinfast", size, size, RATE)
        self._yin.set_unit("midi")
        self._yin.set_silence(-200)
        self._yin.set_tolerance(0.15)

    def pitch(self, samples: np.ndarray) -> tuple[float, float]:
        """And its clarity. YIN compares the start of its buffer with the rest, so it is given time backwards."""
        return float(self._yin(samples[: -self._size - 1 : -1].astype(np.float32))[0]), self._yin.get_confidence()


def _shrill(power: np.ndarray) -> float:
    """The pitch of a high whistle, whose period is too few samples for YIN, or 0."""
    peak = int(power[:-1].argmax())
    width = round(SHRILL_WIDTH * peak)
    if peak < SHRILL or power[peak - width : peak + width + 1].sum() < SHRILL_SHARE * power.sum():
        return 0.0
    return 69 + 12 * log2(HERTZ[1] * _vertex(power**COMPRESSION, peak) / 440)


def _by_correlation(spectrum: np.ndarray) -> tuple[float, float]:
    correlation = np.fft.irfft(np.square(spectrum, dtype=float), 2 * SIZE)[:_LAGS]
    trough = int((correlation[: _LAGS // 2] < 0.1 * correlation[0]).argmax())
    best = correlation[trough:].max()
    if not trough or best <= 0:
        return 0.0, 0.0
    flank = min(trough + int((correlation[trough:] >= _NEARLY * best).argmax()), _LAGS - 2)
    lag = flank + int((correlation[flank + 1 :] < correlation[flank:-1]).argmax())
    pitch = 69 + 12 * log2(2 * RATE / max(1, _vertex(correlation, lag)) / 440)
    return pitch, CORRELATION_GAIN * (float(correlation[lag] / correlation[0]) - CORRELATION_LEAST)


def _lone_partial(spectrum: np.ndarray) -> float:
    """The pitch of the strongest partial, or 0 if it has a second harmonic."""
    peak = int(spectrum[2 : _BINS // 2].argmax()) + 2
    if spectrum[2 * peak - 1 : 2 * peak + 2].max() > BAR_OCTAVE * spectrum[peak]:
        return 0.0
    return 69 + 12 * log2(HERTZ[1] * _vertex(spectrum, peak) / 440)


def _vertex(curve: np.ndarray, index: int) -> float:
    below, peak, above = curve[index - 1 : index + 2].tolist()
    return index + max(-1, min(1, (below - above) / min(below - 2 * peak + above, -1e-30) / 2))


@cache
def _sieve() -> tuple[np.ndarray, np.ndarray]:
    """A row for each pitch, and its positive part.

    As in Camacho's SWIPE', it has teeth at the first and the prime harmonics only, so a subharmonic gains little.
    """
    bins = HERTZ[:_BINS]
    harmonic = bins / (440 * 2 ** ((np.arange(LOWEST, HIGHEST, _STEP)[:, None] - 69) / 12))
    distances = (abs(harmonic - tooth) for tooth in _TEETH)
    share = sum(np.where(distance < 0.25, 1, 0.5 * (distance < 0.75)) for distance in distances)
    sieve = (share * np.cos(2 * np.pi * harmonic) / np.sqrt(np.maximum(bins, 30))).astype(np.float32)
    sieve /= np.linalg.norm(np.maximum(sieve, 0), axis=1, keepdims=True)
    return sieve, np.maximum(sieve, 0)
