"""Recordings as voices: choosing one for a call, and playing it at the call's pitch."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import soxr

from ttaudio.sound.chunked import NOTHING, Chunked

RATE = 48_000  # of every recording, whatever the engine's
PREFIX = "samples:"  # before a choir's name, this is the `patch` of its tones
REACH = 48  # semitones that a recording can be moved. The work of moving it up doubles with each octave
CHUNK = 1024  # samples of a recording resampled at once
ATTACK = 0.002
HELD_RELEASE, STRUCK_RELEASE = 0.2, 0.9  # seconds: a breath or bow stops sooner than a hand damps a string


@dataclass(frozen=True, eq=False)
class Recording:
    sound: np.ndarray  # mono float32 at RATE, from its onset, at the usual loudness
    loop: int | None = None  # the sample that follows its last, if it can be held
    pitch: float | None = None  # a drum has none, and is played as it is


@dataclass(frozen=True)
class Instrument:
    zones: dict[float, tuple[Recording, ...]]  # the takes of each pitch, or of the drum that stands at that pitch

    def take(self, pitch: float, turns: Counter[float]) -> Recording:
        """From the nearest zone, whose takes come in turn. `turns` counts each zone's calls so far."""
        zone = min(self.zones, key=lambda zone: abs(zone - pitch))
        turns[zone] += 1
        return self.zones[zone][(turns[zone] - 1) % len(self.zones[zone])]


class SampledVoice(Chunked):
    """One recording at one pitch, read like a file. It keeps nothing from one call to the next."""

    wild = False

    def __init__(self, rate: int) -> None:
        self._rate = rate

    def start(self, recording: Recording, pitch: float) -> tuple[float, float, float | None]:
        """Begin a call. Returns its attack, its length if left alone and its release, in seconds."""
        moved = 0 if recording.pitch is None else pitch - recording.pitch
        if abs(moved) > REACH:  # by whole octaves, so that it stays in tune
            moved = float(np.copysign(REACH - (REACH - abs(moved)) % 12, moved))
        own_rate = RATE * 2 ** (moved / 12)
        # The medium quality is clean to 16 bits, and is set up ten times sooner than the next.
        self._resampler = soxr.ResampleStream(own_rate, self._rate, 1, quality="MQ")
        self._recording, self._position, self._unread = recording, 0, NOTHING
        if recording.loop is not None:
            return ATTACK, np.inf, HELD_RELEASE
        return ATTACK, len(recording.sound) / own_rate, None if recording.pitch is None else STRUCK_RELEASE

    def _compute(self, wanted: int) -> np.ndarray:
        return self._resampler.resample_chunk(self._chunk())

    def _chunk(self) -> np.ndarray:
        sound, loop = self._recording.sound, self._recording.loop
        if self._position >= len(sound):
            if loop is None:
                return np.zeros(CHUNK, np.float32)
            self._position = loop
        self._position += CHUNK
        return np.array(sound[self._position - CHUNK : self._position])
