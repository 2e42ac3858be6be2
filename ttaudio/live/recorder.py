"""Gathers blocks and events into takes, and hands them to the disk a second at a time."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from soundfile import SoundFileError

from ttaudio.errors import UserError
from ttaudio.files.recording import Opening, Played, Recording
from ttaudio.live.disk import Disk
from ttaudio.live.plan import Plan

log = logging.getLogger(__name__)

RETRY = 300  # seconds
UNNAMED = Path("take.wav")
TOPIC = "the recording"


def shifted(event: dict[str, Any], seconds: float) -> dict[str, Any]:
    if not seconds:
        return event
    return event | {key: round(event[key] + seconds, 6) for key in ("time", "known_at")}


@dataclass
class _Second:
    time: float
    opening: Opening  # in case a take begins with it
    blocks: list[Played] = field(default_factory=list)
    events: list[dict] = field(default_factory=list)


class Recorder:
    """While it is `on`, each engine's music is a take. `opening` tells how things stand at a time."""

    def __init__(self, plan: Plan, disk: Disk, opening: Callable[[float], Opening]) -> None:
        self.on = bool(plan.record)
        self._plan, self._disk, self._opening = plan, disk, opening
        self._take: _Take | None = None

    def begin(self) -> None:
        self.end()
        if self.on:
            self._take = _Take(self._plan.record or UNNAMED, self._disk, self._opening, inputs=self._plan.record_inputs)

    def end(self) -> None:
        if self._take:
            self._take.flush()
        self._take = None

    def block(self, time: float, block: Played) -> None:
        if self._take:
            self._take.block(time, block)

    def events(self, events: list[dict]) -> None:
        if self._take:
            self._take.events(events)

    def status(self) -> dict[str, Any] | None:
        if not self.on:
            return None
        take, failure = self._take, self._disk.failing.get(TOPIC)
        file = take and take.file
        return {
            "file": str(file.absolute()) if file else None,
            "seconds": round(take.seconds, 1) if take and not failure else 0.0,
            "writing": bool(take and not failure),
            "failure": failure,
        }


class _Take:
    """When its files are full it goes on in the next."""

    def __init__(self, path: Path, disk: Disk, opening: Callable[[float], Opening], *, inputs: bool) -> None:
        self._path, self._disk, self._opening, self._inputs = path, disk, opening, inputs
        self._second: _Second | None = None
        self._recording: Recording | None = None  # from here on they belong to the disk's thread
        self._failure: Exception | None = None
        self._start = self._failed = self._latest = 0.0

    @property
    def file(self) -> Path | None:
        return recording.path if (recording := self._recording) else None

    @property
    def seconds(self) -> float:
        return self._latest - self._start if self._recording else 0.0

    def block(self, time: float, block: Played) -> None:
        if self._second and time >= self._second.time + 1:
            self.flush()
        self._second = self._second or _Second(time, self._opening(time))
        self._second.blocks.append(block)
        self._latest = time

    def events(self, events: list[dict]) -> None:
        if self._second:
            self._second.events += events

    def flush(self) -> None:
        if self._second:
            self._disk.write(TOPIC, self._write, self._second)
            self._second = None

    def _write(self, second: _Second) -> None:
        """After a failure a new take begins, but not so soon that a full disk is littered with empty ones."""
        if self._failure and second.time < self._failed + RETRY:
            raise self._failure.with_traceback(None)
        try:
            if self._recording is None or self._recording.full:
                self._recording, self._start = Recording(self._path, second.opening, inputs=self._inputs), second.time
                log.info("Recording to %s", self._recording.path)
            self._recording.append(second.blocks, [shifted(event, -self._start) for event in second.events])
        except (OSError, SoundFileError, UserError) as error:
            self._recording, self._failure, self._failed = None, error, second.time
            raise
