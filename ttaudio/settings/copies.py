"""A preset written somewhere else, with the files that it names."""

import filecmp
import hashlib
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from ttaudio.errors import UserError
from ttaudio.paths import replacing
from ttaudio.settings.preset import Preset
from ttaudio.settings.scala import scala_text
from ttaudio.settings.values import is_scala

FILES = "preset-files"


def preset_text(preset: Preset, folder: Path) -> str:
    """TOML that plays the same from a file in `folder`. Raises OSError if the files that it names cannot be copied.

    They go to `preset-files` there, once for all the presets and takes that use them.
    """
    copies = {name: _copy(preset, name, folder) for name in set(preset.file_names.values())}
    data = preset.model_dump(mode="json", exclude_defaults=True)
    for table in (data.get("harmony", {}), *data.get("choirs", {}).values(), *data.get("sections", ())):
        for key in table.keys() & {"samples", "scale"}:
            if isinstance(table[key], str):
                table[key] = copies.get(table[key], table[key])
        if "material" in table:
            table["material"] = [copies[name] for name in table["material"]]
    import tomlkit  # a render starts sooner without it

    return tomlkit.dumps(data)


def copy_files(preset: Preset, folder: Path) -> None:
    """The files that the preset names, under the same names in `folder`. None replaces a file that differs."""
    copies = {
        folder / name.replace("\\", "/") / file.relative_to(preset.file(name)): file
        for name in preset.file_names.values()
        for file in preset.files(name)
    }
    for copy, file in copies.items():
        if not copy.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"The copy of {file} would lie outside {folder}. Name it from the preset's own folder.")
        if copy.exists() and not filecmp.cmp(file, copy, shallow=False):
            raise UserError(f"The preset needs {file}, and {copy} is another file. Copy it into another folder.")
    for copy, file in copies.items():
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            with replacing(copy) as draft:
                shutil.copyfile(file, draft)


def _copy(preset: Preset, name: str, folder: Path) -> str:
    if is_scala(name):  # as it was read, since the file may have been edited since
        scale = preset.scale(name)
        file, text = f"{scale.name}.scl", scala_text(scale)
        return _kept(folder, file, text, lambda home: (home / file).write_text(text, encoding="utf-8"))
    source = preset.file(name)
    files = {file.relative_to(source.parent).as_posix(): file for file in preset.files(name)}

    def fill(home: Path) -> None:
        for relative, file in files.items():
            (home / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, home / relative)

    listing = [(relative, file.stat().st_size, file.stat().st_mtime_ns) for relative, file in files.items()]
    return _kept(folder, source.name, listing, fill)


def _kept(folder: Path, name: str, fingerprint: object, fill: Callable[[Path], object]) -> str:
    """The new name of something that `fill` writes, unless the folder already has it."""
    home = folder / FILES / hashlib.sha256(repr((name, fingerprint)).encode()).hexdigest()[:12]
    if not home.exists():
        home.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent, prefix=".") as draft:  # so that none is ever half there
            (whole := Path(draft, home.name)).mkdir()
            fill(whole)
            whole.rename(home)
    return f"{FILES}/{home.name}/{name}"
