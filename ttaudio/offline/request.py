"""What the command and the Python function both ask for, and the rendition that it stands for."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ttaudio.agents.manners import ignored_settings
from ttaudio.engine import Setup
from ttaudio.files.recording import RecordedTake
from ttaudio.offline.rendition import Rendition
from ttaudio.offline.replay import take_among
from ttaudio.settings.library import find_preset, load_preset
from ttaudio.settings.preset import Preset
from ttaudio.settings.schema import Setting, validate
from ttaudio.settings.venue import Space, Venue, load_venue
from ttaudio.turns.learner import MakeLearner

PresetSource = str | Path | Mapping[str, Any] | Preset


@dataclass(frozen=True, kw_only=True)
class Request:
    """An option that is None is as a recorded take among the inputs had it, or else has its default."""

    preset: PresetSource | None
    inputs: Sequence[Path]
    duration: float | None
    seed: int | None
    agents: int | None
    learning: bool
    settings: Sequence[Setting]
    rate: int | None
    channels: int | None
    venue: Path | None
    patches: Path | None
    sound: bool
    stems: bool
    mix_input: bool
    workers: int | None
    learner: MakeLearner | None = None

    def open(self, memory: dict[str, Any] | None, *, default_seed: int) -> tuple[Rendition, list[Path]]:
        """Also gives the files and folders that it reads, which no output may replace."""
        take = take_among(self.inputs)
        source = self.preset if self.preset is not None else take.preset if take else "forest"
        preset = load_preset(source, agents=self.agents, settings=self.settings)
        if take and self.preset is None:
            preset = preset.placed(name=take.name)  # under which its memory keeps the agents
        for sentence in ignored_settings(preset):
            logging.getLogger(__name__).warning(sentence)
        setup = Setup(
            rate=self.rate if self.rate is not None else take.conditions.rate if take else Setup.rate,
            seed=self.seed if self.seed is not None else take.conditions.seed if take else default_seed,
            duration=self.duration,
            learning=self.learning,
            venue=self._venue(take),
            patch_folders=(self.patches.resolve(),) if self.patches else (),
            sound=self.sound,
            stems=self.stems,
            learner=self.learner,
        )
        named = preset.file_names.values()
        read = [*self.inputs, *map(preset.file, named), *(path for name in named for path in preset.files(name))]
        read += filter(None, (find_preset(source) if isinstance(source, str | Path) else None, self.venue))
        rendition = Rendition(preset, setup, self.inputs, memory=memory, mix_input=self.mix_input, workers=self.workers)
        return rendition, read

    def _venue(self, take: RecordedTake | None) -> Venue:
        venue = take.conditions.venue if take and not self.venue else load_venue(self.venue)
        if self.channels is None:
            return venue
        return venue.model_copy(update={"space": validate(Space, {"channels": self.channels}, "--channels")})
