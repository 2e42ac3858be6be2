"""What each feature of a render costs, on a usual input and on one ten times as large.

Each is timed by the clock in a new process, from the command line and from Python, against the same render without it.
`ONLY=stems,audio` before the command chooses rows by words in them.
"""

import json
import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

import ttaudio
from benchmarks.render import cost
from tests.keys import melody, save
from tests.sounds import RATE, hz, rendered, synthesizer, tone
from ttaudio.files.recording import Conditions, Opening, Played, Recording
from ttaudio.hearing.heard import Message
from ttaudio.settings.library import load_preset

FROM_PYTHON = """
import json, sys, ttaudio
job = json.loads(sys.argv[1])
names = job.pop("save", [])
take = ttaudio.render(**job, seed=1)
for name in ["out.wav", *names]:
    take.save(name)
"""
FLAGS = {".mid": "--midi-file", ".png": "--plot"}
SHORT_SECONDS = 3
PHRASE_SECONDS, LIVE_BLOCK, FILE_RATE = 5, 256, 44_100


def phrases(count: int, first: int = 0, every: int = 1, **where: object) -> list[Message]:
    """Tunes of ten notes, each different and followed by a rest."""
    messages = []
    for number in range(first, count, every):
        chance = Random(number)
        keys = (chance.randrange(58, 70) + np.cumsum(chance.choices((-3, -2, -1, 1, 2, 3), k=10))).tolist()
        messages += melody(keys, number * PHRASE_SECONDS, 0.3, 0.25, **where)
    return messages


def sung(seconds: int) -> np.ndarray:
    notes = [tone("voice", round(time * RATE), data[1]) for time, data, _ in phrases(seconds // PHRASE_SECONDS)[::2]]
    return rendered(synthesizer("voice"), seconds * RATE, notes)


def piece(folder: Path, name: str, **choir: object) -> dict:
    lines = ["version = 1", "[choirs.all]", "agents = 8", "imitation = 0.5"]
    (folder / name).write_text("\n".join(lines + [f"{key} = {json.dumps(value)}" for key, value in choir.items()]))
    return {"preset": name, "duration": 120}


def material(folder: Path, notes: int) -> tuple[dict, dict]:
    return piece(folder, "a.toml", material=[save(folder / "a.mid", phrases(notes // 10)).name]), piece(
        folder, "b.toml"
    )


def memory(folder: Path, tunes: int) -> tuple[dict, dict]:
    ttaudio.render("gallery", inputs=save(folder / "a.mid", phrases(tunes)), sound=False).save(folder / "learned.json")
    return (plain := {"preset": "gallery", "duration": 120}) | {"memory": "memory.json"}, plain


def samples(folder: Path, files: int) -> tuple[dict, dict]:
    (folder / "notes").mkdir()
    for number in range(files):
        saw = 0.3 * (np.arange(4 * FILE_RATE) / FILE_RATE * hz(48 + number % 30) % 1 - 0.5)
        soundfile.write(folder / "notes" / f"take {number}.wav", np.c_[saw, saw], FILE_RATE, "PCM_24")
    return piece(folder, "a.toml", samples="notes"), piece(folder, "b.toml", patch="voice")


def scale(folder: Path, steps: int) -> tuple[dict, dict]:
    plain = {"preset": "procession", "duration": 150}
    return plain | {"settings": {"harmony.scale": [1200 * step / steps for step in range(steps)]}}, plain


def people(folder: Path, count: int) -> tuple[dict, dict]:
    """They take turns at the phrases that one person plays in the baseline."""
    each = [save(folder / f"{person}.mid", phrases(60, person, count)).name for person in range(count)]
    return {"preset": "duet", "inputs": each}, {"preset": "duet", "inputs": [save(folder / "a.mid", phrases(60)).name]}


def midi_input(folder: Path, seconds: int) -> tuple[dict, dict]:
    plain = {"preset": "consort", "duration": seconds}
    return plain | {"inputs": [save(folder / "a.mid", phrases(seconds // PHRASE_SECONDS)).name]}, plain


def audio_input(folder: Path, seconds: int) -> tuple[dict, dict]:
    soundfile.write(folder / "a.flac", sung(seconds), RATE)
    keys = save(folder / "a.mid", phrases(seconds // PHRASE_SECONDS))
    return {"preset": "duet", "inputs": ["a.flac"]}, {"preset": "duet", "inputs": [keys.name]}


def replay(folder: Path, seconds: int) -> tuple[dict, dict]:
    """Of a take with a microphone and echo removal."""
    soundfile.write(folder / "a.flac", voice := sung(seconds), RATE)
    mix = ttaudio.render("duet", inputs=voice, duration=seconds).audio
    conditions = Conditions(seed=1, rate=RATE, block=LIVE_BLOCK, inputs=1, echo=2)
    (folder / "kept").mkdir()  # out of the way of each run's own WAV files, which are deleted
    recording = Recording(folder / "kept" / "take.wav", Opening("duet", load_preset("duet"), conditions), inputs=True)
    recording.append([Played(mix, voice + mix[:, :1] / 4, [])], [])
    return {"inputs": ["kept/take.wav"]}, {"preset": "duet", "inputs": ["a.flac"]}


def output(**more: object):
    return lambda _, seconds: ((plain := {"preset": "swarm", "duration": seconds}) | more, plain)


# What it is, the usual size, how to make the render and its baseline, and what that baseline is.
FEATURES = [
    ("`material` of {} notes", 1000, material, "none"),
    ("a memory that has heard {} tunes", 24, memory, "none"),
    ("{} recordings of 4 s", 30, samples, "the patch `voice`"),
    ("a scale of {} steps", 24, scale, "the piece's own"),
    ("{} people by MIDI", 3, people, "one"),
    ("{} s of MIDI input", 60, midi_input, "none"),
    ("{} s of audio input", 60, audio_input, "its notes as MIDI"),
    ("replaying a take of {} s", 60, replay, "its voice as input"),
    ("stems of {} s", 60, output(stems=True), "the mix alone"),
    ("a plot of {} s", 60, output(save=["out.png"]), "the mix alone"),
    ("a MIDI file of {} s", 60, output(save=["out.mid"]), "the mix alone"),
]


def command(job: dict) -> list:
    words = ["-m", "ttaudio", "render", *filter(None, [job.get("preset")]), "--seed", 1, "-o", "out.wav"]
    words += [f"--{name}={job[name]}" for name in ("duration", "memory") if name in job]
    words += [f"--input={name}" for name in job.get("inputs", [])]
    words += [f"--set={key}={value}" for key, value in job.get("settings", {}).items()]
    words += [f"{FLAGS[Path(name).suffix]}={name}" for name in job.get("save", [])]
    return words + ["--stems"] * job.get("stems", False)


def python(job: dict) -> list:
    return ["-c", FROM_PYTHON, json.dumps(job)]


def quickest(folder: Path, words: list) -> float:
    """A short run is made twice, since the first may have to compile what it imports."""
    times: list[float] = []
    while len(times) < 2 and sum(times) < SHORT_SECONDS:
        if (folder / "learned.json").exists():
            shutil.copy(folder / "learned.json", folder / "memory.json")
        times.append(cost(folder, sys.executable, *words).clock)
    return min(times)


def compared(folder: Path, *runs: list) -> str:
    spent, baseline = (quickest(folder, words) for words in runs)
    return f"{spent:.2f} s, {spent / baseline:.2f}x"


def run(options: Namespace) -> Iterator[str]:
    yield "| feature | baseline | command | Python |\n|---|---|---|---|"
    with TemporaryDirectory() as place:  # to compile most of what is used
        quickest(Path(place), command({"duration": 1, "save": ["out.png", "out.mid"]}))
    only = os.environ.get("ONLY", "").split(",")
    for name, usual, make, baseline in (row for row in FEATURES if any(word in row[0] for word in only)):
        for times in (1,) if options.quick else (1, 10):
            with TemporaryDirectory() as place:
                jobs = make(folder := Path(place), usual * times)
                costs = [compared(folder, *map(way, jobs)) for way in (command, python)]
                yield f"| {name.format(usual * times)} | {baseline} | {' | '.join(costs)} |"
                if make is audio_input:
                    heard = compared(folder, ["-m", "ttaudio", "listen", "a.flac"], command(jobs[0]))
                    yield f"| `listen` to {usual * times} s | rendering with it | {heard} | |"
