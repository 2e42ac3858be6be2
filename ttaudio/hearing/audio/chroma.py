"""How much of each pitch class a microphone hears, for following a player's chords."""

import numpy as np

from ttaudio.hearing.audio.hops import HOP, RATE, hops
from ttaudio.hearing.audio.spectrum import HERTZ

SIZE = 2048  # 170 ms
EVERY = hops(0.053)
LOWEST, HIGHEST_BASS, HIGHEST = 36, 54, 88  # MIDI numbers

Weights = tuple[float, ...]


class Chroma:
    def __init__(self, rate: float) -> None:
        self._samples = np.zeros(SIZE, np.float32)
        self._window = np.hanning(SIZE)
        self._hertz = np.fft.rfftfreq(SIZE, 1 / RATE)
        pitches = 69 + 12 * np.log2(np.maximum(self._hertz * rate / RATE, 1) / 440)
        keys = np.arange(LOWEST, HIGHEST)
        semitones = np.maximum(0, 1 - 2 * abs(pitches - keys[:, None]))
        classes = keys % 12 == np.arange(12)[:, None]
        self._fold = np.vstack([classes, classes * (keys <= HIGHEST_BASS)]) @ semitones
        self._hops = 0

    def push(self, hop: np.ndarray) -> bool:
        """Takes every hop, with the echo cancelled. True when it is time to `measure`, should anything be audible."""
        self._samples[:-HOP] = self._samples[HOP:]
        self._samples[-HOP:] = hop
        self._hops += 1
        return self._hops % EVERY == 0

    def measure(self, power: np.ndarray, floor: np.ndarray, echo: np.ndarray | None) -> tuple[Weights, Weights]:
        """The chroma and the bass. The arguments are on the bins of `spectrum`: all, the background, and a bound on
        what is left of the loudspeakers."""
        theirs = np.maximum(0, 1 - (floor if echo is None else floor + echo) / (power + 1e-20))
        spectrum = abs(np.fft.rfft(self._samples * self._window)) * np.interp(self._hertz, HERTZ, theirs)
        chroma, bass = (self._fold @ spectrum).reshape(2, 12)
        scale = chroma.max() + 1e-20
        return tuple((chroma / scale).tolist()), tuple((bass / scale).tolist())
