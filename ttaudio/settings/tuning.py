"""Keys and scales by name. Scales are in semitones above the key, and need not be whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import log2

KEYS = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_OTHER_SPELLINGS = {"Db": "C#", "D#": "Eb", "Gb": "F#", "G#": "Ab", "A#": "Bb"}
_NOTE_NAME = re.compile(r"([A-G])([#b]?)\s*(-?\d)", re.IGNORECASE)
MOST_NOTES = 256  # in a period
NARROWEST, WIDEST = 0.1, 120  # semitones in a period
DENSEST = 25  # notes to a semitone, on average; agents search every note of the scale


@dataclass(frozen=True)
class Scale:
    name: str
    steps: tuple[float, ...]  # semitones above the key, rising from 0
    period: float = 12  # semitones after which the steps repeat

    @classmethod
    def repeating(cls, name: str, cents: Sequence[float]) -> "Scale":
        """As Scala gives one: the key is left out, the last note is the period, and the others are in any order."""
        period = round(cents[-1] / 100, 8)
        if not NARROWEST <= period <= WIDEST:
            raise ValueError(f"its last note, where it repeats, should be {100 * NARROWEST:g} to {100 * WIDEST} cents")
        steps = sorted({0.0, *(round(round(note / 100, 8) % period, 8) for note in cents)})
        if len(steps) > min(MOST_NOTES, DENSEST * period):
            raise ValueError(f"it should have at most {MOST_NOTES} notes, and {DENSEST} to a semitone")
        return cls(name, tuple(steps), period)

    @classmethod
    def of_cents(cls, cents: Sequence[float]) -> "Scale":
        """It repeats at its last note if that is an octave or more, and otherwise at the octave."""
        return cls.repeating("custom", cents if cents[-1] >= 1200 else [*cents, 1200])


def _ratios(*ratios: float) -> tuple[float, ...]:
    return tuple(12 * log2(ratio) for ratio in ratios)


SCALES: dict[str, tuple[float, ...]] = {
    "major": (0, 2, 4, 5, 7, 9, 11),
    "minor": (0, 2, 3, 5, 7, 8, 10),
    "ionian": (0, 2, 4, 5, 7, 9, 11),
    "dorian": (0, 2, 3, 5, 7, 9, 10),
    "phrygian": (0, 1, 3, 5, 7, 8, 10),
    "lydian": (0, 2, 4, 6, 7, 9, 11),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
    "aeolian": (0, 2, 3, 5, 7, 8, 10),
    "locrian": (0, 1, 3, 5, 6, 8, 10),
    "harmonic_minor": (0, 2, 3, 5, 7, 8, 11),
    "melodic_minor": (0, 2, 3, 5, 7, 9, 11),
    "whole_tone": (0, 2, 4, 6, 8, 10),
    "octatonic": (0, 2, 3, 5, 6, 8, 9, 11),
    "chromatic": tuple(range(12)),
    "blues": (0, 3, 5, 6, 7, 10),
    "pentatonic": (0, 2, 4, 7, 9),
    "minor_pentatonic": (0, 3, 5, 7, 10),
    "just": _ratios(1, 9 / 8, 5 / 4, 4 / 3, 3 / 2, 5 / 3, 15 / 8),
    "just_pentatonic": _ratios(1, 9 / 8, 5 / 4, 3 / 2, 5 / 3),
    # Every gamelan has its own tuning; these have the usual shapes.
    "slendro": (0, 2.31, 4.74, 7.17, 9.55),
    "pelog": (0, 1.2, 2.7, 6.7, 7.85),
}


def spell_key(name: str) -> str:
    key = name.strip().replace("♯", "#").replace("♭", "b").capitalize()
    key = _OTHER_SPELLINGS.get(key, key)
    if key not in KEYS:
        raise ValueError(f"it should be one of {', '.join(KEYS)}")
    return key


def pitch_named(name: str) -> float:
    """C4 is 60."""
    match = _NOTE_NAME.fullmatch(name.strip().replace("♯", "#").replace("♭", "b"))
    if not match:
        raise ValueError('it should be a number, or a note with its octave, such as "C4" or "F#3"')
    letter, accidental, octave = match.groups()
    return KEYS.index(letter.upper()) + {"": 0, "#": 1, "b": -1}[accidental.lower()] + 12 * (int(octave) + 1)


def hertz(pitch: float) -> float:
    return 440 * 2 ** ((pitch - 69) / 12)


def note_name(pitch: float) -> str:
    """Of the nearest note. 60 is C4."""
    octave, key = divmod(round(pitch), 12)
    return f"{KEYS[key]}{octave - 1}"
