"""Gathers blocks and events into takes, and hands them to the disk a second at a time."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
from soundfile import SoundFileError

from ttaudio.hearing.heard import Message
from ttaudio.io.recording import Recording
from ttaudio.live.disk import Disk

log = logging.getLogger(__name__)

RETRY = 300  # seconds


def shifted(event: dict[str, Any], seconds: float) -> dict[str, Any]:
    if not seconds:
        return event
    return event | {key: round(event[key] + seconds, 6) for key in ("time", "known_at")}


class Recorder:
    """One take. When its files are full it goes on in the next."""

    def __init__(self, path: Path, disk: Disk, rate: int, about: dict[str, Any], *, inputs: bool) -> None:
        self._path, self._disk, self._rate, self._about, self._inputs = path, disk, rate, about, inputs
        self._blocks: list[tuple[float, np.ndarray, np.ndarray | None, list[Message]]] = []
        self._events: list[dict] = []
        self._recording: Recording | None = None  # from here on they belong to the disk's thread
        self._failure: Exception | None = None
        self._start = self._failed = 0.0

    def block(self, time: float, mix: np.ndarray, microphone: np.ndarray | None, notes: list[Message]) -> None:
        if len(self._blocks) * len(mix) >= self._rate:
            self.flush()
        self._blocks.append((time, mix, microphone, notes) if self._inputs else (time, mix, None, []))

    def events(self, events: list[dict]) -> None:
        if self._blocks:
            self._events += events

    def flush(self) -> None:
        if self._blocks:
            self._disk.write("the recording", self._write, self._blocks, self._events)
            self._blocks, self._events = [], []

    def _write(self, blocks: list[tuple], events: list[dict]) -> None:
        """After a failure a new take begins, but not so soon that a full disk is littered with empty ones."""
        if self._failure and blocks[0][0] < self._failed + RETRY:
            raise self._failure.with_traceback(None)
        try:
            self._append(blocks, events)
        except (OSError, SoundFileError) as error:
            self._recording, self._failure, self._failed = None, error, blocks[0][0]
            raise

    def _append(self, blocks: list[tuple], events: list[dict]) -> None:
        times, mixes, microphones, notes = zip(*blocks, strict=True)
        if self._recording is None or self._recording.full:
            self._recording, self._start = Recording(self._path, self._rate, self._about), times[0]
            log.info("Recording to %s", self._recording.path)
        self._recording.append(
            np.concatenate(mixes),
            None if microphones[0] is None else np.concatenate(microphones),
            [note._replace(time=note.time - self._start) for block in notes for note in block],
            [shifted(event, -self._start) for event in events],
        )
