"""A controller that was just learned, written into the venue file. Nothing that a person typed there is lost."""

import re
import tomllib
from functools import partial
from pathlib import Path

import tomlkit
from tomlkit.items import AoT, Array

from ttaudio.settings.venue import Controller, edit_venue

HEADING = re.compile(r"""\s*\[\[\s*["']?midi["']?\s*\.\s*["']?controllers["']?\s*\]\]""")


def keep_controller(path: Path, new: Controller) -> None:
    """It takes over from any mapping of the same knob or the same control."""
    edit_venue(path, partial(_with_controller, new))


def _displaces(new: Controller, table: dict) -> bool:
    old = Controller.model_validate(table)
    same_knob = (old.kind, old.channel, old.number) == (new.kind, new.channel, new.number)
    return same_knob or (old.control, old.value, old.target) == (new.control, new.value, new.target)


def _with_controller(new: Controller, text: str) -> str:
    tables = tomllib.loads(text).get("midi", {}).get("controllers", [])
    displaced, settings = [_displaces(new, table) for table in tables], new.model_dump(exclude_defaults=True)
    document = tomlkit.parse(text)
    midi = document.get("midi", {})
    if isinstance(midi, tomlkit.items.InlineTable):
        midi.setdefault("controllers", [])
    if "controllers" not in midi or isinstance(midi["controllers"], AoT):
        return _among_tables(text, displaced, f"\n[[midi.controllers]]\n{tomlkit.dumps(settings).rstrip()}")
    _replace_in_list(midi["controllers"], displaced, settings)
    return tomlkit.dumps(document)


def _among_tables(text: str, displaced: list[bool], table: str) -> str:
    """It follows the last one. A displaced table stays as a comment, so the remarks around it still make sense."""
    lines, fates = text.rstrip().split("\n"), iter(displaced)
    inside, goes, end = False, False, len(lines)
    for number, line in enumerate(lines):
        if line.lstrip().startswith("["):
            inside = bool(HEADING.match(line))
            goes = inside and next(fates)
        if inside and line.strip()[:1] not in ("", "#"):
            lines[number], end = f"# {line}" if goes else line, number + 1
    return "\n".join([*lines[:end], table, *lines[end:], ""])


def _replace_in_list(controllers: Array, displaced: list[bool], settings: dict) -> None:
    """For `controllers = [{...}, {...}]`, where an item that is changed in place keeps the comment on its line."""
    table = tomlkit.inline_table()
    table.update(settings)
    places = [place for place, goes in enumerate(displaced) if goes]
    if places:
        controllers[places[0]] = table
    else:
        controllers.append(table)
    for place in reversed(places[1:]):
        line = controllers.as_string()
        del controllers[place]
        for remark in re.findall(r"#\s*(.*)", line):
            if remark not in controllers.as_string():
                controllers.add_line(comment=remark)
                controllers.add_line(indent="")
