"""Removes the loudspeakers from a microphone, and bounds what is left of them so that it is never a person."""

import numpy as np

from ttaudio.hearing.audio import canceller
from ttaudio.hearing.audio.hops import HOP_SECONDS, hops
from ttaudio.hearing.audio.spectrum import BINS, Spectrum


def _each_hop(decibels_a_second: float) -> float:
    return 10 ** (decibels_a_second * HOP_SECONDS / 10)


HOLD = _each_hop(-20)  # slower than a hall fades, which covers the latency too
LEAK_MARGIN, NOVELTY_MARGIN = 10.0, 4.0
DISTORTION = 1e-5  # of the echo's whole power, in every bin
UNKNOWN_COUPLING = 100.0
ARRIVAL = hops(0.4)  # a sound has reached the microphone by then
ARRIVAL_MARGIN = 4.0
TELLING = 0.01  # hops with less than this share of the best recent evidence are not measured
EVIDENCE_FADE = _each_hop(-1.2)
FALL, RISE, RISE_WITH_SOMEBODY, RISE_WHEN_WRONG = map(_each_hop, (-3, 140, 7, 560))
WRONG = 1.5  # cancelling makes it this much louder: the microphone or a loudspeaker has moved
WRONG_MEMORY = 0.9
DOUBT_PER_LEAK = 0.3


class Echo:
    """The canceller takes 15 to 30 dB off, which is not enough: what remains is a clean, pitched note.

    So the loudspeakers' own spectrum is held and scaled into a bound on the remainder: by the measured leak where the
    canceller has learned the path, and by the whole coupling at frequencies that it has not yet heard played.
    """

    def __init__(self, speakers: int) -> None:
        self._canceller = canceller.Canceller(speakers)
        self._spectrum = Spectrum(1 + speakers)  # the microphone first
        self._played, self._novel = np.zeros((2, BINS), np.float32)
        self._fine_doubt, self._doubt = self._canceller.doubt, np.ones((speakers, BINS), np.float32)
        self._coupling = self._leak = UNKNOWN_COUPLING
        self._evidence = self._arrived = self._before = self._after = 0.0
        self._arriving = 0

    def cancel(self, microphone: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        self._spectrum.push(np.concatenate([microphone[None], speakers]))
        error = self._canceller.cancel(microphone, speakers)
        if self._fine_doubt is not self._canceller.doubt:
            self._fine_doubt = self._canceller.doubt
            self._doubt[:] = np.add.reduceat(self._fine_doubt, _EDGES, axis=1) / _FINER
        return error

    def residue(self, error: np.ndarray, somebody: bool) -> tuple[np.ndarray, np.ndarray]:
        """From the power spectrum of what `cancel` left: a better one, and the most of it that can be echo."""
        powers = self._spectrum.power()
        microphone, speakers = powers[0], powers[1:]
        played = self._played = np.maximum(HOLD * self._played, speakers.sum(axis=0)) + _TINY
        self._novel = np.maximum(HOLD * self._novel, (speakers * self._doubt).sum(axis=0)) + _TINY
        # Each update of the paths leaves a click, and a wrong path adds sound; but removal can only remove.
        left = np.minimum(error, microphone)
        self._measure(*(float(power @ played) for power in (played, microphone, error, left)), somebody=somebody)
        self._canceller.coupling = self._coupling
        self._canceller.least_doubt = DOUBT_PER_LEAK * self._leak / self._coupling
        self._canceller.somebody |= somebody
        bound = LEAK_MARGIN * self._leak * played + NOVELTY_MARGIN * self._coupling * self._novel
        return left, bound + DISTORTION * self._coupling * float(played.sum())

    def _measure(self, evidence: float, microphone: float, error: float, left: float, *, somebody: bool) -> None:
        """Follows the peaks of the coupling and the leak. All four powers are projected on what was played."""
        if evidence < _NO_EVIDENCE:
            return
        if TELLING * evidence > self._evidence:  # far louder than all that the coupling was measured on
            self._arriving, self._arrived = ARRIVAL, 0.0
        self._evidence = max(EVIDENCE_FADE * self._evidence, evidence)
        if evidence < TELLING * self._evidence or not microphone:
            return
        if self._arriving:
            self._arriving -= 1
            self._arrived = max(self._arrived, microphone / self._evidence)
            if not self._arriving:
                self._coupling = min(self._coupling, ARRIVAL_MARGIN * self._arrived)
        self._before = WRONG_MEMORY * self._before + microphone
        self._after = WRONG_MEMORY * self._after + error
        rise = RISE_WITH_SOMEBODY if somebody else RISE
        self._coupling = _follow(self._coupling, microphone / evidence, rise)
        leak = _follow(self._leak, left / evidence, RISE_WHEN_WRONG if self._after > WRONG * self._before else rise)
        self._leak = min(leak, self._coupling)


def _follow(peak: float, value: float, rise: float) -> float:
    return max(min(value, rise * peak), FALL * peak, _LEAST_COUPLING)


_FINER = (canceller.BINS - 1) // (BINS - 1)
_EDGES = np.maximum(0, _FINER * np.arange(BINS) - _FINER // 2)
_TINY = 1e-18  # keeps fading spectra clear of the subnormal numbers, which are slow
_NO_EVIDENCE = 1e-18
_LEAST_COUPLING = 1e-10
