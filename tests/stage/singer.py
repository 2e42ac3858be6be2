"""A made-up singer, for browsers' microphones."""

import numpy as np

RATE = 48_000
TUNE = 62, 66, 69, 64
NOTE, GAP = 0.32, 0.08  # seconds


def sung(pitches, seconds):
    """The notes, a little sharp and with vibrato, and then a quiet room."""
    sound = np.random.default_rng(0).normal(0, 1e-4, round(seconds * RATE))
    time = np.arange(round(NOTE * RATE)) / RATE
    swell = np.minimum(np.minimum(time, NOTE - time) / 0.025, 1)
    for place, pitch in enumerate(pitches):
        hertz = 440 * 2 ** ((pitch + 0.1 + 0.12 * np.sin(2 * np.pi * 5.5 * time) - 69) / 12)
        phase = 2 * np.pi * np.cumsum(hertz) / RATE
        start = round(place * (NOTE + GAP) * RATE)
        sound[start : start + len(time)] += 0.2 * swell * sum(np.sin(k * phase) / k**1.5 for k in range(1, 8))
    return sound


def holds_the_tune(pitches):
    """Whether these heard pitches contain it."""
    keys = [round(pitch) for pitch in pitches if pitch is not None]
    return any(tuple(keys[place : place + len(TUNE)]) == TUNE for place in range(len(keys)))
