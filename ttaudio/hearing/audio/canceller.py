"""Learns the paths from the loudspeakers to one microphone, and subtracts what comes along them."""

import numpy as np

from ttaudio.hearing.audio.hops import HOP

BLOCK = 2048  # 170 ms. Calls are tones, which only long blocks tell apart
PARTS = 10  # the paths are 1.7 s long, latency included
SIZE = 2 * BLOCK
BINS = BLOCK + 1

PRIOR = 4.0  # a path may be this much stronger than the coupling suggests
STEP = 1.2
LEARNING = 0.3  # the share of the doubt that a block can remove; neighbouring bins and blocks repeat each other
DRIFT = 0.002  # the doubt that returns each block, as air warms and people move
NOISE_MEMORY = 0.65
TYPICAL_SHARE = 0.3  # of the prior that stays with a typical room's decay, and not with the decay measured
TYPICAL_DECAY = 10 ** (-0.4 * np.maximum(0, np.arange(PARTS, dtype=np.float32) - 0.5))
TYPICAL_DECAY /= TYPICAL_DECAY.sum()
CAUTION = 2.0  # how much the error counts as noise, rather than as news of the paths


class Canceller:
    """A partitioned frequency-domain Kalman filter (Enzner and Vary; Kuech and others), with a diagonal covariance.

    It adapts once a block but adds no delay: the newest partition is applied in the time domain, hop by hop, and the
    others need only sound that is already past.
    """

    def __init__(self, speakers: int) -> None:
        shape = speakers, PARTS, BINS
        self._played, self._error = np.zeros((speakers, SIZE), np.float32), np.zeros(SIZE)
        self._spectra, self._paths = np.zeros(shape, np.complex64), np.zeros(shape, np.complex64)
        self._powers = np.zeros(shape, np.float32)
        self._doubt = np.ones(shape, np.float32)  # the variance of each path, as a share of its prior
        self._variance = np.zeros(shape, np.float32)
        self._profile = np.tile(TYPICAL_DECAY, (speakers, 1))
        self._noise = np.zeros(BINS, np.float32)
        self._head, self._tail = np.zeros((speakers, BLOCK), np.float32), np.zeros(SIZE)
        self._at, self._turn = BLOCK + HOP, 0  # a hop out of step with the leak and the background, to spread the cost

    @property
    def is_due(self) -> bool:
        """A block is full: `adapt` comes before the next hop."""
        return self._at == SIZE

    def cancel(self, microphone: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        """One hop of the microphone, without the echo."""
        start, end = self._at, self._at + HOP
        self._played[:, start:end] = speakers
        error = microphone
        if microphone.any():  # a dead microphone has no echo, and says nothing of the paths
            error = microphone - self._tail[start:end]
            for played, head in zip(self._played, self._head, strict=True):
                error -= np.correlate(played[start - BLOCK + 1 : end], head)
        self._error[start:end], self._at = error, end
        if start // HOP % 4 == 1:  # one partition at a time, so that no hop is slow
            self._turn = self._turn % (PARTS - 1) + 1
            self._shorten(self._turn)
        return error

    def adapt(self, coupling: np.ndarray, least_doubt: np.ndarray) -> np.ndarray:
        """Takes the echo's power over the loudspeakers' in each bin. Returns each loudspeaker's doubt, 1 at first."""
        self._spectra[:, 0] = newest = np.fft.rfft(self._played)
        self._powers[:, 0] = _power(newest)
        error = np.fft.rfft(self._error).astype(np.complex64)
        error_power = _power(error)
        self._noise += (1 - NOISE_MEMORY) * (error_power - self._noise)

        np.multiply(self._doubt, self._profile[:, :, None], out=self._variance)
        self._variance *= PRIOR * coupling
        # A person who has just begun must slow the learning at once, hence the maximum.
        noise = CAUTION * np.maximum(self._noise, error_power)
        weight = 1 / (np.einsum("spk,spk->k", self._variance, self._powers) + noise + 1e-12)
        step, learning = STEP * error * weight, LEARNING * weight
        energy, tail = np.empty_like(self._profile), np.zeros(BINS, np.complex64)
        # A loudspeaker at a time stays in the processor's cache, and needs no fresh memory from the system.
        each = zip(self._paths, self._spectra, self._powers, self._doubt, self._variance, energy, strict=True)
        for paths, spectra, powers, doubt, variance, its_energy in each:
            paths += spectra.conj() * step * variance
            doubt *= 1 - DRIFT - variance * powers * learning
            np.maximum(doubt + DRIFT, least_doubt, out=doubt)
            its_energy[:] = _power(paths) @ (1.001 - doubt.min(axis=0))
            spectra[1:], powers[1:] = spectra[:-1], powers[:-1]
            tail += (paths[1:] * spectra[1:]).sum(axis=0)

        measured = energy / (energy.sum(axis=1).mean() + 1e-30)
        self._profile = TYPICAL_SHARE * TYPICAL_DECAY + (1 - TYPICAL_SHARE) * measured
        self._head, self._tail = self._shorten(0)[:, ::-1].copy(), np.fft.irfft(tail)
        self._played[:, :BLOCK], self._at = self._played[:, BLOCK:], BLOCK
        return (self._profile[:, None] @ self._doubt)[:, 0]

    def _shorten(self, part: int) -> np.ndarray:
        """Cuts one partition back to its own stretch of time, and returns its taps."""
        taps = np.fft.irfft(self._paths[:, part])[:, :BLOCK]
        self._paths[:, part] = np.fft.rfft(taps, SIZE)
        return taps


def _power(spectrum: np.ndarray) -> np.ndarray:
    return np.square(abs(spectrum))
