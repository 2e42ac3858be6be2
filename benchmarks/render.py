"""How fast `swarm` renders, against plain pyo and SuperCollider's scsynth, and how time and memory grow with the job.

Start-up and file writing are included. CPU time is that of every process, and memory that of the largest.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ttaudio
from benchmarks._scsynth import score
from ttaudio.settings.library import load_preset
from ttaudio.settings.venue import Space
from ttaudio.sound.studio import Studio
from ttaudio.sound.synthesizer import Synthesizer
from ttaudio.sound.tone import Tone

RATE = 48_000
COMPILED = tempfile.TemporaryDirectory()
SCSYNTH_BLOCKS = 64, 256, 1024  # it is given whichever is quickest
PLAIN_PYO = """
import sys, pyo
server = pyo.Server(sr=48000, duplex=0, audio="offline").boot()
server.recordOptions(dur=float(sys.argv[1]), filename="pyo.wav", sampletype=1)
pitches = [200 * 1.03**i for i in range(64)]
envelopes = pyo.Osc(pyo.HannTable(), [hz / 200 for hz in pitches], mul=0.01)
modulators = pyo.Sine([2 * hz for hz in pitches], mul=[6 * hz for hz in pitches], add=pitches)
reverb = pyo.Freeverb(pyo.Sine(modulators, mul=envelopes).mix(2)).out()
server.start()
"""
FROM_PYTHON = "import sys, ttaudio; ttaudio.render('swarm', duration=float(sys.argv[1]), seed=1)"
# A child's peak memory is never less than its parent's, so a small one starts the command. It adopts all orphans
# (PR_SET_CHILD_SUBREAPER), so that the time of joblib's helpers is counted.
PARENT = """
import contextlib, ctypes, os, resource, subprocess, sys, time
ctypes.CDLL(None).prctl(36, 1)
began = time.monotonic()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
clock = time.monotonic() - began
with contextlib.suppress(ChildProcessError):
    while True:
        os.wait()
print(clock, *resource.getrusage(resource.RUSAGE_CHILDREN)[:3])
"""


class Cost(NamedTuple):
    clock: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.clock:.2f} s, {self.cpu:.2f} s of CPU, {self.megabytes:.0f} MB"

    def against(self, name: str, other: "Cost") -> str:
        return f"{other.clock / self.clock:.2f}x {name} ({other.cpu / self.cpu:.2f}x in CPU time)"


def cost(folder: Path, *command: object) -> Cost:
    words = [sys.executable, "-c", PARENT, *map(str, command)]
    # Compiled source is kept, as it is in an installed package.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": COMPILED.name}
    clock, user, system, kilobytes = map(float, subprocess.check_output(words, cwd=folder, env=environment).split())
    for path in folder.glob("*.wav"):
        path.unlink()
    return Cost(clock, user + system, kilobytes / 1024)


def command_line(folder: Path, seconds: float, *options: object, output: tuple[str, str] = ("-o", "take.wav")) -> Cost:
    words = "render", "swarm", "--seed", 1, "--duration", seconds, *output, *options
    return cost(folder, sys.executable, "-m", "ttaudio", *words)


def logged_tones(seconds: float) -> list[Tone]:
    choirs, events = load_preset("swarm").choirs, ttaudio.render("swarm", duration=seconds, seed=1, sound=False).events
    return [
        Tone(
            round(call["time"] * RATE),
            call["member"],
            call["number"] - 1,
            choirs[call["choir"]].patch,
            call["pitch"],
            call["duration"],
            call["strength"],
            (call["number"] % 5 / 2 - 1, 0),
            choirs[call["choir"]].level,
        )
        for call in sorted(events, key=lambda event: event["time"])
        if call["type"] == "call"
    ]


def block_times(tones: list[Tone], seconds: float, block: int) -> np.ndarray:
    """The synthesizer alone."""
    preset = load_preset("swarm")
    voices = {choir.patch: choir.agents for choir in preset.choirs.values()}
    synthesizer = Synthesizer(Studio(rate=RATE, block=block, voices=voices, room=preset.room, space=Space()))
    for tone in tones:
        synthesizer.play(tone)
    marks = [time.thread_time()]
    while synthesizer.position < seconds * RATE:
        synthesizer.render()
        marks.append(time.thread_time())
    return np.diff(marks)


def scsynth(folder: Path, tones: list[Tone], seconds: float) -> Cost:
    def played(seconds: float, block: int) -> Cost:
        (folder / "score.osc").write_bytes(score([t for t in tones if t.start < seconds * RATE], RATE, seconds))
        words = "scsynth", "-N", "score.osc", "_", "scsynth.wav", RATE, "WAV", "int24", "-i", 0, "-o", 2, "-D", 0
        return cost(folder, *words, "-m", 65_536, "-z", block)

    return played(seconds, min(SCSYNTH_BLOCKS, key=lambda block: played(min(seconds, 90), block).cpu))


def against_peers(folder: Path, seconds: float) -> Iterator[str]:
    tones = logged_tones(seconds)
    peers = {"plain pyo": cost(folder, sys.executable, "-c", PLAIN_PYO, seconds)} if seconds <= 300 else {}
    if shutil.which("scsynth"):
        peers["scsynth"] = scsynth(folder, tones, seconds)
    else:
        yield "scsynth is not installed (Debian: supercollider-server), so it is left out"
    yield f"{seconds} s, {len(tones) / seconds:.1f} calls a second"
    yield from (f"  {name}: {spent}" for name, spent in peers.items())
    ours = {"ttaudio render": (command := command_line(folder, seconds))}
    if seconds <= 300:
        ours["ttaudio.render()"] = cost(folder, sys.executable, "-c", FROM_PYTHON, seconds)
    else:
        ours["--workers 1"] = command_line(folder, seconds, "--workers", 1)
    for name, spent in ours.items():
        yield "; ".join([f"  {name}: {spent}", *(spent.against(*peer) for peer in peers.items())])
    for output in ("--events", "take.jsonl"), ("--midi-file", "take.mid"):
        spent = command_line(folder, seconds, output=output)
        yield f"  {output[0]} alone: {spent}; {spent.against('the render with sound', command)}"


def growth(what: str, costs: dict[int, Cost]) -> Iterator[str]:
    least, base = next(iter(costs.items()))
    for size, spent in costs.items():
        ratios = f"{spent.cpu / base.cpu:.1f}x the CPU time, {spent.megabytes / base.megabytes:.2f}x the memory"
        yield f"{size} {what}, {size / least:g}x the job: {spent}; {ratios}"


def run(options: Namespace) -> Iterator[str]:
    usual, lengths = (10, (10, 60)) if options.quick else (120, (60, 600, 3600))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command_line(folder, 400, "--agents", 2, "--midi-file", "take.mid")  # to compile all that is used
        cost(folder, sys.executable, "-c", FROM_PYTHON, 1)
        for seconds in (30,) if options.quick else (10, 300, 1800):
            yield from against_peers(folder, seconds)
        shares = np.quantile(block_times(logged_tones(usual), usual, 256), [0.5, 0.999, 1]) * 1000
        yield "the synthesizer, ms for 256 frames (5.33): median {:.2f}, 99.9% {:.2f}, most {:.2f}".format(*shares)
        yield from growth("agents", {n: command_line(folder, usual, "--agents", n) for n in (8, 64, 256)})
        yield from growth("channels", {n: command_line(folder, usual, "--channels", n) for n in (2, 8, 16)})
        yield from growth("seconds", {n: command_line(folder, n) for n in lengths})
