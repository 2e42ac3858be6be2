"""How fast `swarm` renders, against plain pyo and SuperCollider's scsynth, and how time and memory grow with the job.

Times are CPU seconds on one core, start-up and file writing included unless a line says otherwise.
"""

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
from ttaudio.sound.agenda import FAST_BLOCK
from ttaudio.sound.studio import Studio
from ttaudio.sound.synthesizer import Synthesizer
from ttaudio.sound.tone import Tone

RATE = 48_000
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


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(folder: Path, *command: object) -> Cost:
    """A small parent starts the command, since a child's peak memory is never less than its parent's."""
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3])"
    )
    words = [sys.executable, "-c", parent, *map(str, command)]
    user, system, kilobytes = map(float, subprocess.check_output(words, cwd=folder).split())
    return Cost(user + system, kilobytes / 1024)


def command_line(folder: Path, seconds: float, *options: object) -> Cost:
    words = "render", "swarm", "--seed", 1, "--duration", seconds, "-o", "take.wav", *options
    spent = cost(folder, sys.executable, "-m", "ttaudio", *words)
    (folder / "take.wav").unlink()
    return spent


def logged_tones(seconds: float) -> list[Tone]:
    choirs, events = load_preset("swarm").choirs, ttaudio.render("swarm", duration=seconds, seed=1).events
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


def scsynth(folder: Path, tones: list[Tone], seconds: float) -> float:
    (folder / "score.osc").write_bytes(score(tones, RATE, seconds))
    words = "scsynth", "-N", "score.osc", "_", "scsynth.wav", RATE, "WAV", "int24", "-i", 0, "-o", 2, "-D", 0
    return min(cost(folder, *words, "-m", 65_536, "-z", block).seconds for block in SCSYNTH_BLOCKS)


def against_peers(folder: Path, seconds: float) -> Iterator[str]:
    tones = logged_tones(seconds)
    peers = {"plain pyo": cost(folder, sys.executable, "-c", PLAIN_PYO, seconds).seconds}
    if shutil.which("scsynth"):
        peers["scsynth"] = scsynth(folder, tones, seconds)
    else:
        yield "scsynth is not installed (Debian: supercollider-server), so it is left out"
    ours = {
        "ttaudio render": command_line(folder, seconds).seconds,
        "ttaudio.render()": cost(folder, sys.executable, "-c", FROM_PYTHON, seconds).seconds,
        "the synthesizer alone": block_times(tones, seconds, FAST_BLOCK).sum(),
    }
    yield f"{seconds} s, {len(tones) / seconds:.1f} calls a second: " + _listed(peers, "{name} {value:.2f} s")
    for name, spent in ours.items():
        ratios = _listed({peer: taken / spent for peer, taken in peers.items()}, "{value:.2f}x {name}")
        yield f"  {name}: {spent:.2f} s, {seconds / spent:.0f}x real time, {ratios}"
    shares = np.quantile(block_times(tones, seconds, 256), [0.5, 0.999, 1]) * 1000
    yield "  the synthesizer, ms for 256 frames (5.33): median {:.2f}, 99.9% {:.2f}, most {:.2f}".format(*shares)


def _listed(figures: dict[str, float], form: str) -> str:
    return ", ".join(form.format(name=name, value=value) for name, value in figures.items())


def growth(what: str, costs: dict[int, Cost]) -> Iterator[str]:
    least, base = next(iter(costs.items()))
    for size, spent in costs.items():
        yield (
            f"{size} {what}, {size / least:g}x the job: {spent.seconds:.2f} s ({spent.seconds / base.seconds:.1f}x), "
            f"{spent.megabytes:.0f} MB ({spent.megabytes / base.megabytes:.2f}x)"
        )


def run(options: Namespace) -> Iterator[str]:
    usual, lengths = (10, (10, 60)) if options.quick else (120, (10, 60, 600, 3600))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seconds in (30,) if options.quick else (10, 300):
            yield from against_peers(folder, seconds)
        yield from growth("agents", {n: command_line(folder, usual, "--agents", n) for n in (2, 8, 64)})
        yield from growth("channels", {n: command_line(folder, usual, "--channels", n) for n in (2, 8, 16)})
        yield from growth("seconds", {n: command_line(folder, n) for n in lengths})
