"""Rendering from Python."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ttaudio.engine import Setup
from ttaudio.errors import UserError
from ttaudio.offline.rendition import Rendition
from ttaudio.settings.library import load_preset
from ttaudio.settings.venue import load_venue

MAX_SAMPLES = 2**31  # 8 GiB


@dataclass(frozen=True)
class Rendering:
    audio: np.ndarray  # (frames, channels) float32
    rate: int
    events: list[dict[str, Any]]


def render(
    preset: str | Path = "forest",
    *,
    duration: float | None = None,
    seed: int = 0,
    inputs: Iterable[str | Path] | str | Path = (),
    agents: int | None = None,
    learning: bool = True,
    settings: Mapping[str, Any] | None = None,
    rate: int = 48_000,
    venue: str | Path | None = None,
    patches: str | Path | None = None,
) -> Rendering:
    """Render a preset into memory. The options are those of `ttaudio render`; `settings` is `{"clock.tempo": 90}`."""
    piece = load_preset(preset, agents=agents, settings=(settings or {}).items())
    setup = Setup(
        rate=rate,
        seed=seed,
        duration=duration,
        learning=learning,
        venue=load_venue(Path(venue) if venue else None),
        patch_folders=(Path(patches),) if patches else (),
    )
    paths = [Path(inputs)] if isinstance(inputs, str | Path) else list(map(Path, inputs))
    with Rendition(piece, setup, paths) as rendition:
        shape = rendition.frames, setup.venue.space.count
        if shape[0] * shape[1] > MAX_SAMPLES:
            raise UserError("That is over 8 GiB of samples. Use `ttaudio render`, which streams to disk.")
        audio, events, done = np.empty(shape, np.float32), [], 0
        for block in rendition:
            audio[done : done + len(block.sound)] = block.sound
            events += block.events
            done += len(block.sound)
    return Rendering(audio, rate, events)
