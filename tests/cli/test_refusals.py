"""Mistakes that every command refuses before it opens a device or writes anything."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.takes import opening
from ttaudio.files.recording import Played, Recording


@pytest.fixture
def files(tmp_path):
    """A recorded take, and some awkward names. Afterwards all must be as it was."""
    for name, inputs in ("take.wav", True), ("deaf.wav", False):
        take = Recording(tmp_path / name, opening(inputs=1), inputs=inputs)
        take.append([Played(np.zeros((800, 2)), np.zeros((800, 1)), [])], [])
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "alias").symlink_to("take.input.wav")
    (tmp_path / "kazoo.toml").write_text('version = 1\nchoirs.a.patch = "kazoo"')
    (tmp_path / "grove.py").write_text("broken = (")
    (tmp_path / "ring.toml").write_text("version = 1\nspace.channels = 8")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.iterdir()}

    before = contents()
    yield
    assert contents() == before


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("play --duration 1 --events take.events.jsonl", "recorded take"),
        ("gallery --duration 1 --memory take.wav", "recorded take"),
        ("listen take.wav --events alias", "recorded take"),
        ("play --duration 1 --record new.wav --events new.events.jsonl", "would overwrite"),
        ("play --duration 1 --record /proc/take.wav", "Cannot write /proc/take.wav"),
        ("play --duration 1 --memory take.wav/memory.json", "Not a directory"),
        ("play --duration 1 --record .", "is a folder"),
        ("service --events nowhere/events.jsonl", "folder that exists"),
        ("soundcheck --venue /proc/hall.toml", "Cannot write /proc/hall.toml"),
        ("render -o loop", "Cannot write loop"),
        ("render -o new.wav --plot .", ". is a folder"),
        ("listen take.wav --plot pictures/take.jpg", "--plot pictures/take.png"),
        pytest.param(f"render -o new.wav {'x' * 300}", "too long", id="long name"),
        ("play --duration 1 --next kazoo.toml", "no patch called 'kazoo'"),
        ("service kazoo.toml", "no patch called 'kazoo'"),
        ("service --patches .", "grove.py, line 1"),
        ("service --venue ring.toml --outputs 1,2", "Give 8 outputs"),
        ("render --duration 1 -o new.wav --events /dev/full", "No space left"),
        ("render -o new.wav --input deaf.wav", "--record-inputs"),
        ("render -o new.wav --input take.wav --input take.wav", "Only one recorded take"),
        ("render -o new.wav --input take.wav --events take.cues.jsonl", "recorded take"),
        ("play --midi --learn mute", "--learn mute=3"),
        ("service --midi --learn pause", "every boot"),
        ("service --host 0.0.0.0", "Add --token"),
        ("service --host 203.0.113.1 --token word", "--host"),
        ("service --osc-in 0.0.0.0:9001", "--osc-allow"),
        ("play --outputs 3,3", "--outputs is '3,3', but each channel should appear once. Try --outputs 3,4."),
        ("soundcheck --inputs 0", "--inputs is '0'"),
        ("play --osc-out lights", "--osc-out is 'lights'"),
        ("play --osc-in 9001 --osc-allow desk", "--osc-allow is 'desk'"),
        ("play --link-start-stop", "Add --link"),
        ("simulate -o ring.toml", "would overwrite a preset or a venue"),
        ("render -o new.wav --midi-file other.WAV", "Try other.mid"),
        ("service --osc-allow 127.0.0.1", "Add --osc-in"),
    ],
)
def test_a_mistake_gets_one_message_and_loses_nothing(cli, command, said):
    (message,) = cli(*command.split(), ok=False).stderr.splitlines()
    assert said in message


def test_printing_to_a_full_disk_fails_with_one_message():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([sys.executable, "-m", "ttaudio", "--version"], stdout=full, stderr=subprocess.PIPE)
    (message,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert b"No space left" in message
