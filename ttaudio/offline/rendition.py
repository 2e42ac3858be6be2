"""The engine fed from files, as fast as it will go."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ttaudio.engine import Engine, Setup, studio_for
from ttaudio.errors import UserError
from ttaudio.events import Record
from ttaudio.files.material import load_material
from ttaudio.files.memory import read_memory
from ttaudio.files.samples import load_samples
from ttaudio.files.takes import open_take
from ttaudio.hearing.heard import Message
from ttaudio.music.attention import OVERHEARING_LAG
from ttaudio.music.form import expected_seconds
from ttaudio.offline.replay import Replay, take_among
from ttaudio.offline.stretches import Step, sounded, worth_dividing
from ttaudio.settings.preset import Preset
from ttaudio.sound.agenda import FAST_BLOCK
from ttaudio.sound.master import Master
from ttaudio.sound.patches import find_patch
from ttaudio.sound.sampler import PREFIX
from ttaudio.sound.tone import LONGEST_CALL

LAST_REPLY = 4.0  # seconds after a person's take
LONGEST_HELD = 30.0  # seconds: longer than any agent holds a call. Only a person cuts one short as it rings on
LONGEST_FORM = 1.5  # times its expected length, since it may wait for a player
RATES = range(8000, 192_001)


class Block(NamedTuple):
    frames: int
    sounds: list[np.ndarray]  # the mix and then each stem, valid until the next block; none if no sound is wanted
    events: list[Record]


class Rendition:
    """`setup` gives the rate, seed, venue and so on; what depends on the inputs is filled in here.

    `frames` is its length. For a form that plays once, that is an estimate until the last block has come.
    """

    def __init__(
        self,
        preset: Preset,
        setup: Setup,
        inputs: Sequence[Path] = (),
        *,
        memory: dict[str, Any] | None = None,
        mix_input: bool = False,
        workers: int | None = None,
    ) -> None:
        if setup.rate not in RATES:
            raise UserError(f"The rate {setup.rate} is outside {RATES[0]} to {RATES[-1]} Hz. Try 48000.")
        if setup.duration is not None and not 0 < setup.duration < np.inf:
            raise UserError(f"The duration {setup.duration} is not a length of time. Try 60.")
        self.sound, self._inputs, self._mix_input, self._workers = setup.sound, inputs, mix_input, workers
        with ExitStack() as stack:
            recorded = take_among(inputs)
            # A recorded take stands for its microphone. Its notes are among its cues.
            heard = [recorded.microphone if recorded and path == recorded.mix else path for path in inputs]
            self._take = stack.enter_context(open_take(list(filter(None, heard)), setup.rate))
            if mix_input and not self._take.channels:
                raise UserError("There is no audio input to mix in. Give one with --input, or leave out --mix-input.")
            self._replay = Replay(recorded, setup, stack) if recorded else None
            setup = self._replay.setup if self._replay else self._timed(preset, setup)
            seconds = self._replay.duration if self._replay else setup.duration
            self._last = max(1, round(seconds * setup.rate)) if seconds else None
            self.frames = self._last or round(expected_seconds(preset) * setup.rate)
            if memory is None and recorded and recorded.memory:
                memory = read_memory(recorded.memory)
            self.setup = self._equipped(preset, setup)
            self.engine = stack.enter_context(closing(Engine(preset, self.setup, memory)))
            self._open = stack.pop_all()

    @property
    def most_frames(self) -> int:
        return self._last or round(LONGEST_FORM * self.frames)

    def _timed(self, preset: Preset, setup: Setup) -> Setup:
        duration = setup.duration
        if not duration and preset.form.repeat:
            duration = self._take.duration + LAST_REPLY if self._inputs else preset.duration
        dry = setup.venue.model_copy(update={"round_trip": 0.0})  # a file is not heard through a room
        return replace(setup, block=FAST_BLOCK, duration=duration, brief_ending=bool(self._inputs), venue=dry)

    def _equipped(self, preset: Preset, setup: Setup) -> Setup:
        """The engine makes the sound itself only where the agents listen to it, or where nothing is gained apart."""
        overheard = preset.learning.identification == "acoustic"
        if overheard and setup.block > OVERHEARING_LAG * setup.rate:
            setup = replace(setup, block=min(1024, int(OVERHEARING_LAG * setup.rate)))
        samples = load_samples(preset) if self.sound or overheard else {}
        setup = replace(setup, inputs=self._take.channels, material=load_material(preset), samples=samples)
        self.studio = studio_for(preset, setup)
        for patch in self.studio.voices:  # named now, though a worker or nobody may play it
            if not patch.startswith(PREFIX):
                find_patch(patch, self.studio.patch_folders)
        as_played = self._replay is not None  # a take's samples are to be those that were heard, to the bit
        return replace(
            setup, sound=overheard or (self.sound and (as_played or not worth_dividing(self.studio, self.frames)))
        )

    def __iter__(self) -> Iterator[Block]:
        if self.setup.sound:
            blocks = self._played()
        elif self.sound:
            blocks = self._in_stretches()
        else:
            blocks = (Block(step.frames, [], step.events) for step in self._decided())
        return self._open.enter_context(closing(blocks))

    def _played(self) -> Generator[Block]:
        engine = self.engine
        for begin, microphone, speakers, messages in self._heard():
            add = microphone.mean(axis=1) if self._mix_input and microphone is not None else None
            sound, events = engine.process(microphone, speakers, messages, add=add)
            if engine.problems:
                raise UserError(" ".join(engine.problems))
            frames, events = self._before_the_end(begin, events)
            yield Block(frames, [each[:frames] for each in (sound, *engine.stems.values()) if self.sound], events)

    def _decided(self) -> Iterator[Step]:
        for begin, microphone, speakers, messages in self._heard():
            orders, events = self.engine.decide(microphone, speakers, messages)
            frames, events = self._before_the_end(begin, events)
            yield Step(begin, frames, orders, events)

    def _in_stretches(self) -> Generator[Block]:
        studio, master = self.studio, Master(self.studio)
        # The agents hear far ahead of the sound, so the take is read again for the mix.
        mixed = self._open.enter_context(open_take(self._inputs if self._mix_input else (), studio.rate))
        cut_within = LONGEST_CALL if self._inputs else LONGEST_HELD
        for step, buses in sounded(studio, self._decided(), cut_within=cut_within, workers=self._workers):
            microphone, _ = mixed.read(studio.block)
            sound = master.finish(
                step.begin, step.orders, buses, None if microphone is None else microphone.mean(axis=1)
            )
            yield Block(step.frames, [each[: step.frames] for each in (sound, *master.stems.values())], step.events)

    def _heard(self) -> Iterator[tuple[int, np.ndarray | None, np.ndarray | None, list[Message]]]:
        """Where each block begins, and the microphone, the loudspeakers and the notes in it."""
        engine, block = self.engine, self.setup.block
        while self._last is None or engine.position < self._last:
            microphone, messages = self._take.read(block)
            speakers = None
            if self._replay:
                messages = sorted([*self._replay.cue(engine), *messages], key=lambda message: message.time)
                speakers = self._replay.speakers(block)
            yield engine.position, microphone, speakers, messages

    def _before_the_end(self, begin: int, events: list[Record]) -> tuple[int, list[Record]]:
        """How much of the last block, and which of its events, belong to the render."""
        if not self._replay and (ends := self.engine.last_sample):
            self.frames = self._last = min(self._last or ends, ends)
        if self._last is None:
            return self.setup.block, events
        end = self._last / self.setup.rate
        return min(self.setup.block, self._last - begin), [event for event in events if event["time"] < end]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()
