"""Phrases for scripted players."""

from ttaudio.events import Note

SHAPES = {
    "rising": (0, 2, 4, 7),
    "falling": (7, 4, 2, 0),
    "arching": (0, 7, 7, 0),
    "dipping": (7, 0, 0, 7),
    "level": (3, 3, 3, 3),
}


def note(time, duration, pitch, strength):
    return Note(time, time + duration, "someone", pitch, duration, strength)


def phrase(shape, *, root=60, spacing=0.25, start=0.0):
    return [note(start + i * spacing, 0.8 * spacing, root + step, 0.6) for i, step in enumerate(SHAPES[shape])]


def loosely(shape, rng):
    """Never quite the same twice: transposed by up to a major third, and up to a fifth faster or slower."""
    return phrase(shape, root=60 + rng.uniform(-4, 4), spacing=0.25 * rng.uniform(0.8, 1.2))
