import numpy as np
import pytest
import soundfile

import ttaudio
from tests.sounds import decibels
from ttaudio.offline import stretches

RATE = 8000
CHOIRS = {"low": {"patch": "gong", "agents": 8, "steps": 1}, "high": {"patch": "glass", "agents": 8, "steps": 0.5}}
PIECE = {"choirs": CHOIRS, "people": {"voice": "string"}}
NOISE = """
import pyo
from ttaudio.sound.parts import Patch
class Hiss(Patch):
    def __init__(self):
        self.noise = pyo.Noise().out()
    def play(self, call):
        assert call.hz < 1000
"""


@pytest.fixture(autouse=True)
def short_stretches(monkeypatch):
    monkeypatch.setattr(stretches, "BLOCKS", 2)
    monkeypatch.setattr(stretches, "FEWEST", 5)


def test_stretches_join_into_what_one_synthesizer_would_play(monkeypatch, tmp_path):
    """A person comes in just after each stretch's end, and so cuts short the calls of the one before."""
    soundfile.write(tmp_path / "hum.wav", np.full(30 * RATE, 0.01), RATE)
    inputs = [tmp_path / "hum.wav", [(2 * i * 18_432 / RATE + 0.1, 0.3, 60 + i) for i in range(1, 6)]]
    options = {"inputs": inputs, "rate": RATE, "stems": True, "mix_input": True, "workers": 1}
    apart = ttaudio.render(PIECE, **options)
    monkeypatch.setattr(stretches, "FEWEST", 1000)
    whole = ttaudio.render(PIECE, **options)
    assert apart.events == whole.events and not np.array_equal(apart.audio, whole.audio)
    for ours, expected in zip([apart.audio, *apart.stems.values()], [whole.audio, *whole.stems.values()], strict=True):
        assert decibels(ours - expected) < decibels(expected) - 80


def test_the_samples_do_not_depend_on_the_workers_and_a_broken_patch_is_named(tmp_path):
    (tmp_path / "hiss.py").write_text(NOISE)
    piece = {"choirs": CHOIRS | {"own": {"patch": "hiss", "pitches": [50, 70]}}}
    options = {"duration": 35, "rate": RATE, "patches": tmp_path}
    one, two = (ttaudio.render(piece, workers=workers, **options).audio for workers in (1, 2))
    assert one.any() and np.array_equal(one, two)
    with pytest.raises(ttaudio.UserError, match=r"hiss\.py, line 8"):
        ttaudio.render(piece, workers=2, settings={"choirs.own.pitches": [90, 100]}, **options)
