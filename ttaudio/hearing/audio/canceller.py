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
TYPICAL_DECAY = 10 ** (-0.4 * np.maximum(0, np.arange(PARTS) - 0.5))
CAUTION = 2.0  # how much the error counts as noise, rather than as news of the paths


class Canceller:
    """A partitioned frequency-domain Kalman filter (Enzner and Vary; Kuech and others), with a diagonal covariance.

    It adapts once a block but adds no delay: the newest partition is applied in the time domain, hop by hop, and the
    others need only sound that is already past.
    """

    def __init__(self, speakers: int) -> None:
        shape = PARTS, speakers, BINS
        self._played, self._error = np.zeros((speakers, SIZE), np.float32), np.zeros(SIZE)
        self._spectra, self._paths = np.zeros(shape, np.complex64), np.zeros(shape, np.complex64)
        self._powers = np.zeros(shape, np.float32)
        self._doubt = np.ones(shape, np.float32)  # the variance of each path, as a share of its prior
        self._typical = np.tile(TYPICAL_DECAY[:, None] / TYPICAL_DECAY.sum(), speakers).astype(np.float32)
        self._profile = self._typical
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
        spectra, powers, doubt = self._spectra, self._powers, self._doubt
        spectra[0] = np.fft.rfft(self._played)
        powers[0] = abs(spectra[0]) ** 2
        error = np.fft.rfft(self._error).astype(np.complex64)
        error_power = abs(error) ** 2
        self._noise += (1 - NOISE_MEMORY) * (error_power - self._noise)

        variance = doubt * self._profile[:, :, None] * (PRIOR * coupling)
        expected = variance * powers
        # A person who has just begun must slow the learning at once, hence the maximum.
        noise = CAUTION * np.maximum(self._noise, error_power)
        weight = 1 / (expected.sum(axis=(0, 1)) + noise + 1e-12)
        self._paths += spectra.conj() * (STEP * error * weight) * variance
        doubt *= 1 - DRIFT - expected * (LEARNING * weight)
        np.maximum(doubt + DRIFT, least_doubt, out=doubt)

        energy = (abs(self._paths) ** 2 * (1.001 - doubt.min(axis=0))).sum(axis=2)
        measured = energy / (energy.sum(axis=0).mean() + 1e-30)
        self._profile = TYPICAL_SHARE * self._typical + (1 - TYPICAL_SHARE) * measured

        spectra[1:], powers[1:] = spectra[:-1], powers[:-1]
        self._head = self._shorten(0)[:, ::-1].copy()
        self._tail = np.fft.irfft((self._paths[1:] * spectra[1:]).sum(axis=(0, 1)))
        self._played[:, :BLOCK], self._at = self._played[:, BLOCK:], BLOCK
        return np.einsum("ps,psk->sk", self._profile, doubt)

    def _shorten(self, part: int) -> np.ndarray:
        """Cuts one partition back to its own stretch of time, and returns its taps."""
        taps = np.fft.irfft(self._paths[part])[:, :BLOCK]
        self._paths[part] = np.fft.rfft(taps, SIZE)
        return taps
