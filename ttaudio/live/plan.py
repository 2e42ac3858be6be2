"""What a performance is asked to do."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from ttaudio.commands import Command
from ttaudio.controls import CONTROLS, checked_target
from ttaudio.devices.cards import fixed_count
from ttaudio.devices.controllers import check_target
from ttaudio.errors import UserError
from ttaudio.files.memory_copies import spare_of
from ttaudio.files.output_checks import refuse_misnamed, refuse_name, refuse_outputs, refuse_unwritable
from ttaudio.files.recording import take_files
from ttaudio.live.pieces import Piece, SetList, files_of, prepare
from ttaudio.paths import refuse_overlap
from ttaudio.settings.library import find_preset, load_preset
from ttaudio.settings.preset import Preset
from ttaudio.settings.venue import Venue, default_venue_path

LOG, MEMORY, COUNTS, LEVELS = "ttaudio.log", "memory.json", "counts.csv", "levels.json"  # in the state folder


def state_folder() -> Path:
    """Where the log and a gallery's memory, counts and levels are kept, unless `--state` names another."""
    return user_state_path("ttaudio")


class UnusableMemory(UserError):
    """The engine would start, but not with this memory."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    preset: Preset
    set_list: tuple[str, ...]  # names or paths for `next` to go through; the first is `preset`'s
    listed: bool = False  # the set list was given, so a piece that ends leads to the next
    agents: int | None = None  # this and the settings are already in `preset`, and hold whenever it is read again
    settings: tuple[str, ...] = ()
    watch: bool = False
    state: Path = field(default_factory=state_folder)
    venue: Venue
    venue_path: Path | None = None  # where learned controllers are kept
    seed: int = 0
    duration: float | None = None
    learning: bool = True
    patch_folders: tuple[Path, ...] = ()
    unattended: bool = False
    wait: bool = False  # begin paused
    learn: tuple[tuple[str, float | None, str | None], ...] = ()  # controls to map, with their values and targets
    events: Path | None = None
    memory: Path | None = None
    record: Path | None = None
    record_inputs: bool = False

    @cached_property
    def prepared(self) -> dict[str, Piece]:
        """The first piece and those that were listed, as they were before the show."""
        later = {source: load_preset(source) for source in self.set_list[1:] if self.listed}
        presets = later | {self.set_list[0]: self.preset}
        return {source: prepare(source, preset, self.patch_folders) for source, preset in presets.items()}

    @property
    def piece(self) -> Piece:
        return self.prepared[self.set_list[0]]

    @property
    def memory_path(self) -> Path | None:
        return self.memory or (self.state / MEMORY if self.unattended else None)

    def load(self, source: str, playing: Piece) -> Piece:
        """As it is on the disk now."""
        first = source == self.set_list[0]
        preset = load_preset(source, agents=self.agents, settings=self.settings) if first else load_preset(source)
        earlier = playing if playing.source == source else self.prepared.get(source)
        return prepare(source, preset, self.patch_folders, earlier)

    def check(self) -> None:
        """Refuse now what would go wrong later. A gallery plays on without its disk, and says so."""
        mapped = ((each.control, each.value, each.target) for each in self.venue.midi.controllers)
        for control, value, target in *self.learn, *mapped:
            check_target(control, value, target)
        for control, _, target in self.learn:
            if CONTROLS[control].target == "preset":
                checked_target(control, target, SetList(self.set_list).choices())
        fixed_count(self.venue.audio, self.venue.space)
        if self.state.exists() and not self.state.is_dir():
            raise UserError(f"{self.state} is not a folder. Give --state the name of one.")
        inputs = [
            self.venue_path or default_venue_path(),
            *map(find_preset, self.set_list),
            *(path for source, piece in self.prepared.items() for path in files_of(source, piece.preset)),
            *(self.state / name for name in (LOG, COUNTS, LEVELS)),
        ]
        for path in filter(None, (self.events, self.memory, self.record)):
            # A gallery's disk may come back, but a folder that is not there is a mistake in the name.
            (refuse_name if self.unattended and path.parent.is_dir() else refuse_unwritable)(path)
        if self.record and self.record.suffix.lower() != ".wav":
            better = self.record.with_suffix(".wav")
            raise UserError(f"A recording is WAV, which survives a power cut. Try --record {better}.")
        memory = self.memory_path
        refuse_outputs([self.events, self.memory], inputs)
        refuse_overlap([self.events], [memory, memory and spare_of(memory)])
        if self.record:  # an earlier take of that name is no obstacle, since the new one gets a number
            refuse_overlap(take_files(self.record), [*inputs, self.events, self.memory])
        refuse_misnamed({".jsonl": self.events, ".json": self.memory})


@dataclass(frozen=True, kw_only=True)
class Job:
    """What one run of the engine's process is given."""

    preset: Preset
    samples: dict[str, Any]
    material: dict[str, Any]
    venue: Venue
    seed: int
    duration: float | None
    learning: bool
    patch_folders: tuple[Path, ...]
    patient: bool  # wait for a missing device
    needs_card: bool  # never run on a timer instead
    memory: dict[str, Any] | None = None
    cues: list[Command] = field(default_factory=list)  # followed before the first block
    streaming: bool = False  # send the blocks from the first
