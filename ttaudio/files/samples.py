"""A choir's `samples`: a folder of recordings becomes an instrument, or a kit of drums."""

import logging
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np

from ttaudio.errors import UserError
from ttaudio.files.takes import open_take
from ttaudio.settings.preset import Preset
from ttaudio.settings.tuning import note_name
from ttaudio.sound.sample_editing import brightness, playable, trimmed
from ttaudio.sound.sample_pitch import pitches
from ttaudio.sound.sampler import RATE, REACH, Instrument, Recording

MOST_FILES = 1000  # in a folder
MOST_MINUTES = 30  # in a preset, which is 350 MB
READ_SECONDS = 40  # of each file: time for a late start, and then the longest call
SAME_PITCH = 0.5  # semitones between takes of one note
SOUND_SUFFIXES = {".aac", ".aif", ".aiff", ".caf", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav", ".webm", ".wma"}

log = logging.getLogger(__name__)


def load_samples(preset: Preset) -> dict[str, Instrument]:
    """The instrument of each choir that has `samples`. Choirs that name one folder share its recordings."""
    folders: dict[str, dict[Path, Recording]] = {}
    instruments, room = {}, MOST_MINUTES * 60 * RATE
    for name, choir in preset.choirs.items():
        if not choir.samples:
            continue
        try:
            if choir.samples not in folders:
                sounds = _sounds(preset.file(choir.samples), preset.files(choir.samples), room)
                room -= sum(map(len, sounds.values()))
                folders[choir.samples] = _recordings(sounds)
            instruments[name] = _instrument(folders[choir.samples], *choir.pitches)
        except UserError as error:
            raise UserError(f"choirs.{name}.samples: {error}") from error
    return instruments


def _sounds(named: Path, paths: list[Path], room: int) -> dict[Path, np.ndarray]:
    """Notes, pictures and other programs' files in a folder are passed over."""
    if len(paths) > MOST_FILES:
        raise UserError(f"{named} holds {len(paths)} files. Keep at most {MOST_FILES} in it.")
    sounds = {}
    for path in paths:
        try:
            channels, rate = _read(path)
        except UserError:
            if path.suffix.lower() in SOUND_SUFFIXES or not named.is_dir():
                raise
            continue
        if (sound := trimmed(channels, rate)) is None:
            raise UserError(f"{path} is silent. Record it again, or take it away.")
        sounds[path] = sound
        if (room := room - len(sound)) < 0:
            raise UserError(
                f"With {named}, the recordings last over {MOST_MINUTES} minutes. Use fewer or shorter ones."
            )
    if not sounds:
        raise UserError(f"{named} holds no recordings. Put audio files in it, or name another folder.")
    return sounds


def _read(path: Path) -> tuple[np.ndarray, int]:
    with open_take([path], RATE, resample=False) as take:
        channels, _ = take.read(max(1, round(min(take.duration, READ_SECONDS) * take.rate)))
    if channels is None:
        raise UserError(f"{path} is MIDI, which holds no sound. Give a recording, or name this file as `material`.")
    return channels, take.rate


def _recordings(sounds: dict[Path, np.ndarray]) -> dict[Path, Recording]:
    """All pitched, if at least half are. Otherwise all are drums, even the odd one that rings."""
    found = dict(zip(sounds, pitches([path.stem for path in sounds], list(sounds.values())), strict=True))
    unpitched = [path for path, pitch in found.items() if pitch is None]
    if 2 * len(unpitched) > len(found):
        return {path: playable(sounds.pop(path), None) for path in found}
    for path in unpitched:
        log.warning("%s has no clear pitch, and is left out. Put its note in its name, as in `bell F#4.wav`.", path)
    return {path: playable(sounds.pop(path), pitch) for path, pitch in found.items() if pitch is not None}


def _instrument(recordings: dict[Path, Recording], low: float, high: float) -> Instrument:
    pitched = {recording: recording.pitch for recording in recordings.values() if recording.pitch is not None}
    if not pitched:
        return _kit(recordings, low, high)
    lowest, highest = min(pitched.values()), max(pitched.values())
    if low < lowest - REACH or high > highest + REACH:
        raise UserError(
            f"The recordings run from {note_name(lowest)} to {note_name(highest)}, and can be moved by "
            f"{REACH // 12} octaves at most. Bring the choir's pitches nearer to them."
        )
    notes: list[list[Recording]] = []
    for recording in sorted(pitched, key=pitched.__getitem__):
        if not notes or pitched[recording] - pitched[notes[-1][0]] > SAME_PITCH:
            notes.append([])
        notes[-1].append(recording)
    return Instrument({fmean(pitched[take] for take in takes): tuple(takes) for takes in notes})


def _kit(recordings: dict[Path, Recording], low: float, high: float) -> Instrument:
    """Neighbours whose names differ only in numbers are takes of one drum. Drums fill the register, darkest first."""
    named = defaultdict(list)
    for path, recording in recordings.items():
        named[path.parent, re.sub(r"[\W\d_]+", "", path.stem).lower()].append(recording)
    drums = sorted(named.values(), key=lambda takes: fmean(brightness(take.sound[:RATE]) for take in takes))
    if low == high:
        return Instrument({low: tuple(recordings.values())})
    return Instrument(dict(zip(np.linspace(low, high, len(drums)).tolist(), map(tuple, drums), strict=True)))
