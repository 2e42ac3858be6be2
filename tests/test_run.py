"""`./run`, with stand-ins for a bare Debian and its Python 3.13."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
NOTES = 'echo "${0##*/} $*" >> "$ASKED"'
PIP = """
[[ $* != *only-binary* || $LACKING != *wheel* ]] || { echo "No matching distribution found for pyo"; exit 1; }
[[ $* != *midi* || $LACKING != *compiler* ]]
"""
STAND_INS = {
    "dpkg-query": "exit 1",
    "sudo": 'exec "$@"',
    "python3": "exit 0",
    "python": "exit 1",  # it has no rtmidi
    "pip": NOTES + PIP,
    **dict.fromkeys(("apt-get", "ttaudio"), NOTES),
}


@pytest.fixture
def run(tmp_path):
    """Gives all that the stand-ins were asked to do, and the warnings."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in "run", "pyproject.toml":
        shutil.copy(ROOT / name, tmp_path)
    (programs := tmp_path / ".venv" / "bin").mkdir(parents=True)
    for name, body in STAND_INS.items():
        (programs / name).write_text(f"#!/usr/bin/env bash\n{body}\n")
        (programs / name).chmod(0o755)

    def asked(command, lacking=""):
        env = {"PATH": f"{programs}:{os.environ['PATH']}", "ASKED": tmp_path / "asked", "LACKING": lacking}
        (tmp_path / "asked").write_text("")
        warnings = subprocess.run(
            [tmp_path / "run", command], env=env, check=True, capture_output=True, text=True
        ).stderr
        notes = (tmp_path / "asked").read_text()
        assert notes.endswith(f"ttaudio {command}\n")
        return notes + warnings

    return asked


@pytest.mark.parametrize(("command", "live"), [("render", False), ("--help", False), ("play", True)])
def test_only_live_commands_install_compilers_and_portaudio(run, command, live):
    asked = run(command)
    assert [word in asked for word in ("g++", "libportaudio2", "[midi]")] == [live] * 3
    assert "liblo-dev" not in asked


def test_where_pyo_has_no_wheel_it_is_built_once(run):
    assert "liblo-dev" in run("render", lacking="wheel")
    assert "pip" not in run("render", lacking="wheel")


def test_it_plays_although_rtmidi_will_not_compile_and_does_not_try_each_time(run):
    assert "MIDI ports will not open" in run("play", lacking="compiler")
    assert "pip" not in run("play", lacking="compiler")
