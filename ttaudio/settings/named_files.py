"""The files that a preset names. Presets are passed around, so one may read only in or below its own folder."""

import os
from pathlib import Path

from ttaudio.errors import UserError

MOST_FILES = 5000


def file_within(folder: Path, name: str) -> Path:
    try:
        path = _inside(folder, folder / name.replace("\\", "/"))
        if not (path.is_file() or path.is_dir()):
            raise UserError(f"There is no file or folder {name!r} in {folder}. Put it there, or correct the name.")
    except (OSError, RuntimeError) as error:  # links that lead to each other are a RuntimeError
        raise UserError(f"Cannot read {name!r:.80} in {folder}. Check its name and permissions.") from error
    return path


def files_within(folder: Path, name: str) -> list[Path]:
    path = file_within(folder, name)
    if path.is_file():
        return [path]
    files = []
    for parent, folders, names in os.walk(path):
        folders[:] = [inner for inner in folders if not inner.startswith(".")]
        files += [file for each in names if not each.startswith(".") and (file := Path(parent, each)).is_file()]
        if len(files) > MOST_FILES:
            raise UserError(f"{path} holds over {MOST_FILES} files. Name a folder that holds only the recordings.")
    for file in files:
        _inside(folder, file)
    return sorted(files)


def _inside(folder: Path, path: Path) -> Path:
    real = path.resolve()
    if not real.is_relative_to(folder.resolve()):
        raise UserError(f"{path} leads outside the preset's folder. Copy it into {folder}, and name it from there.")
    return real
