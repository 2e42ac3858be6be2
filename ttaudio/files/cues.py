"""Cues: a take's commands. The same commands before the same blocks give the same performance."""

import json
from collections.abc import Generator, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from pydantic import TypeAdapter, ValidationError

from ttaudio.commands import Command
from ttaudio.errors import UserError
from ttaudio.hearing.heard import Message
from ttaudio.settings.revision import Revision

if TYPE_CHECKING:  # the supervisor starts sooner without it
    from ttaudio.engine import Engine

LONGEST_LINE = 2_000_000  # a revision holds a whole preset


def follow(engine: "Engine", cues: list[Command]) -> list[Message]:
    """Work the engine before its next block. Returns the notes that it should hear in that block."""
    for cue in cues:
        match cue:
            case "control", name, value:
                engine.control(name, value)
            case "control", name, value, target:
                engine.control(name, value, target)
            case "restore", standing:
                engine.restore(standing)
            case "heard", port, fields:
                engine.relay(port, fields)
            case "revise", revision:
                engine.revise(revision)
            case "sent", after, data:
                engine.sent(Message(engine.now + after, bytes.fromhex(data)))
            case "sync", after, beat, tempo:
                engine.sync(beat=beat, time=engine.now + after, tempo=tempo)
            case "fade", gain, seconds:
                engine.fade(gain, seconds)
            case "stop", seconds:
                engine.fade_out(seconds)
    return notes_among(cues, engine.now) if cues else []


def notes_among(cues: Iterable[Command], now: float) -> list[Message]:
    notes = [Message(now + cue[1], bytes.fromhex(cue[2]), cue[3]) for cue in cues if cue[0] == "note"]
    return sorted(notes, key=lambda note: note.time)


def cue_line(frame: int, cue: Command) -> str:
    return json.dumps([frame, cue], default=_revision) + "\n"


def _revision(revision: Revision) -> dict[str, object]:
    preset = revision.preset.model_dump(mode="json", exclude_defaults=True)
    return {"preset": preset, "scales": {name: asdict(scale) for name, scale in revision.scales.items()}}


def read_cues(path: Path) -> Generator[tuple[int, Command], None, None]:
    """Each with the frame at which its block begins. The file's first line is not a cue."""
    reader: TypeAdapter[tuple[int, Command]] = TypeAdapter(tuple[int, Command])
    with path.open(encoding="utf-8", errors="replace") as file:
        file.readline(LONGEST_LINE)
        for number, line in enumerate(_lines(file), 2):
            try:
                yield reader.validate_json(line)
            except ValidationError as error:
                if line.endswith("\n") or file.read(1):  # otherwise the power was cut as it was written
                    raise UserError(f"Line {number} of {path} is not a cue. Mend or delete that line.") from error


def _lines(file: TextIO) -> Iterator[str]:
    return iter(lambda: file.readline(LONGEST_LINE), "")
