"""Cues: all that is done to an engine, sound apart. The same cues before the same blocks give the same performance."""

from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TextIO

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from ttaudio.controls import CONTROLS
from ttaudio.errors import UserError
from ttaudio.hearing.heard import Message

if TYPE_CHECKING:  # the supervisor starts sooner without it
    from ttaudio.engine import Engine

LONGEST_LINE = 10_000
OUTSIDE_THE_ENGINE = "next", "record"


def _engines_own(control: str) -> str:
    if control not in CONTROLS or control in OUTSIDE_THE_ENGINE:
        raise ValueError(control)
    return control


Number = Annotated[float, Field(ge=-1e9, le=1e9)]
Seconds = Annotated[float, Field(ge=0, le=1e9)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Midi = Annotated[str, Field(pattern="^([0-9a-f]{2}){1,3}$")]
# A cue's own time counts from the start of its block, so it is the same in the stream and in any take.
Cue = (
    tuple[Literal["control"], Annotated[str, AfterValidator(_engines_own)], Number | None]  # name, value
    | tuple[Literal["note"], Fraction, Midi, str]  # time, message, port
    | tuple[Literal["sent"], Number, Midi]  # time, message
    | tuple[Literal["sync"], Number, Number, Number]  # time, beat, tempo
    | tuple[Literal["fade"], Fraction, Seconds]  # gain
    | tuple[Literal["stop"], Seconds]
)


def follow(engine: "Engine", cues: list[Cue]) -> list[Message]:
    """Work the engine before its next block. Returns the notes that it should hear in that block."""
    for cue in cues:
        match cue:
            case "control", name, value:
                engine.control(name, value)
            case "sent", after, data:
                engine.sent(Message(engine.now + after, bytes.fromhex(data)))
            case "sync", after, beat, tempo:
                engine.sync(beat=beat, time=engine.now + after, tempo=tempo)
            case "fade", gain, seconds:
                engine.fade(gain, seconds)
            case "stop", seconds:
                engine.fade_out(seconds)
    return notes_among(cues, engine.now) if cues else []


def notes_among(cues: Iterable[Cue], now: float) -> list[Message]:
    notes = [Message(now + cue[1], bytes.fromhex(cue[2]), cue[3]) for cue in cues if cue[0] == "note"]
    return sorted(notes, key=lambda note: note.time)


def read_cues(path: Path) -> Generator[tuple[int, Cue], None, None]:
    """Each with the frame at which its block begins. The file's first line is not a cue."""
    reader: TypeAdapter[tuple[int, Cue]] = TypeAdapter(tuple[int, Cue])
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
