"""Beat following against aubio's tracker, which hears MIDI takes played on a simple synthesizer."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import aubio
import mir_eval
import numpy as np
import soundfile

from benchmarks._grooves import STYLES, drummer
from benchmarks._players import players
from ttaudio.files.midi_writing import NoteFile
from ttaudio.files.takes import open_take
from ttaudio.hearing.heard import Message
from ttaudio.hearing.keys import DRUM_CHANNEL, note_on
from ttaudio.hearing.midi import MidiListener
from ttaudio.offline.listening import RATE, hear_take
from ttaudio.percepts.accents import DRUMS
from ttaudio.percepts.beat import BeatFollower
from ttaudio.settings.preset import People
from ttaudio.settings.tuning import hertz

SETTLING, LONGEST = 5, 60  # the seconds between which beats are scored
HOP = 512
# Each drum's tone in Hz and its level, the level of its noise, and its decay in seconds.
KIT = {"kick": (60, 1, 0.1, 0.07), "snare": (190, 0.4, 0.6, 0.05), "rim": (800, 0.4, 0.3, 0.015)}
KIT |= {"cymbal": (0, 0, 0.2, 0.04), "pedal": (0, 0, 0.15, 0.02), "crash": (0, 0, 0.3, 0.2), None: (120, 0.7, 0.1, 0.1)}


def played(messages: Sequence[Message]) -> np.ndarray:
    rng, times = np.random.default_rng(0), np.arange(RATE) / RATE
    audio = rng.normal(0, 3e-4, round((messages[-1].time + 1.1) * RATE))
    noise, sounds = rng.normal(0, 0.5, RATE), {}
    for message in messages:
        if note := note_on(message.data):
            channel, key, velocity = note
            if (channel, key) not in sounds:
                frequency, tone, hiss, decay = (
                    KIT[DRUMS.get(key)] if channel == DRUM_CHANNEL else (hertz(key), 1, 0, 0.2)
                )
                wave = sum(np.sin(2 * np.pi * frequency * partial * times) / partial**2 for partial in (1, 2, 3))
                sounds[channel, key] = (tone * wave + hiss * noise) * np.exp(-times / decay)
            audio[round(message.time * RATE) :][:RATE] += 0.3 * (velocity / 127) ** 2 * sounds[channel, key]
    return audio.astype(np.float32)


def ours(path: Path) -> list[float]:
    with open_take([path], RATE) as take:
        return [event["time"] for event in hear_take(take, People()) if event["type"] == "beat"]


def aubios(audio: np.ndarray) -> list[float]:
    tracker = aubio.tempo("default", 2 * HOP, HOP, RATE)
    return [tracker.get_last_s() for hop in audio[: len(audio) // HOP * HOP].reshape(-1, HOP) if tracker(hop)[0]]


def score(truth: np.ndarray, found: Sequence[float]) -> float:
    end = min(LONGEST, truth[-1]) + 0.1
    return mir_eval.beat.f_measure(*(np.array([t for t in times if SETTLING < t < end]) for times in (truth, found)))


def midi_scores(messages: Sequence[Message], truth: np.ndarray, *, microphone: bool = False) -> tuple[float, float]:
    audio = played(messages)
    with TemporaryDirectory() as folder:
        path = Path(folder, "take")
        if microphone:
            soundfile.write(path, audio, RATE, "FLOAT", format="WAV")
        else:
            NoteFile(path).append(messages)
        return score(truth, ours(path)), score(truth, aubios(audio))


def compared(name: str, scores: Sequence[tuple[float, float]]) -> str:
    our, their = np.mean(scores, axis=0)
    return (
        f"{name}, {len(scores)} takes: beat F {our:.2f}, aubio {their:.2f}; {(1 - our) / (1 - their):.2f}x its errors"
    )


def cost(messages: Sequence[Message]) -> str:
    follower, heard = BeatFollower(), MidiListener(20).hear(LONGEST, messages)
    start = time.thread_time()
    for each in heard:
        follower.hear(each)
    seconds = (time.thread_time() - start) / sum(each.kind == "call" for each in heard)
    return f"one call costs {1000 * seconds:.2f} ms, {seconds * RATE / 256:.2f} of a 256-frame block"


def recorded(folder: Path) -> Iterator[str]:
    kinds: dict[str, list[tuple[float, float]]] = {}
    for labels in sorted(folder.glob("*/*.beats.txt")):
        truth, stem = np.loadtxt(labels, ndmin=2)[:, 0], labels.name.removesuffix(".beats.txt")
        path = next(
            path for suffix in ("mid", "flac", "wav") if (path := labels.with_name(f"{stem}.{suffix}")).exists()
        )
        with open_take([path], RATE) as take:
            audio, messages = take.read(round(min(take.duration, LONGEST + 1) * RATE))
        if audio is None:
            kind, scores = "MIDI", midi_scores(messages, truth)
        else:
            kind, scores = "microphone", (score(truth, ours(path)), score(truth, aubios(audio.mean(axis=1))))
        kinds.setdefault(f"{stem.split('_')[0]} recordings by {kind}", []).append(scores)
    return (compared(kind, scores) for kind, scores in kinds.items())


def followed(folder: Path) -> Iterator[str]:
    for kind in ("drums", "songs"):
        scores = []
        for take in players(folder, kind):
            with open_take([take.path], RATE) as whole:
                beats = [event for event in hear_take(whole, People()) if event["type"] == "beat"]
            found, bars = ([beat["time"] for beat in beats if beat["bar"] >= bar] for bar in (False, True))
            scores.append((score(take.beats, found), score(take.beats, aubios(played(take.until(LONGEST + 1))))))
            scores[-1] += (score(take.bars, bars),)
        if scores:
            table = np.array(scores)
            yield f"{compared(f'players/{kind}', table[:, :2])}; bar lines F {table[:, 2].mean():.2f}"


def run(options) -> Iterator[str]:
    rng = np.random.default_rng(2024)
    takes = [drummer(style, rng, 12 if options.quick else 30) for style in list(STYLES)[:: 8 if options.quick else 1]]
    yield compared("scripted drummers by MIDI", [midi_scores(*take) for take in takes])
    yield compared("scripted drummers by microphone", [midi_scores(*take, microphone=True) for take in takes])
    yield cost(takes[0][0])
    if options.recordings:
        yield from recorded(options.recordings)
        yield from followed(options.recordings)
