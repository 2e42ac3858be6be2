"""The one loudness to which patches and recordings are brought."""

from typing import TypeVar

import numpy as np

HEARD_SECONDS = 0.5  # a struck sound is as loud as the energy it has in this time
USUAL_ENERGY = 0.135  # about that of a unit sine held for a quarter of a second
USUAL_POWER = 0.5  # of a held sound: a unit sine's

Hz = TypeVar("Hz", float, np.ndarray)


def loudness(hz: Hz) -> Hz:
    """How loud a sine is for its power: near ITU-R BS.1770's K-weighting, but never asking for much more bass."""
    square = hz * hz
    treble = 1 + 1.51 / (1 + (1650**2 / square) ** 1.6)
    bass = (square / (square + 38**2)) ** 2
    return treble * (bass + 0.5 + abs(bass - 0.5)) / 2  # the greater of `bass` and 0.5, for arrays too
