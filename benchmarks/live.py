"""Live playing on JACK's dummy sound card: load, dropouts, MIDI timing and start-up."""

import asyncio
import socket
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterator

import aiohttp
import numpy as np
import soundfile
from scipy.ndimage import maximum_filter1d, median_filter

from benchmarks._stage import sound_card
from tests.jack import Synth, until
from tests.show import Show

RATE = 48_000


def run(options: Namespace) -> Iterator[str]:
    long, short = (10, 10) if options.quick else (600, 60)
    yield from start_up(2 if options.quick else 5)
    for block in 256, 128:
        yield from full_load(block, long)
    yield from midi_to_sound(short)
    for block in 256, 128:
        yield from midi_against_the_grid(block, short)
    yield from between_presets(3 if options.quick else 20)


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
            missed = log.read().count("client = PortAudio was not finished")
        card.wait()
        gaps = np.sort(np.diff(np.flatnonzero(soundfile.read(folder / "card.wav")[0])))[-changes:] / RATE
    yield (
        f"silence between presets, {changes} changes: {np.median(gaps):.2f} s, at most {gaps.max():.2f} s, "
        f"with {missed} blocks missed; compare the first sound, which needs a new process"
    )


def full_load(block: int, seconds: float) -> Iterator[str]:
    """The microphone hears the agents themselves and a tone each second."""
    with (
        sound_card(block) as (jack, folder),
        Show(folder, "--mic", "--block", block, "--seed", 1, preset="swarm", env=jack.env) as show,
    ):
        jack.client("jack_simple_client", "peer")
        jack.client("jack_metro", "-n", "singer", "-b", 60, "-f", 330, "-D", 400, "-A", 0.2)
        for source, target in ("PortAudio:out_0", 0), ("PortAudio:out_1", 1), ("singer:60_bpm", 0):
            jack.connect(source, f"PortAudio:in_{target}")
        show.reaches(sounding=True)
        with (folder / "jack.log").open() as log:
            log.read()
            asyncio.run(watch_page(show.port, seconds))
            status, late = show.status(), log.read()
    assert not status["restarts"], show.output
    ours, peer = (late.count(f"client = {name} was not finished") for name in ("PortAudio", "peer"))
    yield (
        f"swarm, microphone, echo removal and page, {block} frames: the callback takes {status['load']:.0%} of its "
        f"time; 99.9% of blocks take {status['peak_load']:.0%} or less" + (" (target 50%)" if block == 256 else "")
    )
    yield (
        f"  blocks missed in {seconds} s: {ours}, jack_simple_client beside it {peer} (target: within 2 at 256); "
        f"the server itself woke late {late.count('JackTimedDriver::Process XRun')} times"
    )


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
