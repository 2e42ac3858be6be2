"""Measures, band by band, how much of the loudspeakers' power reaches a microphone, and how much survives removal."""

import numpy as np

from ttaudio.hearing.audio.hops import HOP_SECONDS, hops
from ttaudio.hearing.audio.spectrum import BANDS

EVERY = 2  # hops


def _each_time(decibels_a_second: float) -> float:
    return 10 ** (decibels_a_second * EVERY * HOP_SECONDS / 10)


UNKNOWN_COUPLING = 100.0
ARRIVAL = hops(0.7) // EVERY  # by then a call or two have reached the microphone
ARRIVAL_MARGIN = 6.0
TELLING = 0.01  # with less than this share of its best recent evidence, a band is not measured
FAINTEST = 1e-7  # nor with less than this share of the whole
EVIDENCE_FADE = _each_time(-1.2)
FALL, RISE, RISE_WITH_SOMEBODY, RISE_WHEN_WRONG = map(_each_time, (-3, 140, 7, 560))
COLOUR = 30.0  # a room or a loudspeaker may favour one band by this much
WRONG = 1.5  # cancelling makes it this much louder: the microphone or a loudspeaker has moved
WRONG_MEMORY = 0.8

_LEAST = 1e-10
_NO_EVIDENCE = 1e-18
_WHOLE_AND_BANDS = np.vstack([np.ones(BANDS.shape[1]), BANDS]).T
_TO_BINS = (BANDS + 1e-6) / (BANDS + 1e-6).sum(axis=0)


class Leak:
    """`coupling` and `leak` give, for each bin, the peak of echo over played power, before and after cancelling.

    Each band is measured where the loudspeakers are strongest in it, so a person at other frequencies is not counted.
    """

    def __init__(self) -> None:
        self._peaks = np.full((2, 1 + len(BANDS)), UNKNOWN_COUPLING)  # coupling and leak; of the whole, then by band
        self._evidence = np.zeros(1 + len(BANDS))
        self._arrived = self._before = self._after = 0.0
        self._arriving = 0
        self._spread()

    def measure(
        self, played: np.ndarray, microphone: np.ndarray, error: np.ndarray, left: np.ndarray, *, somebody: bool
    ) -> None:
        """Four power spectra: `error` is what the canceller gave, and `left` what was kept of that."""
        projections = (np.array([played, microphone, left, error], float) * played) @ _WHOLE_AND_BANDS
        evidence = projections[0]
        whole, before, _, after = projections[:, 0].tolist()
        if whole < _NO_EVIDENCE or not before:
            return
        if TELLING * whole > self._evidence[0]:  # far louder than all that the coupling was measured on
            self._arriving, self._arrived = ARRIVAL, 0.0
        best = self._evidence = np.maximum(EVIDENCE_FADE * self._evidence, evidence)
        if self._arriving:
            self._arriving -= 1
            self._arrived = max(self._arrived, before / best[0], _LEAST)
            if not self._arriving:
                np.minimum(self._peaks, ARRIVAL_MARGIN * self._arrived, out=self._peaks)

        self._before = WRONG_MEMORY * self._before + before
        self._after = WRONG_MEMORY * self._after + after
        rise = RISE_WHEN_WRONG if self._after > WRONG * self._before else RISE_WITH_SOMEBODY if somebody else RISE
        peaks = self._peaks
        followed = np.maximum(np.minimum(projections[1:3] / (evidence + _NO_EVIDENCE), rise * peaks), FALL * peaks)
        np.copyto(peaks, followed, where=evidence > np.maximum(TELLING * best, FAINTEST * best[0]))
        np.minimum(peaks, COLOUR * peaks[0, 0], out=peaks)
        np.maximum(peaks, peaks[:, :1].clip(_LEAST), out=peaks)
        np.minimum(peaks[1], peaks[0], out=peaks[1])
        self._spread()

    def _spread(self) -> None:
        self.overall = float(self._peaks[0, 0])
        self.coupling, self.leak = self._peaks[:, 1:].astype(np.float32) @ _TO_BINS
