"""Rendering from Python."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from pydantic import Field

from ttaudio.engine import Setup
from ttaudio.errors import UserError
from ttaudio.events import Record
from ttaudio.files.memory import held_memory
from ttaudio.offline.given import as_files, plain
from ttaudio.offline.hurrying import hurried
from ttaudio.offline.outputs import Label, Outputs, write
from ttaudio.offline.rendering import Rendering
from ttaudio.offline.rendition import Rendition
from ttaudio.offline.request import PresetSource, Request
from ttaudio.settings.preset import Preset
from ttaudio.settings.schema import Table, validate
from ttaudio.turns.learner import MakeLearner

MAX_SAMPLES = 2**31  # 8 GiB


class Arguments(Table):
    """Their types. Ranges are checked where they apply, as for the command line."""

    duration: float | None = Field(examples=[60])
    seed: int | None = Field(ge=0, examples=[1])
    agents: int | None = Field(examples=[8])
    learning: bool = Field(examples=[True])
    learner: Callable | None
    settings: dict[str, Any]
    rate: int | None = Field(examples=[48_000])
    channels: int | None = Field(examples=[8])
    venue: Path | None = Field(examples=["hall.toml"])
    patches: Path | None = Field(examples=["my-patches"])
    sound: bool = Field(examples=[True])
    stems: bool = Field(examples=[True])
    mix_input: bool = Field(examples=[True])
    workers: int | None = Field(ge=1, examples=[2])


def render(
    preset: PresetSource | None = None,
    *,
    duration: float | None = None,
    seed: int | None = None,
    inputs: Any = (),
    agents: int | None = None,
    learning: bool = True,
    learner: MakeLearner | None = None,
    memory: str | Path | Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    rate: int | None = None,
    channels: int | None = None,
    venue: str | Path | None = None,
    patches: str | Path | None = None,
    sound: bool = True,
    stems: bool = False,
    mix_input: bool = False,
    workers: int | None = None,
) -> Rendering:
    """Render a preset into memory. The options are those of `ttaudio render`; `settings` is `{"clock.tempo": 90}`.

    `preset` is a name, a path, or a dict of a preset's tables. Each of the `inputs` is a path, an array of samples at
    `rate`, `(samples, their rate)`, or a list of notes, each `(time, duration, pitch)` in seconds and MIDI numbers.
    `memory` is an earlier result's, or a file, which is then brought up to date. `learner` makes each agent's learner.
    Unless they are given or a recorded take has its own, the preset is `forest`, the seed 0 and the rate 48000.
    """
    preset, settings = plain(preset) if isinstance(preset, Mapping) else preset, plain(settings or {})
    given = {name: value for name, value in locals().items() if name in Arguments.model_fields}
    options = vars(validate(Arguments, given, "render"))
    options["settings"] = list(options["settings"].items())
    if not isinstance(preset, str | Path | Mapping | Preset | None):
        raise UserError(f"render: preset is {preset!r:.60}. Give a name, a path or a dict.")
    if not isinstance(memory, str | Path | Mapping | None):
        raise UserError(f"render: memory is {memory!r:.60}. Give a path, or the `memory` of an earlier result.")
    kept = Path(memory) if isinstance(memory, str | Path) else None
    with hurried(), TemporaryDirectory() as folder, held_memory(kept) as recalled:
        files = as_files(inputs, options["rate"] or Setup.rate, Path(folder))
        recalled = deepcopy(dict(memory)) if isinstance(memory, Mapping) else recalled
        rendition, read = Request(preset=preset, inputs=files, **options).open(recalled, default_seed=0)
        with rendition:
            Outputs(memory=kept).refuse(Label.of(rendition, read))
            (audio, *parts), events = _gathered(rendition)
            label, learned = Label.of(rendition, read), rendition.engine.memory()
        write(label, [], Outputs(memory=kept), lambda: learned)
    return Rendering(audio, label.rate, events, dict(zip(label.stems, parts, strict=True)), learned, label)


def _gathered(rendition: Rendition) -> tuple[list[np.ndarray], list[Record]]:
    """The mix and each stem, and the events."""
    count, channels, _ = rendition.studio.shape
    frames = rendition.frames if rendition.sound else 0
    if count * frames * channels > MAX_SAMPLES:
        raise UserError("That is over 8 GiB of samples. Use `ttaudio render`, which streams to disk.")
    sounds, events, done = [np.empty((frames, channels), np.float32) for _ in range(count)], list[Record](), 0
    for block in rendition:
        for sound, more in zip(sounds, block.sounds, strict=False):
            if done + block.frames > len(sound):  # a form that plays once has lasted longer than expected
                sound.resize((done + block.frames, channels), refcheck=False)
            sound[done : done + block.frames] = more
        events += block.events
        done += block.frames
    return [sound[:done] for sound in sounds], events
