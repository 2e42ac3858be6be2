"""The present settings as a preset of the user's own."""

import re
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from ttaudio.errors import UserError
from ttaudio.paths import replacing
from ttaudio.settings.library import preset_paths, user_folder
from ttaudio.settings.preset import Preset
from ttaudio.settings.schema import override, validate
from ttaudio.settings.tuning import KEYS

LONGEST_NAME = 48


def as_played(preset: Preset, state: dict[str, Any]) -> Preset:
    """The preset with its tempo, key, reference, following and agents as the engine's state has them."""
    controls = state["controls"]
    if "choirs" not in state:
        raise UserError("Nothing has played yet, so there are no settings to save. Try again when it sounds.")
    data = preset.model_dump(mode="json")
    override(
        data,
        {
            "clock.tempo": controls["tempo"],
            "clock.follow": bool(controls["follow"]),
            "harmony.key": KEYS[round(controls["key"])],
            "harmony.reference": controls["reference"],
        }.items(),
    )
    for name, choir in data["choirs"].items():
        choir["agents"] = state["choirs"].get(name, choir["agents"])
    return validate(Preset, data, "The present settings")


def save_preset(preset: Preset, name: str) -> Path:
    """Under a safe form of the name, numbered if need be, so that it neither replaces nor hides another preset."""
    stem = "-".join(re.findall(r"\w+", name.lower()))[:LONGEST_NAME] or "preset"
    folder = user_folder("presets")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path = _claim(folder, stem)
    except OSError as error:
        raise UserError(f"Cannot save in {folder}: {error.strerror}. Make it a folder that is writable.") from error
    try:
        with replacing(path) as draft:
            draft.write_text(tomlkit.dumps(preset.model_dump(mode="json", exclude_defaults=True)), encoding="utf-8")
    except UserError:
        path.unlink()
        raise
    return path


def _claim(folder: Path, stem: str) -> Path:
    """Makes an empty file under the first free name."""
    taken, numbers, name = preset_paths(), count(2), stem
    while True:
        if name not in taken:
            try:
                (path := folder / f"{name}.toml").touch(exist_ok=False)
            except FileExistsError:
                pass
            else:
                return path
        name = f"{stem}-{next(numbers)}"
