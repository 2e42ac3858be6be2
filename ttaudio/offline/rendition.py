"""The engine fed from files, as fast as it will go."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ttaudio.engine import Engine, Setup
from ttaudio.errors import UserError
from ttaudio.io.recording import recorded_take
from ttaudio.io.takes import Take, open_take
from ttaudio.music.piece import OVERHEARING_LAG
from ttaudio.settings.preset import Preset
from ttaudio.sound.synthesizer import FAST_BLOCK

LAST_REPLY = 4.0  # seconds after a person's take
RATES = range(8000, 192_001)


class Block(NamedTuple):
    """The arrays are valid until the next block."""

    sound: np.ndarray
    stems: dict[str, np.ndarray]
    events: list[dict[str, Any]]


class Rendition:
    """`setup` gives the rate, seed, venue and so on; what depends on the inputs is filled in here."""

    def __init__(
        self,
        preset: Preset,
        setup: Setup,
        inputs: Sequence[Path] = (),
        *,
        memory: dict[str, Any] | None = None,
        mix_input: bool = False,
    ) -> None:
        if setup.rate not in RATES:
            raise UserError(f"The rate {setup.rate} is outside {RATES[0]} to {RATES[-1]} Hz. Try 48000.")
        if setup.duration is not None and not 0 < setup.duration < np.inf:
            raise UserError(f"The duration {setup.duration} is not a length of time. Try 60.")
        with ExitStack() as stack:
            self._take = stack.enter_context(open_take(input_files(inputs), setup.rate))
            if mix_input and not self._take.channels:
                raise UserError("There is no audio input to mix in. Give one with --input, or leave out --mix-input.")
            # Only a recorded take has loudspeakers in its microphone, and a delay between the two.
            recorded = next(filter(None, map(recorded_take, inputs)), None)
            self._speakers: Take | None = None
            if recorded and self._take.channels:
                self._speakers = stack.enter_context(open_take([recorded.mix], setup.rate))
                self._played = np.zeros((recorded.delay, self._speakers.channels), np.float32)
            acoustic = preset.learning.identification == "acoustic"
            duration = setup.duration or (self._take.duration + LAST_REPLY if inputs else preset.duration)
            self.setup = replace(
                setup,
                block=min(1024, int(OVERHEARING_LAG * setup.rate)) if acoustic else FAST_BLOCK,
                duration=duration,
                brief_ending=bool(inputs),
                inputs=self._take.channels,
                echo=self._speakers.channels if self._speakers else 0,
                venue=setup.venue if recorded else setup.venue.model_copy(update={"round_trip": 0.0}),
            )
            self.frames = max(1, round(duration * setup.rate))
            self.engine = Engine(preset, self.setup, memory)
            stack.callback(self.engine.close)
            self._mix_input, self._open = mix_input, stack.pop_all()

    def __iter__(self) -> Iterator[Block]:
        engine, block, end = self.engine, self.setup.block, self.frames / self.setup.rate
        while (left := self.frames - engine.position) > 0:
            microphone, messages = self._take.read(block)
            add = microphone.mean(axis=1) if self._mix_input and microphone is not None else None
            sound, events = engine.process(microphone, self._next_played(), messages, add=add)
            if engine.problems:
                raise UserError(" ".join(engine.problems))
            stems = {name: stem[:left] for name, stem in engine.stems.items()}
            yield Block(sound[:left], stems, [event for event in events if event["time"] < end])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def _next_played(self) -> np.ndarray | None:
        mix = self._speakers.read(self.setup.block)[0] if self._speakers else None
        if mix is None:
            return None
        played, self._played = np.split(np.concatenate([self._played, mix]), [len(mix)])
        return played


def input_files(inputs: Sequence[Path]) -> list[Path]:
    """A recorded take stands for the inputs that were recorded with it."""
    takes = zip(inputs, map(recorded_take, inputs), strict=True)
    return [file for path, take in takes for file in (take.inputs if take else [path])]
