"""The note that was last called, as the performer holds it."""

from math import inf

FOLLOWING = 0.03  # a hop: the note drifts with the singer, but not with their vibrato
WIDEST = 2.3  # semitones, from the bottom of a vibrato to its top
SLOWEST = 0.13  # seconds for the same
VIBRATO_MEMORY = 0.99  # a hop
STOP = 0.03  # seconds without a pitch, which end a syllable
SYLLABLE, NEAR = 0.25, 1.2  # speech does not stay so many seconds within so many semitones


class HeldNote:
    def __init__(self) -> None:
        self.pitch: float | None = None
        self.vibrato = 0.0  # semitones: how far the pitch has lately swung to both sides
        self._swing = self._last_swing = 0.0
        self._step, self._called, self._began = 0.0, 0.0, -inf
        self._strayed = self._near = -inf

    def begin(self, now: float, pitch: float) -> None:
        """A quick step back to where it came from was a wide vibrato or a trill: its middle is the note."""
        step = pitch - self._called
        swings = now - self._began < SLOWEST and abs(step) < WIDEST and step * self._step < 0
        self.pitch = pitch - step / 2 if swings else pitch
        if swings:
            self.vibrato = abs(step) / 2
        self._step, self._called, self._began = step, pitch, now
        self._swing = self._last_swing = 0.0

    def is_held(self, now: float, pitch: float) -> bool:
        """Takes each voiced hop. True of a sung note, however wide its vibrato."""
        if self.pitch is None or abs(pitch - self.pitch) > NEAR or now - self._near > STOP:
            self._strayed = now
        self._near = now
        return now - self._strayed > SYLLABLE

    def follow(self, pitch: float, support: float) -> None:
        self.vibrato *= VIBRATO_MEMORY
        if self.pitch is None or abs(away := pitch - self.pitch) > WIDEST:
            return
        self.pitch += FOLLOWING * min(support, 1) * away
        if support < 1:
            return
        if away * self._swing < 0:
            self.vibrato = max(self.vibrato, min(abs(self._swing), abs(self._last_swing)))
            self._swing, self._last_swing = away, self._swing
        elif abs(away) > abs(self._swing):
            self._swing = away
