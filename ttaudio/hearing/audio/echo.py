"""Removes the loudspeakers from a microphone, and bounds what is left of them so that it is never a person."""

import numpy as np

from ttaudio.hearing.audio import canceller, leak
from ttaudio.hearing.audio.hops import HOP_SECONDS, hops
from ttaudio.hearing.audio.spectrum import BINS, Spectrum

HOLD = 10 ** (-20 * HOP_SECONDS / 10)  # 20 dB a second: slower than a hall fades, which covers the latency too
LEAK_MARGIN, NOVELTY_MARGIN = 10.0, 4.0
# In a room that has been empty this long, a sound just over the bound is far likelier to be ours than a visitor's.
EMPTY, EMPTY_MARGIN = hops(20), 4.0
DISTORTION = 1e-5  # of the echo's whole power, in every bin
DOUBT_PER_LEAK = 0.3  # a leak that grows makes the canceller learn again
COMPARED, WORTHWHILE = 512, 1.1  # samples, and the ratio of their powers

_FINER = (canceller.BINS - 1) // (BINS - 1)
_EDGES = np.maximum(0, _FINER * np.arange(BINS) - _FINER // 2)
_COARSER = (np.arange(canceller.BINS) + _FINER // 2) // _FINER
_TINY = 1e-18  # keeps fading spectra clear of the subnormal numbers, which are slow


class Echo:
    """The canceller takes 15 to 30 dB off, which is not enough: what remains is a clean, pitched note.

    So the loudspeakers' own spectrum is held and scaled into a bound on the remainder: by the measured leak where the
    canceller has learned the path, and by the whole coupling at frequencies that it has not yet heard played.
    """

    def __init__(self, speakers: int) -> None:
        self._canceller, self._leak = canceller.Canceller(speakers), leak.Leak()
        self._spectrum = Spectrum(1 + speakers)  # the microphone first
        self._played, self._novel = np.zeros((2, BINS), np.float32)
        self._doubt = np.ones((speakers, BINS), np.float32)
        self._hops = self._last_somebody = 0

    def cancel(self, microphone: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        self._spectrum.push(np.concatenate([microphone[None], speakers]))
        error = self._canceller.cancel(microphone, speakers)
        if self._canceller.is_due:
            coupling = self._leak.coupling[_COARSER]
            doubt = self._canceller.adapt(coupling, DOUBT_PER_LEAK * self._leak.leak[_COARSER] / coupling)
            self._doubt[:] = np.add.reduceat(doubt, _EDGES, axis=1) / _FINER
        return error

    def clearer(self, error: np.ndarray) -> np.ndarray:
        """The latest samples of `error`, or of the microphone if cancelling gained nothing: a wrong path adds tones."""
        microphone = self._spectrum.samples[0]
        before, after = microphone[-COMPARED:], error[-COMPARED:]
        return error if before @ before > WORTHWHILE * (after @ after) else microphone

    def residue(self, error: np.ndarray, somebody: bool) -> tuple[np.ndarray, np.ndarray]:
        """From the power spectrum of what `cancel` left: a better one, and the most of it that can be echo."""
        powers = self._spectrum.power()
        microphone, speakers = powers[0], powers[1:] + _TINY
        played = self._played = np.maximum(HOLD * self._played, speakers.sum(axis=0))
        self._novel = np.maximum(HOLD * self._novel, (speakers * self._doubt).sum(axis=0))
        # Each update of the paths leaves a click, and a wrong path adds sound; but removal can only remove.
        left = np.minimum(error, microphone)
        self._hops += 1
        if self._hops % leak.EVERY == 0:
            self._leak.measure(played, microphone, error, left, somebody=somebody)
        bound = LEAK_MARGIN * self._leak.leak * played + NOVELTY_MARGIN * self._leak.coupling * self._novel
        if somebody:
            self._last_somebody = self._hops
        elif self._hops - self._last_somebody > EMPTY:
            bound *= EMPTY_MARGIN
        return left, bound + DISTORTION * self._leak.overall * float(played.sum())
