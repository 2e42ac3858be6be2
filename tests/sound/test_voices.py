import subprocess
import sys
from random import Random

import numpy as np
import pytest

from tests.sounds import RATE, decibels, share_db
from ttaudio.sound.parts import Call
from ttaudio.sound.patches import find_patch
from ttaudio.sound.voices import Player


def sing(voice, hz, *lengths):
    voice.start(Call(hz=hz, seconds=1.0, strength=0.6, number=0, chance=Random(0)))
    parts = [np.empty(length, np.float32) for length in lengths]
    for part in parts:
        voice.read(part)
    return np.concatenate(parts)


@pytest.mark.parametrize("patch", ["gong", "string", "bell", "drum", "marmoset", "glass"])
def test_a_stolen_voice_keeps_nothing_of_its_last_call(patch):
    stolen, fresh = Player(RATE, 0).voices(find_patch(patch), 2)
    sing(stolen, 100.0, 5000)
    expected = sing(fresh, 300.0, RATE)
    assert decibels(sing(stolen, 300.0, RATE) - expected) < decibels(expected) - 80


def test_reading_in_pieces_gives_the_same_call():
    one, other = Player(RATE, 0).voices(find_patch("string"), 2)
    np.testing.assert_allclose(sing(one, 200.0, 1, 0, 3035, 64, 36_900), sing(other, 200.0, 40_000), atol=1e-6)


def test_a_slow_graph_leaves_no_images():
    (voice,) = Player(RATE, 0).voices(find_patch("glass"), 1)
    assert share_db(sing(voice, 6270.0, RATE) * np.hanning(RATE), 7000) < -65


def test_a_python_without_tk_prints_nothing():
    script = "import sys; sys.modules['tkinter'] = None; import ttaudio.sound.voices"
    assert not subprocess.check_output([sys.executable, "-c", script])
