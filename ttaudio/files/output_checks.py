"""Files that a command must not or cannot write, refused before any work is done."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ttaudio.errors import UserError
from ttaudio.files.memory import MAX_BYTES
from ttaudio.files.memory_copies import spare_of
from ttaudio.files.recording import is_recording
from ttaudio.paths import refuse_overlap, unwritable

HEAD_BYTES = 4096


class Kind(NamedTuple):
    name: str
    suffixes: tuple[str, ...]  # the first is the usual one
    beginning: bytes  # a pattern that its content matches, and no other kind's


MEMORY = Kind("a memory", (".json", ".jsonl"), rb'\{\s*"format":\s*"ttaudio memory"')
KINDS = (
    Kind(
        "a sound file",
        (".wav", ".flac", ".aif", ".aiff", ".ogg", ".mp3", ".m4a", ".webm", ".caf"),
        rb"(?s:(RIFF|RF64)....WAVE)|fLaC",
    ),
    Kind("a MIDI file", (".mid", ".midi"), rb"MThd"),
    MEMORY,
    Kind("an event log", (".jsonl", ".json"), rb'\{(?!\s*"format")(?=.*"type": ?")(?=.*"known_at": ?-?\d)'),
    Kind("a preset or a venue", (".toml",), rb"([ \t]*(#.*)?\r?\n)*+[ \t]*version\s*="),
    Kind("a picture", (".png",), rb"\x89PNG"),
    Kind("a simulation's table", (".csv",), rb"step,open,callers"),
    Kind("a patch", (".py",), rb"(?!)"),  # never an output
)


def refuse_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """No output may be a folder, an input, another output or part of a recorded take."""
    paths = list(filter(None, outputs))
    for path in paths:
        refuse_name(path)
    refuse_overlap(paths, inputs)
    for path in paths:
        if is_recording(path.resolve()) or is_recording(path):
            raise UserError(f"{path} belongs to a recorded take, which is never replaced. Choose another name.")


def refuse_name(path: Path) -> None:
    """It must be a name that a file has or could have."""
    try:
        with suppress(FileNotFoundError):
            path.stat()
    except OSError as error:
        raise unwritable(path, error) from error
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the name of a file.")


def refuse_misnamed(outputs: Mapping[str, Path | Iterable[Path] | None]) -> None:
    """Each output, by its usual suffix, may neither replace a file of another kind nor pass for one."""
    for suffix, paths in outputs.items():
        kind = next(kind for kind in KINDS if kind.suffixes[0] == suffix)
        for path in [paths] if isinstance(paths, Path) else paths or ():
            named = next((other for other in (kind, *KINDS) if path.suffix.lower() in other.suffixes), kind)
            if named != kind:
                harm, better = "overwrite" if path.exists() else "pass for", path.with_suffix(suffix)
                raise UserError(f"{path} would {harm} {named.name}, and this output is not one. Try {better}.")
            _refuse_other_content(path, kind)


def _refuse_other_content(path: Path, kind: Kind) -> None:
    try:
        if not path.is_file():
            return
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise unwritable(path, error) from error
    found = next((other for other in KINDS if re.match(other.beginning, head)), None)
    if head.strip(b"\0") and found != kind and (found or kind != MEMORY or not _may_be_a_damaged_memory(path)):
        what = found.name if found else "another kind of file"
        raise UserError(f"{path} would overwrite {what} with {kind.name}. Choose another name, or move it away.")


def _may_be_a_damaged_memory(path: Path) -> bool:
    """One that is gets set aside or refused when it is read. Whole JSON of another shape is someone else's."""
    if spare_of(path).exists():
        return True
    try:
        with path.open("rb") as file:
            json.loads(file.read(MAX_BYTES))
    except (ValueError, RecursionError):
        return path.suffix.lower() == ".json"
    return False


def refuse_unless_png(plot: Path | None) -> None:
    if plot and plot.suffix.lower() != ".png":
        raise UserError(f"The plot is a PNG file. Try --plot {plot.parent / (plot.stem or 'plot')}.png.")
    refuse_misnamed({".png": plot})


def refuse_unwritable(path: Path) -> None:
    """For a file that is written much later. It really tries, because permissions do not tell the whole story."""
    refuse_name(path)
    try:
        if path.is_file():
            os.close(os.open(path, os.O_WRONLY))
        elif not path.exists():
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise unwritable(path, error) from error
