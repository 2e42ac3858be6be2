"""Pitches as musicians write them."""

from ttaudio.settings.tuning import KEYS


def note_name(pitch: float) -> str:
    """Of the nearest note. 60 is C4."""
    octave, key = divmod(round(pitch), 12)
    return f"{KEYS[key]}{octave - 1}"
