"""The pieces of a performance: the set list, and each preset made ready to play."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ttaudio.errors import UserError
from ttaudio.settings.library import find_preset, preset_paths, user_folder
from ttaudio.settings.preset import Preset
from ttaudio.settings.values import is_scala
from ttaudio.sound.patches import find_patch

log = logging.getLogger(__name__)

Stamps = dict[Path, tuple[int, int]]  # each file's size and time, which change when it is saved


@dataclass(frozen=True)
class Piece:
    """All that an engine needs from the disk, read beforehand so that a fault in it stops no music."""

    source: str  # the preset's name or path
    preset: Preset
    samples: dict[str, Any]
    material: dict[str, Any]
    recordings: Stamps  # of the files behind those two


def prepare(source: str, preset: Preset, patch_folders: Sequence[Path], earlier: Piece | None = None) -> Piece:
    """What has not changed since an `earlier` version is not read again."""
    choirs = preset.choirs.values()
    for name in filter(None, (preset.people.voice, *(choir.patch for choir in choirs if not choir.samples))):
        find_patch(name, (user_folder("patches"), *patch_folders))
    recordings = stamps([path for name in _named(preset) if not is_scala(name) for path in preset.files(name)])
    if not _named(preset):
        return Piece(source, preset, {}, {}, recordings)
    if earlier and (earlier.recordings, _recorded(earlier.preset)) == (recordings, _recorded(preset)):
        return Piece(source, preset, earlier.samples, earlier.material, recordings)
    from ttaudio.files.material import load_material  # slow to import, and most presets name no file
    from ttaudio.files.samples import load_samples

    return Piece(source, preset, load_samples(preset), load_material(preset), recordings)


def report_ignored(preset: Preset) -> None:
    from ttaudio.agents.manners import ignored_settings  # the first sound does not wait for the agents' modules

    for sentence in ignored_settings(preset):
        log.warning("%s", sentence)


def files_of(source: str, preset: Preset) -> list[Path]:
    """The preset's own file and those that it names, as far as they exist."""
    paths = []
    with suppress(UserError):
        paths.append(find_preset(source))
    for name in _named(preset):
        with suppress(UserError, OSError):
            paths += preset.files(name)
    return paths


def stamps(paths: Sequence[Path]) -> Stamps:
    found = {}
    for path in paths:
        with suppress(OSError):
            found[path] = (about := path.stat()).st_size, about.st_mtime_ns
    return found


def _named(preset: Preset) -> set[str]:
    return set(preset.file_names.values())


def _recorded(preset: Preset) -> object:
    """An instrument is prepared for its choir's pitches."""
    return {name: (c.samples, c.samples and c.pitches, c.material) for name, c in preset.choirs.items()}


class SetList:
    """Presets' names or paths, and a place among them. It goes round."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._sources, self.place = sources, 0

    @property
    def following(self) -> str:
        return self._sources[(self.place + 1) % len(self._sources)]

    @property
    def at_end(self) -> bool:
        return self.place == len(self._sources) - 1

    def choices(self) -> dict[str, str]:
        """What `piece` may name, with its source. It is never a path, since it may come over the network."""
        choices: dict[str, str] = {}
        for source in *self._sources, *preset_paths():
            choices.setdefault(name_of(source), source)
        return choices

    def advance(self) -> str:
        self.place = (self.place + 1) % len(self._sources)
        return self._sources[self.place]

    def go_to(self, source: str) -> None:
        """A piece from outside the list keeps the place."""
        if source in self._sources:
            self.place = self._sources.index(source)


def name_of(source: str) -> str:
    return Path(source).name.removesuffix(".toml")
