"""A preset written somewhere else, with the files that it names."""

import hashlib
import shutil
import tempfile
from pathlib import Path

import tomlkit

from ttaudio.settings.preset import Preset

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
    return tomlkit.dumps(data)


def _copy(preset: Preset, name: str, folder: Path) -> str:
    source, files = preset.file(name), preset.files(name)
    listing = [
        (file.relative_to(source.parent).as_posix(), file.stat().st_size, file.stat().st_mtime_ns) for file in files
    ]
    home = folder / FILES / hashlib.sha256(repr(listing).encode()).hexdigest()[:12]
    if not home.exists():
        home.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent, prefix=".") as draft:  # so that none is ever half there
            whole = Path(draft, home.name)
            whole.mkdir()
            for file in files:
                copy = whole / file.relative_to(source.parent)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)
            whole.rename(home)
    return f"{FILES}/{home.name}/{source.name}"
