"""Files that a command must not or cannot write, refused before any work is done."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ttaudio.errors import UserError
from ttaudio.files.recording import is_recording
from ttaudio.paths import refuse_overlap

KINDS = {
    **dict.fromkeys((".wav", ".flac", ".aif", ".aiff", ".ogg", ".mp3"), "a sound file"),
    **dict.fromkeys((".mid", ".midi"), "a MIDI file"),
    **dict.fromkeys((".json", ".jsonl"), "a memory or an event log"),
    ".toml": "a preset or a venue",
    ".py": "a patch",
    ".png": "a picture",
    ".csv": "a table",
}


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
        raise _unwritable(path, error) from error
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the name of a file.")


def refuse_misnamed(outputs: Mapping[str, Path | None]) -> None:
    """Each output, by its usual suffix, may have any name but that of another kind of file."""
    for suffix, path in outputs.items():
        if path and (kind := KINDS.get(path.suffix.lower(), KINDS[suffix])) != KINDS[suffix]:
            harm = "overwrite" if path.exists() else "pass for"
            raise UserError(f"{path} would {harm} {kind}, and this output is not one. Try {path.with_suffix(suffix)}.")


def refuse_unless_png(plot: Path | None) -> None:
    if plot and plot.suffix.lower() != ".png":
        raise UserError(f"The plot is a PNG file. Try --plot {plot.parent / (plot.stem or 'plot')}.png.")


def refuse_unwritable(path: Path) -> None:
    """For a file that is written much later. It really tries, because permissions do not tell the whole story."""
    refuse_name(path)
    try:
        if path.is_file():
            os.close(os.open(path, os.O_WRONLY))
        elif not path.exists():
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise _unwritable(path, error) from error


def _unwritable(path: Path, error: OSError) -> UserError:
    return UserError(f"Cannot write {path}: {error.strerror}. Choose a name in a folder that exists and is writable.")
