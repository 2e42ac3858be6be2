"""A real JACK server with a dummy sound card. Import the `jack` fixture to use it in a test."""

import fcntl
import os
import subprocess
import tempfile
import time
from itertools import count
from pathlib import Path

import pytest
import soundfile


def until(condition, timeout=40, what=None):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what() if what else condition}"
        time.sleep(0.05)
    return value


class Jack:
    """The card is called `system`. Programs reach it through `env`. Leaving the `with` block ends all it started."""

    def __init__(self, rate=48_000, period=256, channels=2):
        self.rate, self.period, self.channels = rate, period, channels
        self._server, self._clients = None, []
        # JACK has eight slots for server names and loses one to each that is killed, so names are reused, under a lock.
        for number in count():
            self._lock = (Path(tempfile.gettempdir()) / f"ttaudio-jack-{os.getuid()}-{number}.lock").open("w")
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                self._lock.close()
        self.name = f"ttaudio-{number}"
        self.variables = {
            "JACK_DEFAULT_SERVER": self.name,
            "JACK_NO_START_SERVER": "1",
            "JACK_NO_AUDIO_RESERVATION": "1",
            "PULSE_SERVER": "unix:/nonexistent",
            "ALSA_CONFIG_PATH": str(Path(__file__).with_name("no-alsa.conf")),
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for client in self._clients:
            client.kill()
            client.wait()
        self.stop()
        self._lock.close()

    @property
    def env(self):
        return os.environ | self.variables

    def start(self, log=subprocess.DEVNULL):
        card = ["-r", self.rate, "-p", self.period, "-C", self.channels, "-P", self.channels]
        self._server = self.client("jackd", "-n", self.name, "-d", "dummy", *card, stderr=log)
        self._clients.remove(self._server)
        until(lambda: "system:playback_1" in self.ports())

    def stop(self, kill=False):
        if server := self._server:
            server.kill() if kill else server.terminate()
            try:
                server.wait(10)
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()
        self._server = None

    def client(self, *words, **options):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        self._clients.append(subprocess.Popen(list(map(str, words)), env=self.env, **quiet | options))
        return self._clients[-1]

    def run(self, *words):
        return subprocess.run(list(map(str, words)), env=self.env, capture_output=True, text=True, timeout=700).stdout

    def ports(self):
        return self.run("jack_lsp").splitlines()

    def connections(self, port):
        return [line.strip() for line in self.run("jack_lsp", "-c", port).splitlines() if line.startswith(" ")]

    def connect(self, source, target):
        def connected():
            self.run("jack_connect", source, target)
            return target in self.connections(source)

        until(connected, what=lambda: (source, target, self.ports()))

    def record(self, path, seconds, *ports):
        self.run("jack_rec", "-f", path, "-d", seconds, "-B", 1 << 20, "-b", 32, *ports)
        return soundfile.read(path, always_2d=True)[0]


class Synth:
    """JACK's own MIDI monitor."""

    def __init__(self, server, path):
        self._path = path
        with path.open("w") as dump:
            self.process = server.client("stdbuf", "-oL", "jack_midi_dump", "-a", "synth", stdout=dump)
        until(lambda: "synth:input" in server.ports())

    def messages(self):
        """Each as its frame and its bytes."""
        lines = [line.split() for line in self._path.read_text().split("\n")[:-1]]
        return [(int(w[0][:-1]), bytes.fromhex("".join(w[1 : 2 if w[1] >= "f8" else 4]))) for w in lines]

    def sounding(self, first=None):
        """How many notes are on, after the `first` so many messages."""
        keys = {(data[0] & 15, data[1]): data[0] >> 4 == 9 for _, data in self.messages()[:first] if data[0] < 0xA0}
        return sum(keys.values())


@pytest.fixture
def jack(monkeypatch):
    """A running server, which every program that the test starts will use."""
    with Jack() as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        server.start()
        yield server
