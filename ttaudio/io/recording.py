"""A take on disk: the mix, the events and, on request, the inputs. Every file is whole after every append."""

import errno
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from ttaudio.hearing.heard import Message
from ttaudio.io.events import event_line
from ttaudio.io.notefile import NoteFile

EVENTS, MICROPHONE, NOTES = ".events.jsonl", ".input.wav", ".input.mid"
MAX_BYTES = 2_000_000_000  # some programs read no further in a WAV file


@dataclass(frozen=True)
class RecordedTake:
    inputs: tuple[Path, ...]
    mix: Path
    delay: int  # frames by which the mix was behind the microphone when the engine compared them
    preset: str
    seed: int


def recorded_take(path: Path) -> RecordedTake | None:
    """What was recorded with the mix at `path`; None unless that is a take with inputs."""
    if path.suffix.lower() != ".wav" or not (about := _about(path.with_suffix(EVENTS))):
        return None
    inputs = tuple(part for part in map(path.with_suffix, (MICROPHONE, NOTES)) if part.exists())
    return RecordedTake(inputs, path, *about) if inputs else None


def is_recording(path: Path) -> bool:
    """Whether this is one of the files of a take."""
    ending = next((end for end in (EVENTS, MICROPHONE, NOTES, ".wav") if path.name.lower().endswith(end)), None)
    return bool(ending and path.is_file() and _about(path.with_name(path.name[: -len(ending)] + EVENTS)))


def _about(events: Path) -> tuple[int, str, int] | None:
    try:
        with events.open(encoding="utf-8") as file:
            first = json.loads(file.readline(10_000))
        return (int(first["delay"]), str(first["preset"]), int(first["seed"])) if first["type"] == "take" else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def take_files(path: Path) -> list[Path]:
    return [path, *map(path.with_suffix, (EVENTS, MICROPHONE, NOTES))]


class Recording:
    """Goes to `path`, or to the first of `path-2`, `path-3`... that replaces nothing."""

    def __init__(self, path: Path, rate: int, about: dict[str, Any]) -> None:
        names = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
        self.path = next(name for name in names if not any(map(os.path.lexists, take_files(name))))
        self._rate = rate
        self._frames = self._width = 0
        self._notes = NoteFile(self.path.with_suffix(NOTES))
        with self.path.with_suffix(EVENTS).open("x", encoding="utf-8") as events:
            events.write(event_line({"type": "take", "time": 0, "known_at": 0, **about}))

    @property
    def full(self) -> bool:
        return self._frames * self._width * 3 > MAX_BYTES

    def append(
        self, mix: np.ndarray, microphone: np.ndarray | None, notes: Sequence[Message], events: Sequence[dict]
    ) -> None:
        """Times count from the start of the take."""
        self._append_sound(self.path, mix)
        self._frames += len(mix)
        if microphone is not None:
            self._append_sound(self.path.with_suffix(MICROPHONE), microphone)
        if notes:
            self._notes.append(notes)
        with self.path.with_suffix(EVENTS).open("a", encoding="utf-8") as log:
            log.writelines(map(event_line, events))
        for path in filter(Path.exists, take_files(self.path)):
            with path.open("rb+") as written:
                os.fsync(written.fileno())

    def _append_sound(self, path: Path, samples: np.ndarray) -> None:
        # libsndfile writes the length into the header only on closing, so it is closed each time.
        self._width = max(self._width, samples.shape[1])
        new = () if path.exists() else (self._rate, samples.shape[1], "PCM_24")
        with soundfile.SoundFile(path, "x" if new else "r+", *new) as file:
            if not new:
                file.seek(0, os.SEEK_END)
            try:
                file.write(samples)
            except AssertionError as error:  # how soundfile reports a short write
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
