"""The present settings as a preset of the user's own."""

import unicodedata
from itertools import count
from pathlib import Path

from ttaudio.errors import UserError
from ttaudio.paths import replacing
from ttaudio.settings.copies import preset_text
from ttaudio.settings.library import preset_paths, user_folder
from ttaudio.settings.preset import Preset

LONGEST_NAME = 48
JOINERS = "_\u200c\u200d"  # Persian and Indic words are spelled with the two invisible ones


def save_preset(preset: Preset, name: str) -> Path:
    """Under a safe form of the name, numbered if need be, so that it neither replaces nor hides another preset."""
    folder = user_folder("presets")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        text = preset_text(preset, folder)
        path = _claim(folder, _stem(name))
    except OSError as error:
        raise UserError(f"Cannot save in {folder}: {error.strerror}. Make it a folder that is writable.") from error
    try:
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")
    except UserError:
        path.unlink()
        raise
    return path


def _stem(name: str) -> str:
    """The name's words, in any script, with their combining marks."""
    letters = unicodedata.normalize("NFC", name.lower())
    words = "".join(each if unicodedata.category(each)[0] in "LMN" or each in JOINERS else " " for each in letters)
    return "-".join(words.split())[:LONGEST_NAME] or "preset"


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
