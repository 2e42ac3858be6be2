"""What a performance is asked to do."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from ttaudio.errors import UserError
from ttaudio.files import refuse_overlap
from ttaudio.io.controllers import check_target
from ttaudio.io.recording import take_files
from ttaudio.settings.library import find_preset
from ttaudio.settings.preset import Preset
from ttaudio.settings.venue import Venue, default_venue_path


def state_folder() -> Path:
    """Where the log and a gallery's memory and counts are kept."""
    return user_state_path("ttaudio")


class UnusableMemory(UserError):
    """The engine would start, but not with this memory."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    preset: Preset
    set_list: tuple[str, ...]  # names or paths for `next` to go through; the first is `preset`'s
    venue: Venue
    venue_path: Path | None = None  # where learned controllers are kept
    seed: int = 0
    duration: float | None = None
    learning: bool = True
    patch_folders: tuple[Path, ...] = ()
    unattended: bool = False
    wait: bool = False  # begin paused
    learn: tuple[tuple[str, float | None], ...] = ()  # controls to map, in turn, each with the value that it sets
    events: Path | None = None
    memory: Path | None = None
    record: Path | None = None
    record_inputs: bool = False

    def check(self) -> None:
        """Refuse now what would go wrong later. A gallery plays on without its disk, and says so."""
        for control, value in *self.learn, *((each.control, each.value) for each in self.venue.midi.controllers):
            check_target(control, value)
        if self.record and self.record.suffix.lower() != ".wav":
            raise UserError(f"A recording is WAV, which survives a power cut. Try --record {self.record.stem}.wav.")
        inputs = [self.venue_path or default_venue_path(), *map(find_preset, self.set_list)]
        outputs = [self.events, self.memory, *(take_files(self.record) if self.record else ())]
        refuse_overlap(outputs, inputs)
        for path in filter(None, (self.events, self.memory, self.record)):
            if path.is_dir() or not path.parent.is_dir() or not (self.unattended or _writable(path)):
                raise UserError(f"Cannot write {path}. Give a file's name, in a folder that exists and is writable.")


def _writable(path: Path) -> bool:
    return os.access(path if path.exists() else path.parent, os.W_OK)


@dataclass(frozen=True, kw_only=True)
class Job:
    """What one run of the engine's process is given."""

    preset: Preset
    venue: Venue
    seed: int
    duration: float | None
    learning: bool
    patch_folders: tuple[Path, ...]
    patient: bool  # wait for a missing device
    needs_card: bool  # never run on a timer instead
    memory: dict[str, Any] | None = None
    controls: list[tuple[str, float | None]] = field(default_factory=list)  # applied before the first block
    fade_in: float = 0
    streaming: bool = False  # send the blocks from the first
