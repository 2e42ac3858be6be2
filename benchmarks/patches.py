"""Each patch's tuning and loudness over its range, against the pitch asked for and -20 LUFS, and their spectrograms."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from tests.sounds import BANDS, BELOW, RATE, cents_off, hz, one_call, rendered, synthesizer, tone, usual_loudness

PICTURED_PITCHES = {
    "marmoset": 88,
    "bird": 91,
    "voice": 60,
    "marimba": 60,
    "bell": 69,
    "gong": 43,
    "string": 55,
    "drum": 50,
    "glass": 67,
    "piano": 57,
    "bass": 40,
    "bowed": 57,
    "flute": 74,
    "grove": 79,
}
PICTURED_CALLS = (0.1, 0, 0.15, 0.3), (0.7, 2, 0.4, 0.6), (1.5, -3, 1.1, 0.9)  # start, interval, duration, strength


def draw(path: Path) -> None:
    figure = Figure(figsize=(12, 5.4), layout="constrained")
    for place, (patch, pitch) in enumerate(PICTURED_PITCHES.items(), 1):
        axes = figure.add_subplot(3, 5, place)
        tones = [
            tone(patch, round(start * RATE), pitch + interval, duration=duration, strength=strength, number=number)
            for number, (start, interval, duration, strength) in enumerate(PICTURED_CALLS)
        ]
        samples = rendered(synthesizer(patch), 3 * RATE, tones)[:, 0] + np.random.default_rng(0).normal(
            0, 1e-9, 3 * RATE
        )
        window = np.blackman(max(768, round(8 * RATE / hz(pitch - BELOW.get(patch, 0)))))
        frames = {"NFFT": len(window), "window": window, "noverlap": len(window) - 200, "pad_to": 2 * len(window)}
        axes.specgram(samples, Fs=RATE, cmap="magma", vmin=-105, vmax=-35, **frames)
        axes.set(xlim=(0, 3), ylim=(0, min(14 * hz(pitch), 7000)), facecolor="black")
        axes.set_title(patch, fontsize=10)
        axes.tick_params(labelsize=7)
    figure.supxlabel("seconds", fontsize=8)
    figure.supylabel("Hz", fontsize=8)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)
    Image.open(path).convert("RGB").quantize(96).save(path, optimize=True)


def run(options: Namespace) -> Iterator[str]:
    pitches = range(40, 111, 35 if options.quick else 7)
    for patch in PICTURED_PITCHES:
        calls = {pitch: one_call(patch, pitch, duration=0.6, number=pitch) for pitch in pitches}
        cents = [cents_off(call, pitch, RATE, BANDS.get(patch, 0.35)) for pitch, call in calls.items()]
        loudness = [usual_loudness(patch, pitch) for pitch in pitches]
        yield f"{patch}: at most {max(map(abs, cents)):.1f} cents off, {min(loudness):.1f} to {max(loudness):.1f} LUFS"
    draw(options.pictures / "patches.png")
    yield f"spectrograms: {options.pictures / 'patches.png'}"
