"""The engine fed from files, as fast as it will go."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ttaudio.engine import Engine, Setup
from ttaudio.errors import UserError
from ttaudio.files.memory import read_memory
from ttaudio.files.takes import open_take
from ttaudio.music.band import OVERHEARING_LAG
from ttaudio.offline.replay import Replay, take_among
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
            recorded = take_among(inputs)
            # A recorded take stands for its microphone. Its notes are among its cues.
            heard = [recorded.microphone if recorded and path == recorded.mix else path for path in inputs]
            self._take = stack.enter_context(open_take(list(filter(None, heard)), setup.rate))
            if mix_input and not self._take.channels:
                raise UserError("There is no audio input to mix in. Give one with --input, or leave out --mix-input.")
            self._replay = Replay(recorded, setup, stack) if recorded else None
            if self._replay:
                setup, duration = self._replay.setup, self._replay.duration
            else:
                duration = setup.duration or (self._take.duration + LAST_REPLY if inputs else preset.duration)
                dry = setup.venue.model_copy(update={"round_trip": 0.0})  # a file is not heard through a room
                setup = replace(setup, block=FAST_BLOCK, duration=duration, brief_ending=bool(inputs), venue=dry)
            if preset.learning.identification == "acoustic" and setup.block > OVERHEARING_LAG * setup.rate:
                setup = replace(setup, block=min(1024, int(OVERHEARING_LAG * setup.rate)))
            if memory is None and recorded and recorded.memory:
                memory = read_memory(recorded.memory)
            self.setup = replace(setup, inputs=self._take.channels)
            self.frames = max(1, round(duration * setup.rate))
            self.engine = Engine(preset, self.setup, memory)
            stack.callback(self.engine.close)
            self._mix_input, self._open = mix_input, stack.pop_all()

    def __iter__(self) -> Iterator[Block]:
        engine, block, end = self.engine, self.setup.block, self.frames / self.setup.rate
        while (left := self.frames - engine.position) > 0:
            microphone, messages = self._take.read(block)
            add = microphone.mean(axis=1) if self._mix_input and microphone is not None else None
            speakers = None
            if self._replay:
                messages = sorted([*self._replay.cue(engine), *messages], key=lambda message: message.time)
                speakers = self._replay.speakers(block)
            sound, events = engine.process(microphone, speakers, messages, add=add)
            if engine.problems:
                raise UserError(" ".join(engine.problems))
            stems = {name: stem[:left] for name, stem in engine.stems.items()}
            yield Block(sound[:left], stems, [event for event in events if event["time"] < end])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()
