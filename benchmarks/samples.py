"""Recordings as voices: loading a folder against only decoding it, playing it against a patch, and finding pitches."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import soxr

from tests.sounds import RATE, hz, rendered, synthesizer, tone
from ttaudio.files.samples import load_samples
from ttaudio.settings.library import load_preset
from ttaudio.sound.sample_editing import trimmed
from ttaudio.sound.sample_pitch import pitches

FILE_RATE, SECONDS = 44_100, 4


def cpu_seconds(job: Callable[..., object], *details: object) -> float:
    start = time.process_time()
    job(*details)
    return time.process_time() - start


def record(folder: Path, count: int) -> Path:
    """Held notes in 24-bit stereo, and a preset that plays them."""
    (folder / "notes").mkdir()
    times = np.arange(SECONDS * FILE_RATE) / FILE_RATE
    for number in range(count):
        saw = 0.3 * (times * hz(48 + number % 30) % 1 - 0.5)
        soundfile.write(folder / "notes" / f"take {number}.wav", np.c_[saw, saw], FILE_RATE, "PCM_24")
    (folder / "piece.toml").write_text('version = 1\nchoirs.mine.samples = "notes"\n')
    return folder / "piece.toml"


def decode(folder: Path) -> None:
    for path in folder.iterdir():
        soxr.resample(soundfile.read(path, dtype="float32")[0], FILE_RATE, RATE)


def play(patch: str, samples: dict) -> None:
    tones = [tone(patch, i * RATE // 10, 48 + i * 7.3 % 30, duration=0.8) for i in range(600)]
    rendered(synthesizer(patch, block=RATE // 4, samples=samples), 60 * RATE, tones)


def hear(folder: Path) -> str:
    paths = sorted(folder.glob("notes/*/*.flac"))[1::2]  # the others were used in its design
    files = (soundfile.read(path, dtype="float32", always_2d=True) for path in paths)
    found = pitches([""] * len(paths), [trimmed(soxr.resample(sound, rate, RATE)) for sound, rate in files])
    right = sum(
        pitch is not None and abs(pitch - int(path.stem)) < 0.5 for pitch, path in zip(found, paths, strict=True)
    )
    return f"{len(paths)} real notes, without their names: {right} heard as the right note"


def run(options: Namespace) -> Iterator[str]:
    for count in (3, 30) if options.quick else (30, 300):
        with TemporaryDirectory() as folder:
            preset = load_preset(record(Path(folder), count))
            samples = load_samples(preset)
            loading, decoding = cpu_seconds(load_samples, preset), cpu_seconds(decode, Path(folder, "notes"))
        sampled, patched = cpu_seconds(play, "samples:mine", samples), cpu_seconds(play, "voice", {})
        yield f"{count} files: loaded in {loading:.2f} s, {loading / decoding:.1f} times decoding and resampling alone"
        yield f"  600 calls played in {sampled:.2f} s, {sampled / patched:.1f} times the patch `voice`"
    if options.recordings:
        yield hear(options.recordings)
