"""The beginning of a recorded take."""

from ttaudio.files.recording import Conditions, Opening
from ttaudio.settings.library import load_preset


def opening(preset=None, **conditions):
    return Opening("duet", preset or load_preset("duet"), Conditions(seed=4, rate=8000, block=200, **conditions))
