"""What a chord or stroke says about its place in the beat, measured against the player's habits."""

from collections.abc import Sequence
from math import exp, inf, log
from typing import NamedTuple

import numpy as np

from ttaudio.hearing.heard import Heard

PLACES = 8  # the sixteenth notes of two beats, of which the second is the backbeat
# The log-odds that a cue gives to a strong beat, a backbeat, the half of a beat and its last quarter, against its
# first quarter; and then to a bar line. They are rules of thumb, moved towards a fit to real drummers and pianists.
CUES = {
    "kick": (2.0, 0.8, 0.7, 0.8, 0.8),
    "snare": (-0.3, 2.2, 0.3, 0.3, -1.0),
    "rim": (0.2, 1.2, 0.4, 0.4, -0.4),
    "ghost": (-0.4, -0.6, -0.4, 0.1, 0.0),
    "cymbal": (0.8, 0.8, 0.6, 0.0, 0.0),
    "pedal": (1.2, 3.0, 2.3, -0.2, -0.3),
    "crash": (1.4, 0.6, 0.4, 0.0, 2.0),
    "cymbal_strength": (0.7, 0.6, 0.5, 0.2, 0.0),
    "stroke_strength": (1.2, 0.8, 0.6, 0.3, 0.8),
    "stroke_length": (0.8, 0.6, 0.1, 0.2, 0.3),
    "note_strength": (2.4, 2.4, 0.6, 0.2, 0.5),
    "note_length": (2.4, 2.0, 0.8, 0.0, 0.5),
    "notes": (1.7, 2.0, 0.5, 0.4, 0.1),
    "low": (3.2, 0.0, 0.8, -0.2, 1.0),
    "bass": (1.6, -0.1, 0.1, 0.4, 1.0),
    "note_wait": (-0.2, 0.4, 0.4, 0.2, 0.0),
    "stroke_wait": (-0.4, -0.2, 0.1, 0.2, 0.0),
    "kick_strength": (0.2, 0.0, 0.0, 0.0, 0.5),
    "kick_again": (0.2, 0.2, -0.1, -0.1, 0.0),
    "kick_and_cymbal": (0.8, 0.0, 0.1, 0.0, 0.4),
    "harmony": (2.0, 1.8, 0.0, 0.3, 0.6),
}
WEIGHTS = np.array([(one, 0, half, last, two, 0, half, last, bar) for one, two, half, last, bar in CUES.values()])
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
FLOOR_RISE = 4.0  # semitones a second
PICKUP_SECONDS = 0.22  # of two kicks this close, the second is usually on the beat


class Accent(NamedTuple):
    odds: np.ndarray  # for each of the PLACES
    downbeat: float  # log-odds that it begins a bar


class Accents:
    def __init__(self) -> None:
        self._usual: dict[str, float] = dict.fromkeys(KIT, 0.0)
        self._peak = 0.0
        self._ringing = np.zeros(12)  # how fresh each pitch class is in the ear
        self._floor = inf  # a note below this pitch is a bass note
        self._wait = 1.0  # seconds between the last two calls
        self._kicked = 0.0

    def is_bounce(self, stroke: Heard, gap: float) -> bool:
        """A beater or stick that falls back on the head, `gap` seconds after a stroke."""
        return stroke.pitch is None and gap < BOUNCE_SECONDS and stroke.strength < BOUNCE_BELOW * self._peak

    def judge(self, notes: Sequence[Heard], length: float) -> Accent:
        """`length` is the time until the next call."""
        cues = self._cues(notes, length)
        odds = np.array([cues.get(name, 0.0) for name in CUES]) @ WEIGHTS
        return Accent(np.exp(odds[:PLACES]), float(odds[PLACES]))

    def _cues(self, notes: Sequence[Heard], length: float) -> dict[str, float]:
        strength = max(FAINTEST, *(note.strength for note in notes))
        self._peak = max(strength, self._peak * PEAK_DECAY)
        pitches = [note.pitch for note in notes if note.pitch is not None]
        kind = "note" if pitches else "stroke"
        cues = {f"{kind}_strength": log(strength), f"{kind}_length": log(length), f"{kind}_wait": log(self._wait)}
        cues |= self._chord_cues(pitches) if pitches else {}
        if strokes := [note for note in notes if note.pitch is None and note.key is not None]:
            cues |= self._kit_cues(strokes)
        self._ringing *= exp(-length / RINGS_SECONDS)
        self._floor += FLOOR_RISE * length
        self._wait = length
        return {name: self._unusual(name, value) for name, value in cues.items()}

    def _chord_cues(self, pitches: Sequence[float]) -> dict[str, float]:
        classes, lowest = list({round(pitch) % 12 for pitch in pitches}), min(pitches)
        novelty = float(np.sum(1 - self._ringing[classes]))
        self._ringing[classes] = 1
        is_bass = lowest <= self._floor
        self._floor = min(self._floor, lowest)
        return {"notes": log(len(pitches)), "low": -lowest / 12, "bass": is_bass, "harmony": novelty}

    def _kit_cues(self, strokes: Sequence[Heard]) -> dict[str, float]:
        cues = dict.fromkeys(KIT, 0.0)
        for stroke in strokes:
            if drum := DRUMS.get(stroke.key or 0):
                is_ghost = drum == "snare" and stroke.strength < GHOST_BELOW * self._peak
                cues["ghost" if is_ghost else drum] = 1.0
                if drum in ("kick", "cymbal"):
                    cues[f"{drum}_strength"] = log(max(FAINTEST, stroke.strength))
        cues["kick_again"] = cues["kick"] * self._kicked * (self._wait < PICKUP_SECONDS)
        cues["kick_and_cymbal"] = cues["kick"] * max(cues["cymbal"], cues["crash"])
        self._kicked = cues["kick"]
        return cues

    def _unusual(self, cue: str, value: float) -> float:
        """What every stroke has in common says nothing about any of them."""
        usual = self._usual.get(cue, value)
        self._usual[cue] = usual + ADAPTATION * (value - usual)
        return min(max(value - usual, -1.0), 1.0)
