from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ttaudio.settings.preset import Room
from ttaudio.settings.venue import Space
from ttaudio.sound.sampler import Instrument


@dataclass(frozen=True, kw_only=True)
class Studio:
    """All that a synthesizer is built from. It is plain data, so another process can build the same one."""

    rate: int
    block: int
    voices: Mapping[str, int]  # the most members that may use each patch
    room: Room
    space: Space
    ceiling: float = -1
    seed: int = 0
    patch_folders: Sequence[Path] = ()
    stems: Sequence[str] = ()
    samples: Mapping[str, Instrument] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of a block before the master: buses, channels, frames. The last bus takes what belongs to no stem."""
        return len(self.stems) + 1, self.space.count, self.block
