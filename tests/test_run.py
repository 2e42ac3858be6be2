"""`./run`, with stand-ins for a bare Debian and its Python 3.13."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
NOTES = 'echo "${0##*/} $*" >> "$ASKED"'
STAND_INS = {
    "dpkg-query": "exit 1",
    "sudo": 'exec "$@"',
    "python3": '[[ $2 != *">= (3, 13)"* ]]',
    **dict.fromkeys(("apt-get", "pip", "ttaudio"), NOTES),
}


@pytest.mark.parametrize(("command", "live"), [("render", False), ("--help", False), ("play", True)])
def test_only_live_commands_install_compilers_and_portaudio(tmp_path, command, live):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in "run", "pyproject.toml":
        shutil.copy(ROOT / name, tmp_path)
    (programs := tmp_path / ".venv" / "bin").mkdir(parents=True)
    for name, body in STAND_INS.items():
        (programs / name).write_text(f"#!/usr/bin/env bash\n{body}\n")
        (programs / name).chmod(0o755)
    env = {"PATH": f"{programs}:{os.environ['PATH']}", "ASKED": tmp_path / "asked"}
    subprocess.run([tmp_path / "run", command], env=env, check=True)
    asked = (tmp_path / "asked").read_text()
    assert [word in asked for word in ("g++", "libportaudio2", "[midi]")] == [live] * 3
    assert asked.endswith(f"ttaudio {command}\n")
