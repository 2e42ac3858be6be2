"""What a performance is asked to do."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from ttaudio.devices.cards import fixed_count
from ttaudio.devices.controllers import check_target
from ttaudio.errors import UserError
from ttaudio.files.cues import Cue
from ttaudio.files.output_checks import refuse_misnamed, refuse_name, refuse_outputs, refuse_unwritable
from ttaudio.files.recording import take_files
from ttaudio.paths import refuse_overlap
from ttaudio.settings.library import find_preset, user_folder
from ttaudio.settings.preset import Preset
from ttaudio.settings.venue import Venue, default_venue_path
from ttaudio.sound.patches import find_patch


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
        fixed_count(self.venue.audio, self.venue.space)
        self.check_patches(self.preset)
        for path in filter(None, (self.events, self.memory, self.record)):
            # A gallery's disk may come back, but a folder that is not there is a mistake in the name.
            (refuse_name if self.unattended and path.parent.is_dir() else refuse_unwritable)(path)
        if self.record and self.record.suffix.lower() != ".wav":
            better = self.record.with_suffix(".wav")
            raise UserError(f"A recording is WAV, which survives a power cut. Try --record {better}.")
        inputs = [self.venue_path or default_venue_path(), *map(find_preset, self.set_list)]
        refuse_outputs([self.events, self.memory], inputs)
        if self.record:  # an earlier take of that name is no obstacle, since the new one gets a number
            refuse_overlap(take_files(self.record), [*inputs, self.events, self.memory])
        refuse_misnamed({".jsonl": self.events, ".json": self.memory})

    def check_patches(self, preset: Preset) -> None:
        for name in filter(None, (preset.people.voice, *(choir.patch for choir in preset.choirs.values()))):
            find_patch(name, (user_folder("patches"), *self.patch_folders))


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
    cues: list[Cue] = field(default_factory=list)  # followed before the first block
    streaming: bool = False  # send the blocks from the first
