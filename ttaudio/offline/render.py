"""Rendering from Python."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from ttaudio.engine import Setup
from ttaudio.errors import UserError
from ttaudio.offline.rendition import Rendition
from ttaudio.offline.replay import choose
from ttaudio.settings.library import load_preset
from ttaudio.settings.schema import Table, validate

MAX_SAMPLES = 2**31  # 8 GiB


class Arguments(Table):
    """Their types. Ranges are checked where they apply, as for the command line."""

    preset: Path | None = Field(examples=["forest"])
    duration: float | None = Field(examples=[60])
    seed: int | None = Field(ge=0, examples=[1])
    inputs: tuple[Path, ...] = Field(examples=[["me.wav"]])
    agents: int | None = Field(examples=[8])
    learning: bool = Field(examples=[True])
    settings: dict[str, Any]
    rate: int | None = Field(examples=[48_000])
    venue: Path | None = Field(examples=["hall.toml"])
    patches: Path | None = Field(examples=["my-patches"])


@dataclass(frozen=True)
class Rendering:
    audio: np.ndarray  # (frames, channels) float32
    rate: int
    events: list[dict[str, Any]]


def render(
    preset: str | Path | None = None,
    *,
    duration: float | None = None,
    seed: int | None = None,
    inputs: Iterable[str | Path] | str | Path = (),
    agents: int | None = None,
    learning: bool = True,
    settings: Mapping[str, Any] | None = None,
    rate: int | None = None,
    venue: str | Path | None = None,
    patches: str | Path | None = None,
) -> Rendering:
    """Render a preset into memory. The options are those of `ttaudio render`; `settings` is `{"clock.tempo": 90}`.

    Unless they are given or a recorded take has its own, the preset is `forest`, the seed 0 and the rate 48000.
    """
    inputs, settings = [inputs] if isinstance(inputs, str | Path) else inputs, settings or {}
    given = validate(Arguments, locals(), "render")
    chosen = choose(given.inputs, preset, given.seed, given.rate, given.venue)
    piece = load_preset(chosen.preset, agents=given.agents, settings=given.settings.items())
    setup = Setup(
        rate=chosen.rate,
        seed=chosen.seed or 0,
        duration=given.duration,
        learning=given.learning,
        venue=chosen.venue,
        patch_folders=(given.patches,) if given.patches else (),
    )
    with Rendition(piece, setup, given.inputs) as rendition:
        shape = rendition.frames, setup.venue.space.count
        if shape[0] * shape[1] > MAX_SAMPLES:
            raise UserError("That is over 8 GiB of samples. Use `ttaudio render`, which streams to disk.")
        audio, events, done = np.empty(shape, np.float32), [], 0
        for block in rendition:
            audio[done : done + len(block.sound)] = block.sound
            events += block.events
            done += len(block.sound)
    return Rendering(audio, setup.rate, events)
