"""What a chord or stroke says about its place in the beat: rules of thumb, measured against the player's habits."""

from collections.abc import Sequence
from math import exp, log

import numpy as np

from ttaudio.hearing.heard import Heard

# The log-odds that a cue gives to each sixteenth note of two beats, of which the second is the backbeat.
PLACES = 8
CUES = {
    "kick": (0.9, 0.0, 0.3, 0.2, 0.1, 0.0, 0.4, 0.1),
    "snare": (0.0, 0.0, 0.3, 0.4, 2.0, 0.0, 0.4, 0.2),
    "rim": (0.0, 0.0, 0.3, 0.3, 1.1, 0.0, 0.4, 0.2),
    "ghost": (0.0, 0.4, 0.1, 0.3, -0.3, 0.4, 0.1, 0.4),
    "cymbal": (0.5, 0.0, 0.4, 0.0, 0.5, 0.0, 0.4, 0.0),
    "pedal": (0.0, -1.0, 1.0, -1.0, 1.9, -1.0, 1.0, -1.0),  # on every beat as often as on every offbeat
    "crash": (1.2, 0.0, 0.4, 0.0, 0.6, 0.0, 0.4, 0.0),
    "cymbal_strength": (0.35, 0.0, 0.25, 0.0, 0.35, 0.0, 0.25, 0.0),
    "stroke_strength": (0.5, 0.0, 0.2, 0.0, 0.5, 0.0, 0.2, 0.0),
    "stroke_length": (0.2, 0.0, 0.0, 0.0, 0.2, 0.0, 0.0, 0.0),
    "note_strength": (2.1, 0.0, 0.7, 0.0, 2.1, 0.0, 0.7, 0.0),
    "note_length": (2.0, 0.0, 0.7, 0.0, 1.9, 0.0, 0.7, 0.0),
    "notes": (0.7, 0.0, 0.35, 0.0, 0.65, 0.0, 0.35, 0.0),
    "bass": (1.7, 0.0, 0.6, 0.0, 1.1, 0.0, 0.6, 0.0),
    "harmony": (0.9, 0.0, 0.2, 0.0, 0.6, 0.0, 0.2, 0.0),
}
# General MIDI keys, and the hi-hat edges of electronic kits.
DRUMS = {
    **dict.fromkeys((35, 36), "kick"),
    **dict.fromkeys((38, 39, 40), "snare"),
    **dict.fromkeys((22, 26, 42, 46, 51, 53, 54, 56, 59), "cymbal"),
    **dict.fromkeys((49, 52, 55, 57), "crash"),
    37: "rim",
    44: "pedal",
}
KIT = ("kick", "snare", "rim", "ghost", "cymbal", "pedal", "crash")
GHOST_BELOW = 0.65  # of the recent peak strength
BOUNCE_BELOW = 0.2
BOUNCE_SECONDS = 0.13
FAINTEST = 0.01
PEAK_DECAY = 0.99  # at each call
ADAPTATION = 0.1
RINGS_SECONDS = 1.5


class Accents:
    def __init__(self) -> None:
        self._usual: dict[str, float] = dict.fromkeys(KIT, 0.0)
        self._peak = 0.0
        self._ringing = np.zeros(12)  # how fresh each pitch class is in the ear

    def is_bounce(self, stroke: Heard, gap: float) -> bool:
        """A beater or stick that falls back on the head, `gap` seconds after a stroke."""
        return stroke.pitch is None and gap < BOUNCE_SECONDS and stroke.strength < BOUNCE_BELOW * self._peak

    def odds(self, notes: Sequence[Heard], length: float) -> np.ndarray:
        """For each of the PLACES. `length` is the time until the next call."""
        strength = max(FAINTEST, *(note.strength for note in notes))
        self._peak = max(strength, self._peak * PEAK_DECAY)
        pitches = [note.pitch for note in notes if note.pitch is not None]
        kind = "note" if pitches else "stroke"
        cues = {f"{kind}_strength": log(strength), f"{kind}_length": log(length)}
        cues |= self._chord_cues(pitches) if pitches else {}
        cues |= self._kit_cues([note for note in notes if note.pitch is None])
        self._ringing *= exp(-length / RINGS_SECONDS)
        return np.exp(np.dot([self._unusual(*cue) for cue in cues.items()], [CUES[name] for name in cues]))

    def _chord_cues(self, pitches: Sequence[float]) -> dict[str, float]:
        classes = list({round(pitch) % 12 for pitch in pitches})
        novelty = float(np.sum(1 - self._ringing[classes]))
        self._ringing[classes] = 1
        return {"notes": log(len(pitches)), "bass": -min(pitches) / 12, "harmony": novelty}

    def _kit_cues(self, strokes: Sequence[Heard]) -> dict[str, float]:
        cues = dict.fromkeys(KIT, 0.0)
        for stroke in strokes:
            if drum := DRUMS.get(stroke.key or 0):
                is_ghost = drum == "snare" and stroke.strength < GHOST_BELOW * self._peak
                cues["ghost" if is_ghost else drum] = 1.0
                if drum == "cymbal":
                    cues["cymbal_strength"] = log(max(FAINTEST, stroke.strength))
        return cues

    def _unusual(self, cue: str, value: float) -> float:
        """What every stroke has in common says nothing about any of them."""
        usual = self._usual.get(cue, value)
        self._usual[cue] = usual + ADAPTATION * (value - usual)
        return min(max(value - usual, -1.0), 1.0)
