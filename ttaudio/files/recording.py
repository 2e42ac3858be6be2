"""A take on disk: the mix, the events, and all that a replay needs. Every file is whole after every append."""

import errno
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, ValidationError

from ttaudio.commands import Command
from ttaudio.errors import UserError
from ttaudio.files.cues import LONGEST_LINE, cue_line, notes_among
from ttaudio.files.event_log import event_line
from ttaudio.files.memory import write_memory
from ttaudio.files.midi_writing import NoteFile
from ttaudio.settings.copies import preset_text
from ttaudio.settings.preset import VERSION, Preset, Version
from ttaudio.settings.schema import Table
from ttaudio.settings.venue import MAX_CHANNELS, Venue

if TYPE_CHECKING:
    from ttaudio.engine import Setup

EVENTS, CUES, PRESET, MEMORY = ".events.jsonl", ".cues.jsonl", ".preset.toml", ".memory.json"
MICROPHONE, NOTES = ".input.wav", ".input.mid"
COMPANIONS = EVENTS, CUES, PRESET, MEMORY, MICROPHONE, NOTES
MAX_BYTES = 2_000_000_000  # some programs read no further in a WAV file


class Conditions(Table):
    """The first line of the cues: the engine's `Setup`, and more."""

    version: Version = VERSION
    seed: int = Field(ge=0)
    rate: int = Field(ge=1000, le=768_000)
    block: int = Field(ge=32, le=4096)
    duration: float | None = Field(None, gt=0)
    brief_ending: bool = False
    learning: bool = True
    inputs: int = Field(0, ge=0, le=MAX_CHANNELS)
    echo: int = Field(0, ge=0, le=MAX_CHANNELS)
    delay: int = Field(0, ge=0, le=800_000)  # frames by which the mix was behind the microphone when they were compared
    round_trip: float = Field(0, ge=0, le=10)
    venue: Venue = Venue(version=VERSION)  # only its space and its ceiling
    memory: bool = False  # whether it began with one

    @classmethod
    def of(cls, setup: "Setup", *, delay: int) -> Self:
        shared = {name: value for name, value in vars(setup).items() if name in cls.model_fields}
        heard = Venue(version=VERSION, space=setup.venue.space, ceiling=setup.venue.ceiling)
        return cls(**shared | {"venue": heard}, delay=delay, round_trip=setup.venue.round_trip)


@dataclass(frozen=True)
class Opening:
    """How things stand as a take begins."""

    name: str
    preset: Preset
    conditions: Conditions
    memory: dict[str, Any] | None = None
    cues: Sequence[Command] = ()


class Played(NamedTuple):
    """One block."""

    mix: np.ndarray
    microphone: np.ndarray | None
    cues: list[Command]


@dataclass(frozen=True)
class RecordedTake:
    mix: Path
    conditions: Conditions
    cues: Path
    preset: Path
    memory: Path | None
    microphone: Path | None
    name: str  # the preset's own, under which the memory keeps its agents


def recorded_take(path: Path) -> RecordedTake | None:
    """What was recorded with the mix at `path`; None unless that is a take's."""
    if path.suffix.lower() != ".wav" or not (about := _about(path.with_suffix(EVENTS))):
        return None
    cues, preset, memory, microphone = map(path.with_suffix, (CUES, PRESET, MEMORY, MICROPHONE))
    alone = "To have the agents hear its mix instead, copy that to another name."
    try:
        with cues.open("rb") as file:
            conditions = Conditions.model_validate_json(file.readline(LONGEST_LINE))
    except (OSError, ValidationError) as error:
        cause = f"{cues} is missing, damaged or from a later ttaudio"
        raise UserError(f"{path} cannot be replayed: {cause}. {alone}") from error
    if conditions.inputs and not microphone.exists():
        raise UserError(f"{path} cannot be replayed without its microphone, which --record-inputs keeps. {alone}")
    return RecordedTake(
        mix=path,
        conditions=conditions,
        cues=cues,
        preset=preset,
        memory=memory if conditions.memory else None,
        microphone=microphone if conditions.inputs else None,
        name=PureWindowsPath(str(about.get("preset"))).name.removesuffix(".toml"),  # it knows both kinds of slash
    )


def is_recording(path: Path) -> bool:
    """Whether this is one of the files of a take."""
    ending = next((end for end in (*COMPANIONS, ".wav") if path.name.lower().endswith(end)), None)
    return bool(ending and path.is_file() and _about(path.with_name(path.name[: -len(ending)] + EVENTS)))


def _about(events: Path) -> dict[str, Any] | None:
    """The first line of a take's events."""
    try:
        with events.open(encoding="utf-8") as file:
            about = json.loads(file.readline(LONGEST_LINE))
        return about if about["type"] == "take" else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def take_files(path: Path) -> list[Path]:
    return [path, *map(path.with_suffix, COMPANIONS)]


class Recording:
    """Goes to `path`, or to the first of `path-2`, `path-3`... that replaces nothing."""

    def __init__(self, path: Path, opening: Opening, *, inputs: bool) -> None:
        names = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
        self.path = next(name for name in names if not any(map(os.path.lexists, take_files(name))))
        self._rate, self._inputs = opening.conditions.rate, inputs
        self._frames = self._frame_bytes = 0
        self._notes = NoteFile(self.path.with_suffix(NOTES))
        about = {"type": "take", "time": 0, "known_at": 0, "preset": opening.name, "seed": opening.conditions.seed}
        conditions = opening.conditions.model_copy(update={"memory": bool(opening.memory)})
        self._write(EVENTS, "x", [event_line(about)])
        self._write(PRESET, "x", [preset_text(opening.preset, self.path.parent)])
        first = conditions.model_dump(mode="json", exclude_defaults=True) | {"version": VERSION}
        self._write(CUES, "x", [event_line(first), *(cue_line(0, cue) for cue in opening.cues)])
        if opening.memory:
            write_memory(self.path.with_suffix(MEMORY), opening.memory)

    @property
    def full(self) -> bool:
        return self._frames * self._frame_bytes > MAX_BYTES

    def append(self, blocks: Sequence[Played], events: Sequence[dict]) -> None:
        """The events' times count from the start of the take."""
        lines, notes = [], []
        for block in blocks:
            lines += [cue_line(self._frames, cue) for cue in block.cues]
            notes += notes_among(block.cues, self._frames / self._rate)
            self._frames += len(block.mix)
        self._append_sound(self.path, np.concatenate([block.mix for block in blocks]), "PCM_24", 3)
        if self._inputs and (heard := [block.microphone for block in blocks if block.microphone is not None]):
            self._append_sound(self.path.with_suffix(MICROPHONE), np.concatenate(heard), "FLOAT", 4)
        if self._inputs and notes:
            self._notes.append(notes)
        self._write(CUES, "a", lines)
        self._write(EVENTS, "a", list(map(event_line, events)))
        for path in filter(Path.exists, take_files(self.path)):
            with path.open("rb+") as written:
                os.fsync(written.fileno())

    def _write(self, ending: str, mode: str, lines: list[str]) -> None:
        with self.path.with_suffix(ending).open(mode, encoding="utf-8") as file:
            file.writelines(lines)

    def _append_sound(self, path: Path, samples: np.ndarray, kind: str, sample_bytes: int) -> None:
        import soundfile  # a render starts sooner without it

        # libsndfile writes the length into the header only on closing, so it is closed each time.
        self._frame_bytes = max(self._frame_bytes, samples.shape[1] * sample_bytes)
        new = () if path.exists() else (self._rate, samples.shape[1], kind)
        with soundfile.SoundFile(path, "x" if new else "r+", *new) as file:
            if not new:
                file.seek(0, os.SEEK_END)
            try:
                file.write(samples)
            except AssertionError as error:  # how soundfile reports a short write
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
