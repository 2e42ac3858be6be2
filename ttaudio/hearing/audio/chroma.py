"""How much of each pitch class a microphone hears, for following a player's chords."""

import numpy as np

from ttaudio.hearing.audio.hops import HOP, RATE, hops
from ttaudio.hearing.audio.spectrum import HERTZ

SIZE = 2048  # 170 ms, which parts the semitones down to the bass clef
EVERY = hops(0.053)
KEYS = np.arange(31, 96)  # MIDI numbers
OVERTONES = {19: 0.35, 28: 0.2}  # semitones above a note, and the share of its strength that is its own there
FAINT = 0.012  # of the strongest peak; anything less is the room
LOUDNESS = 0.5  # the power of a peak's height that counts
TREBLE = np.interp(KEYS, (57, 80), (1, 0.2))  # high notes are mostly melody and overtones
BASS_BELOW, BASS_PEAK = 58, 0.3  # the bass is the lowest peak under this pitch with this share of the strongest
LEAK = 0.04  # of the bound on the loudspeakers. They play the same chord, so taking out all of it takes the player too

Weights = tuple[float, ...]


class Chroma:
    def __init__(self, rate: float) -> None:
        self._samples = np.zeros(SIZE, np.float32)
        self._window = np.hanning(SIZE).astype(np.float32)
        self._hertz = np.fft.rfftfreq(SIZE, 1 / RATE)
        self._bin = rate / SIZE  # in Hz
        self._hops = 0

    def push(self, hop: np.ndarray) -> bool:
        """Takes every hop, with the echo cancelled. True when it is time to `measure`, should anything be audible."""
        self._samples[:-HOP] = self._samples[HOP:]
        self._samples[-HOP:] = hop
        self._hops += 1
        return self._hops % EVERY == 0

    def measure(self, power: np.ndarray, floor: np.ndarray, echo: np.ndarray | None) -> tuple[Weights, Weights]:
        """The chroma and the bass, each at most 1.

        The arguments are on the bins of `spectrum`: all, the background, and a bound on the loudspeakers' remains.
        """
        theirs = np.maximum(0, 1 - (floor if echo is None else floor + LEAK * echo) / (power + 1e-20))
        notes = self._notes(np.interp(self._hertz, HERTZ, theirs))
        strongest = notes.max() + 1e-20
        loudness = np.maximum(notes / strongest - FAINT, 0) ** LOUDNESS
        chroma, bass = np.bincount(KEYS % 12, loudness * TREBLE), np.zeros(12)
        for low in np.flatnonzero((notes > BASS_PEAK * strongest) & (KEYS < BASS_BELOW))[:1]:
            bass[KEYS[low] % 12] = loudness[low]
        return tuple(np.minimum(chroma, 1).tolist()), tuple(bass.tolist())

    def _notes(self, theirs: np.ndarray) -> np.ndarray:
        """The height of the spectrum's peaks at each of the KEYS, less the overtones of lower ones."""
        logs = np.log(abs(np.fft.rfft(self._samples * self._window)) + 1e-12)
        peaks = np.flatnonzero((logs[1:-1] > logs[:-2]) & (logs[1:-1] >= logs[2:])) + 1
        under, top, over = logs[peaks - 1], logs[peaks], logs[peaks + 1]
        hertz = (peaks + 0.5 * (under - over) / (under - 2 * top + over)) * self._bin
        keys = np.round(69 + 12 * np.log2(hertz / 440)).astype(int) - KEYS[0]
        inside = (keys >= 0) & (keys < len(KEYS))
        heights = np.bincount(keys[inside], (np.exp(top) * theirs[peaks])[inside], len(KEYS)).astype(float)
        notes = heights.copy()
        for above, share in OVERTONES.items():
            notes[above:] -= share * heights[:-above]
        return np.maximum(notes, 0)
