import os
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import soundfile

import ttaudio
from tests.sounds import decibels
from ttaudio.offline import stretches
from ttaudio.offline.workers import Parcel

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


def test_workers_share_more_recordings_than_a_process_may_open_files(tmp_path):
    recordings = [np.full(100 + number, number, np.float32) for number in range(2000)]
    parcel, opened = Parcel(tmp_path / "parcel", {"many": recordings}), psutil.Process().num_fds()
    shared = parcel.open()["many"]
    assert psutil.Process().num_fds() == opened and all(map(np.array_equal, shared, recordings))


def test_a_killed_render_leaves_no_worker_and_no_temporary_file(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    words = "render", "forest", "--duration", "10h", "--rate", "8000", "--workers", "2", "-o", "long.flac"
    environment = os.environ | {"TMPDIR": str(temporary), "JOBLIB_TEMP_FOLDER": str(temporary)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-m", "ttaudio", *words], cwd=tmp_path, env=environment, **pipes) as render:
        try:
            while not any(path.stat().st_size > 100_000 for path in tmp_path.glob(".ttaudio-*")):
                assert render.poll() is None
                time.sleep(0.05)
            helpers = render.children(recursive=True)
        finally:
            render.kill()
        try:
            assert len(helpers) >= 2 and any(temporary.iterdir())
            render.communicate(timeout=30)  # each of them holds its pipes open
        except BaseException:
            for helper in filter(psutil.Process.is_running, helpers):
                helper.kill()
            raise
    assert not any(temporary.iterdir())
