"""Decides when a sound has gone on so long that it is background."""

from math import log2

from ttaudio.hearing.audio.calls import Calls
from ttaudio.hearing.audio.hops import HOP_SECONDS

CHATTER_MEMORY = 2.0  # seconds
CHATTER = 0.45  # so much unsettled voice is talk, which a breath does not interrupt
MAINS = [69 + 12 * log2(hertz * harmonic / 440) for hertz in (50, 60) for harmonic in range(1, 7)]
MAINS_TOLERANCE = 0.06  # semitones; the nearest note of the scale is 0.2 away
MAINS_SECONDS = 0.7


class Patience:
    """Runs out on unbroken sound or chatter. Any rest between notes or strokes renews it."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._spell = self._hum = self._chatter = 0.0

    def outlasted(self, now: float, calls: Calls, pitch: float) -> float:
        """Called each hop. For how many seconds the sound has been background, or 0 if it is not."""
        talking = calls.wander if calls.sounding and calls.note.pitch is not None else 0.0
        self._chatter += HOP_SECONDS / CHATTER_MEMORY * (talking - self._chatter)
        unbroken = calls.sounding and (calls.rested < now or calls.wander > CHATTER)
        self._spell = self._spell + HOP_SECONDS if unbroken or self._chatter > CHATTER else 0.0
        hums = calls.sounding and pitch < MAINS[-1] + 1 and any(abs(pitch - hum) < MAINS_TOLERANCE for hum in MAINS)
        self._hum = self._hum + HOP_SECONDS if hums else 0.0
        if self._spell < self._seconds and self._hum < MAINS_SECONDS:
            return 0.0
        lasted = self._spell if self._spell >= self._seconds else self._hum
        self._spell = self._hum = self._chatter = 0.0
        return lasted
