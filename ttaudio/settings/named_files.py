"""The files that a preset names. Presets are passed around, so one may read only in or below its own folder."""

from pathlib import Path

from ttaudio.errors import UserError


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
    try:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        files = [file for file in files if file == path or (file.is_file() and not file.name.startswith("."))]
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    for file in files:
        _inside(folder, file)
    return files


def _inside(folder: Path, path: Path) -> Path:
    real = path.resolve()
    if not real.is_relative_to(folder.resolve()):
        raise UserError(f"{path} leads outside the preset's folder. Copy it into {folder}, and name it from there.")
    return real
