import json
import os
import pty
import subprocess
import sys
import termios
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest

from tests.jack import jack, until  # noqa: F401
from ttaudio.cli.view import View
from ttaudio.controls import CONTROLS
from ttaudio.engine import Engine, Setup
from ttaudio.live.health import Health
from ttaudio.settings.library import load_preset


def test_keys_work_the_controls_and_the_terminal_is_given_back(tmp_path, jack):  # noqa: F811
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (30, 100))
    before, screen = termios.tcgetattr(theirs), bytearray()

    def watch():
        with suppress(OSError):
            while shown := os.read(ours, 65_536):
                screen.extend(shown)

    threading.Thread(target=watch, daemon=True).start()
    command = [sys.executable, "-m", "ttaudio", "play", "--port", "0", "--events", "events.jsonl"]
    terminal = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    play = subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TERM": "xterm"}, **terminal)
    try:
        until(lambda: b"BPM" in screen, what=screen.decode)
        os.write(ours, b"--\x1b[D2 ")  # with an arrow key among them
        until(lambda: b"paused" in screen and b"s count in" in screen)
        os.write(ours, b"\x03")  # Ctrl-C
        assert play.wait(30) == 0
    finally:
        play.kill()
    assert termios.tcgetattr(theirs) == before
    os.close(theirs)
    events = map(json.loads, (tmp_path / "events.jsonl").read_text().splitlines())
    controls = [(event["name"], event["value"]) for event in events if event["type"] == "control"]
    assert controls == [("volume", -1), ("volume", -2), ("mute", 2), ("pause", 1)]


def test_no_key_does_two_things():
    keys = "".join(control.keys for control in CONTROLS.values()) + "123456789L?q"
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize("size", [(80, 24), (200, 90), (5, 3)])
def test_sixty_four_agents_fit_any_window(size):
    engine = Engine(load_preset("swarm"), Setup(block=4096))
    events = [event for _ in range(30) for event in engine.process()[1]]
    state = engine.state()
    engine.close()
    state["controls"]["record"] = 0
    status = Health().status() | {"sounding": True, "open": True}
    performance = SimpleNamespace(
        state=state, status=lambda: status, preset_name="[bold]swarm", rig=SimpleNamespace(lessons=[])
    )
    view = View(performance, "http://127.0.0.1/")
    for event in events:
        view.hear(event)
    lines = view.draw(*size).plain.split("\n")
    assert len(lines) == max(size[1], 9)
    assert lines[0].startswith(" [bold]swarm")
    first = state["members"][0]
    assert lines[2][2:].split()[:2] == [str(first["number"]), first["name"]]
    view.helping = True
    assert ("…" in view.draw(*size).plain) == (size < (80, 24))
