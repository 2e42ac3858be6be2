"""Live playing on JACK's dummy sound card: load, dropouts, MIDI timing, start-up and round trips."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import aiohttp
import numpy as np
import soundfile
from scipy.ndimage import maximum_filter1d, median_filter

from benchmarks._stage import sound_card
from tests.desktop import PipeWire, PulseAudio
from tests.jack import Jack, Synth, until
from tests.show import Show
from ttaudio.live.player import MEMORY_INTERVAL
from ttaudio.settings.venue import load_venue

RATE = 48_000
SINGERS = ("singer", 60, 330), ("bass", 120, 110)  # name, notes a minute, Hz


def run(options: Namespace) -> Iterator[str]:
    """`ONLY=swarm-128,saves` in the environment chooses among its parts."""
    long, short = (30, 10) if options.quick else (600, 60)
    parts = {
        "start": start_up(2 if options.quick else 5),
        "swarm-256": full_load("swarm", 256, long),
        "swarm-128": full_load("swarm", 128, long),
        "consort": full_load("consort", 256, 2 * short),
        "saves": across_saves(max(2 * short, 30)),
        "midi-in": midi_to_sound(short),
        "midi-out": chain(*(midi_against_the_grid(block, short) for block in (256, 128))),
        "presets": between_presets(3 if options.quick else 20),
        "round-trip": round_trips(),
    }
    for name in os.environ.get("ONLY", ",".join(parts)).split(","):
        yield from parts.get(name, [f"There is no part called {name}. Choose from: {', '.join(parts)}"])


def start_up(repeats: int) -> Iterator[str]:
    def seconds(*words: str) -> float:
        began = time.monotonic()
        subprocess.run([sys.executable, *words], check=True, capture_output=True)
        return time.monotonic() - began

    pairs = [(seconds("-m", "ttaudio", "--help"), seconds("-c", "import numpy")) for _ in range(repeats)]
    ours, numpy = np.median(pairs, axis=0)
    yield f"--help: {ours:.2f} s, {ours / numpy:.1f}x importing numpy (target 3x or less)"
    for preset, words in ("forest", []), ("duet", ["--mic", "--midi"]):
        first = np.median([first_sound(preset, words) for _ in range(repeats)])
        command = " ".join([preset, *words])
        yield f"first sound, {command}: {first:.2f} s (target 2), {first / numpy:.0f}x importing numpy"


def first_sound(preset: str, words: list[str]) -> float:
    """From the command to its first call, which OSC announces at the moment it is heard."""
    with sound_card(256) as (jack, folder), socket.socket(type=socket.SOCK_DGRAM) as lights:
        lights.bind(("127.0.0.1", 0))
        lights.settimeout(60)
        began = time.monotonic()
        with Show(folder, "--osc-out", lights.getsockname()[1], "--seed", 1, *words, preset=preset, env=jack.env):
            while not lights.recv(999).startswith(b"/ttaudio/call"):
                pass
            return time.monotonic() - began


def between_presets(changes: int) -> Iterator[str]:
    """From `forest` to `swarm`, the largest, and back."""
    with sound_card(256) as (jack, folder), Show(folder, "--next", "swarm", preset="forest", env=jack.env) as show:
        show.sees("call")
        card = jack.client(
            "jack_rec", "-f", folder / "card.wav", "-d", 2 * changes + 1, "-B", 1 << 20, "-b", 32, "PortAudio:out_0"
        )
        with (folder / "jack.log").open() as log:
            time.sleep(0.5)
            log.read()
            for _ in range(changes):
                show.send("next")
                time.sleep(2)
            late = log.read()
        card.wait()
        gaps = np.sort(np.diff(np.flatnonzero(soundfile.read(folder / "card.wav")[0])))[-changes:] / RATE
    yield (
        f"silence between presets, {changes} changes: {np.median(gaps):.2f} s, at most {gaps.max():.2f} s, "
        f"against the first sound of a new process. Blocks missed: {late.count('client = PortAudio was not finished')}"
    )


def missed(log: str, counted: int) -> str:
    """`counted` is the status's own count, which has the blocks that were not ready for the callback too."""
    ours, peer = (log.count(f"client = {name} was not finished") for name in ("PortAudio", "peer"))
    late = log.count("JackTimedDriver::Process XRun")
    return f"{ours} by JACK, {counted} by ttaudio, jack_simple_client {peer}; the server itself woke late {late} times"


def load(status: dict) -> str:
    return f"the engine takes {status['load']:.0%} of its time; 99.9% of blocks take {status['peak_load']:.0%} or less"


def full_load(preset: str, block: int, seconds: float) -> Iterator[str]:
    """The microphone hears the agents themselves, and a steady beat of tones."""
    with (
        sound_card(block) as (jack, folder),
        Show(folder, "--mic", "--block", block, "--seed", 1, preset=preset, env=jack.env) as show,
    ):
        jack.client("jack_simple_client", "peer")
        sources = [("PortAudio:out_0", 0), ("PortAudio:out_1", 1)]
        for name, tempo, hertz in SINGERS[: 2 if preset == "consort" else 1]:
            jack.client("jack_metro", "-n", name, "-b", tempo, "-f", hertz, "-D", 400, "-A", 0.2)
            sources.append((f"{name}:{tempo}_bpm", 0))
        for source, target in sources:
            jack.connect(source, f"PortAudio:in_{target}")
        show.reaches(sounding=True)
        with (folder / "jack.log").open() as log:
            before, _ = show.status(), log.read()
            asyncio.run(watch_page(show.port, seconds))
            status, late = show.status(), log.read()
    assert not status["restarts"], show.output
    yield f"{preset}, microphone, echo removal and page, {block} frames: {load(status)}"
    yield f"  blocks missed in {seconds} s: {missed(late, status['dropouts'] - before['dropouts'])}"
    yield f"  latency out: {1000 * status['latency']:.1f} ms"


def across_saves(seconds: float) -> Iterator[str]:
    """The engine's memory is gathered every 10 s. The same time before the first is the control."""
    words = "--agents", 256, "--seed", 1, "--memory", "memory.json"
    with sound_card(256) as (jack, folder), Show(folder, *words, preset="swarm", env=jack.env) as show:
        jack.client("jack_simple_client", "peer")
        show.reaches(sounding=True)
        with (folder / "jack.log").open() as log:
            time.sleep(1)
            first, _ = show.status()["dropouts"], log.read()
            time.sleep(MEMORY_INTERVAL - 2)
            second, before = show.status()["dropouts"], log.read()
            time.sleep(seconds)
            status, late, saved = show.status(), log.read(), (folder / "memory.json").exists()
    assert saved and not status["restarts"], show.output
    yield f"256 agents, 256 frames: {load(status)}"
    yield f"  blocks missed in {MEMORY_INTERVAL - 2} s before the first save: {missed(before, second - first)}"
    yield f"  blocks missed in {seconds} s of saves: {missed(late, status['dropouts'] - second)}"


def round_trips() -> Iterator[str]:
    """With a microphone that is not in the card's stream, wired to the card's first output."""
    for period in 256, 1024:
        with sound_card(period) as (jack, folder):
            jack.client("jack_thru", "far")
            until(lambda: "far:input_1" in jack.ports())
            wire = partial(wire_to_far, jack)
            yield f"JACK, period {period}: {round_trip(folder, jack.env, 'far', wire)}"
    for name, server in (
        ("PipeWire, 256", partial(PipeWire, 256)),
        ("PipeWire, 1024", PipeWire),
        ("PulseAudio", PulseAudio),
    ):
        with server() as desktop:
            desktop.plug("card", "Card")
            env = desktop.env | {f"XDG_{kind}_HOME": str(desktop.folder / kind) for kind in ("CONFIG", "STATE")}
            yield f"{name}: {round_trip(desktop.folder, env, 'Monitor', lambda: None)}"


def wire_to_far(jack: Jack) -> None:
    """The output's client is numbered if the microphone's came first."""
    (port,) = until(lambda: [port for port in jack.ports() if re.fullmatch("PortAudio.*:out_0", port)])
    jack.connect(port, "far:input_1")


def lag(sent: np.ndarray, heard: np.ndarray) -> float:
    """Whitened, because held tones resemble themselves at many lags."""
    both = np.fft.rfft(heard, 2 * len(sent)) * np.fft.rfft(sent, 2 * len(sent)).conj()
    return np.argmax(np.fft.irfft(both / (abs(both) + 1e-3 * abs(both).max()))[: len(sent)]) / RATE


def round_trip(folder: Path, env: dict[str, str], microphone: str, wire: Callable[[], None]) -> str:
    words = "--mic", microphone, "--inputs", "1", "--outputs", "1"
    with Show(folder, *words, "--record", "take.wav", "--record-inputs", "--duration", 9, env=env) as show:
        wire()
        show.process.wait(60)
    mix, heard = (soundfile.read(folder / name)[0] for name in ("take.wav", "take.input.wav"))
    true = np.median([lag(mix[at : at + RATE], heard[at : at + RATE]) for at in range(3 * RATE, 8 * RATE, RATE)])
    conditions = json.loads((folder / "take.cues.jsonl").read_text().partition("\n")[0])
    assumed, cushion = conditions["round_trip"], (conditions["delay"] - conditions["block"]) / RATE
    command = [sys.executable, "-m", "ttaudio", "soundcheck", *words, "--seconds", "2", "--venue", "room.toml"]
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wire()
    measured = load_venue(folder / "room.toml").round_trip + cushion
    return f"round trip in play {1000 * true:.1f} ms; soundcheck {1000 * measured:.1f}; estimate {1000 * assumed:.1f}"


async def watch_page(port: int, seconds: float) -> None:
    async with aiohttp.ClientSession() as session, session.ws_connect(f"http://127.0.0.1:{port}/live") as page:
        await page.send_json({"type": "listen", "on": True})
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if (await page.receive(timeout=30)).type not in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
                raise RuntimeError("the page's connection closed")


def midi_to_sound(seconds: float) -> Iterator[str]:
    """One sequencer plays us and `jack_midisine`, which sounds on the very frame of each note."""
    words = "--midi", "keys", "--wait", "--block", 128, "--set", "people.voice=marimba", "--set", "room.reverb=0"
    with sound_card(128) as (jack, folder):
        jack.client("jack_midiseq", "keys", 48_037, 0, 84, 2400)
        jack.client("jack_midisine")
        jack.connect("keys:out", "midisine:midi_in")
        with Show(folder, *words, env=jack.env) as show:
            show.sees("call", human=True)
            card = show.status()["latency"] * 1000
            sound = jack.record(folder / "both.wav", seconds, "midisine:audio_out", "PortAudio:out_0")
    notes = np.flatnonzero(np.diff((maximum_filter1d(abs(sound[:, 0]), 201, origin=100) > 0).astype(int)) > 0) + 1
    windows = [abs(sound[note : note + RATE // 10, 1]) for note in notes[notes < len(sound) - RATE // 10]]
    delays = np.array([np.argmax(window > window.max() / 10) for window in windows]) / RATE * 1000
    yield (
        f"MIDI in to its own sound, 128 frames, {len(delays)} notes: {np.median(delays):.1f} ms behind jack_midisine, "
        f"{np.median(delays) + card:.1f} ms with the card's latency (target 10); "
        f"jitter {delays.std():.2f} ms (target 1)"
    )


def midi_against_the_grid(period: int, seconds: float) -> Iterator[str]:
    """With MIDI clock too, as the most that is likely to be sent."""
    with sound_card(period) as (jack, folder):
        synth = Synth(jack, folder / "dump.txt")
        jack.client("jack_simple_client", "peer")
        words = "--midi-out", "synth", "--set", "clock.tempo=233", "--agents", 1, "--block", period
        with Show(folder, *words, "--clock-out", env=jack.env) as show, (folder / "jack.log").open() as log:
            until(synth.sounding)
            log.read()
            time.sleep(seconds)
            late = log.read()
        frames = np.array([frame for frame, data in synth.messages() if data[0] >> 4 == 9])
        unended = synth.sounding()
        grid = np.array([call["time"] for call in show.events("call")])[-len(frames) :]
    errors = (frames / RATE - grid) * 1000
    errors -= median_filter(errors, 15, mode="nearest")  # a missed block moves the sound and the notes alike
    yield (
        f"MIDI out against the grid, JACK period {period}, {len(errors)} notes: {errors.std():.2f} ms rms, "
        f"{np.mean(abs(errors) <= 1):.0%} within 1 ms (target); one period is {period / RATE * 1000:.2f} ms"
    )
    ours, peer = (late.count(f"client = {name} was not finished") for name in ("ttaudio-out", "peer"))
    yield f"  periods missed by the MIDI output: {ours}, jack_simple_client {peer}; notes left on: {unended}"
