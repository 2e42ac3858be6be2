"""A running `play` or `gallery`, seen from outside."""

import json
import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

from tests.jack import until

PIECE = """
version = 1
clock.tempo = 120
learning.rehearsed = true
choirs.bells = { agents = 3, steps = 2, reflex = 1 }
"""


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def alive(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def read_events(path, kind=None, **fields):
    """Those of a log that may be growing."""
    events = map(json.loads, path.read_text().split("\n")[:-1] if path.exists() else [])
    return [event for event in events if kind in (None, event["type"]) and fields.items() <= event.items()]


class Show:
    """Plays a small piece in `folder` unless given another. Leaving the `with` block stops it."""

    def __init__(self, folder, *words, command="play", preset="piece.toml", env=None):
        self.folder, self.port, self.osc_port = folder, free_port(), free_port(socket.SOCK_DGRAM)
        self._log = Path((env or os.environ)["XDG_STATE_HOME"]) / "ttaudio" / "ttaudio.log"
        (folder / "piece.toml").write_text(PIECE)
        (folder / "events.jsonl").unlink(missing_ok=True)
        words = command, preset, "--events", "events.jsonl", "--port", self.port, "--osc-in", self.osc_port, *words
        with (folder / "output.txt").open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "ttaudio", *map(str, words)],
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
        assert "Traceback" not in self.output, self.output
        assert not self._log.exists() or "Traceback" not in self._log.read_text(), self._log.read_text()

    @property
    def output(self):
        return (self.folder / "output.txt").read_text()

    def status(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"http://127.0.0.1:{self.port}/status", timeout=5) as reply:
            return json.load(reply)
        return {}

    def until(self, condition):
        def check():
            assert self.process.poll() is None, self.output
            return condition()

        return until(check, what=lambda: (self.output, self.status()))

    def reaches(self, **wanted):
        return self.until(lambda: wanted.items() <= (status := self.status()).items() and status)

    def events(self, kind=None, **fields):
        return read_events(self.folder / "events.jsonl", kind, **fields)

    def sees(self, kind, **fields):
        return self.until(lambda: self.events(kind, **fields))

    def send(self, name, *arguments):
        """Through liblo's own sender."""
        types = ["f" * len(arguments)] if arguments else []
        command = ["oscsend", "127.0.0.1", self.osc_port, f"/ttaudio/{name}", *types, *arguments]
        subprocess.run(list(map(str, command)), check=True)

    def children(self):
        """Process ids by name: engine, midi, microphone."""
        found = {}
        for pid in filter(str.isdecimal, (entry.name for entry in os.scandir("/proc"))):
            with suppress(OSError, IndexError):
                if int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1]) == self.process.pid:
                    module = Path(f"/proc/{pid}/cmdline").read_text().split("ttaudio.live.")[1]
                    found[module.partition("_process")[0]] = int(pid)
        return found
