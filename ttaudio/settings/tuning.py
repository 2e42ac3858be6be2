"""Keys and scales by name. Scales are in semitones above the key, and need not be whole."""

from math import log2

KEYS = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_OTHER_SPELLINGS = {"Db": "C#", "D#": "Eb", "Gb": "F#", "G#": "Ab", "A#": "Bb"}


def _ratios(*ratios: float) -> tuple[float, ...]:
    return tuple(12 * log2(ratio) for ratio in ratios)


SCALES: dict[str, tuple[float, ...]] = {
    "major": (0, 2, 4, 5, 7, 9, 11),
    "minor": (0, 2, 3, 5, 7, 8, 10),
    "dorian": (0, 2, 3, 5, 7, 9, 10),
    "lydian": (0, 2, 4, 6, 7, 9, 11),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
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


def hertz(pitch: float) -> float:
    return 440 * 2 ** ((pitch - 69) / 12)


def note_name(pitch: float) -> str:
    """Of the nearest note. 60 is C4."""
    octave, key = divmod(round(pitch), 12)
    return f"{KEYS[key]}{octave - 1}"
