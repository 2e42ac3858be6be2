"""A take on disk: the mix, the events and, on request, the inputs. Every file is whole after every append."""

import json
import os
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from mido.midifiles.meta import encode_variable_int

from ttaudio.hearing.heard import Message
from ttaudio.io.events import event_line

EVENTS, MICROPHONE, NOTES = ".events.jsonl", ".input.wav", ".input.mid"
MAX_BYTES = 2_000_000_000  # some programs read no further in a WAV file
MAX_SECONDS = 4 * 3600
TICKS = 9600  # a second, at a MIDI file's default tempo
END_OF_TRACK = b"\x00\xff\x2f\x00"
MIDI_HEADER = struct.pack(">4sIHHH4s", b"MThd", 6, 0, 1, TICKS // 2, b"MTrk")


@dataclass(frozen=True)
class RecordedTake:
    inputs: tuple[Path, ...]
    mix: Path
    delay: int  # frames by which the mix was behind the microphone when the engine compared them
    preset: str
    seed: int


def recorded_take(path: Path) -> RecordedTake | None:
    """What was recorded with the mix at `path`; None unless that is a take with inputs."""
    try:
        with path.with_suffix(EVENTS).open(encoding="utf-8") as events:
            first = json.loads(events.readline(10_000))
        inputs = tuple(part for part in map(path.with_suffix, (MICROPHONE, NOTES)) if part.exists())
        if first["type"] == "take" and inputs and path.suffix.lower() == ".wav":
            return RecordedTake(inputs, path, int(first["block"]), str(first["preset"]), int(first["seed"]))
    except (OSError, ValueError, LookupError, TypeError):
        pass
    return None


def take_files(path: Path) -> list[Path]:
    return [path, *map(path.with_suffix, (EVENTS, MICROPHONE, NOTES))]


class Recording:
    """Goes to `path`, or to the first of `path-2`, `path-3`... that replaces nothing."""

    def __init__(self, path: Path, rate: int, about: dict[str, Any]) -> None:
        names = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
        self.path = next(name for name in names if not any(map(os.path.lexists, take_files(name))))
        self._rate = rate
        self._frames = self._tick = self._width = 0
        with self.path.with_suffix(EVENTS).open("x", encoding="utf-8") as events:
            events.write(event_line({"type": "take", "time": 0, "known_at": 0, **about}))

    @property
    def full(self) -> bool:
        return self._frames * self._width * 3 > MAX_BYTES or self._frames > MAX_SECONDS * self._rate

    def append(
        self, mix: np.ndarray, microphone: np.ndarray | None, notes: Sequence[Message], events: Sequence[dict]
    ) -> None:
        """Times count from the start of the take."""
        self._append_sound(self.path, mix)
        self._frames += len(mix)
        if microphone is not None:
            self._append_sound(self.path.with_suffix(MICROPHONE), microphone)
        if notes:
            self._append_notes(notes)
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
            file.write(samples)

    def _append_notes(self, notes: Sequence[Message]) -> None:
        path, track = self.path.with_suffix(NOTES), bytearray()
        for note in notes:
            wait = max(round(note.time * TICKS) - self._tick, 0)
            track += bytes(encode_variable_int(wait)) + note.data
            self._tick += wait
        if not path.exists():
            path.write_bytes(MIDI_HEADER + struct.pack(">I", len(END_OF_TRACK)) + END_OF_TRACK)
        with path.open("rb+") as file:
            file.seek(-len(END_OF_TRACK), os.SEEK_END)
            file.write(track + END_OF_TRACK)
            length = file.tell() - len(MIDI_HEADER) - 4
            file.seek(len(MIDI_HEADER))
            file.write(struct.pack(">I", length))
