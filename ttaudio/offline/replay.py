"""A recorded take, fed to an engine as it was fed live."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np

from ttaudio.engine import Engine, Setup
from ttaudio.errors import UserError
from ttaudio.files.cues import follow, read_cues
from ttaudio.files.recording import RecordedTake, recorded_take
from ttaudio.files.takes import open_take
from ttaudio.hearing.heard import Message


def take_among(inputs: Sequence[Path]) -> RecordedTake | None:
    takes = list(filter(None, map(recorded_take, inputs)))
    if len(takes) > 1:
        raise UserError("Only one recorded take can be replayed. For the other, give its .input.wav or .input.mid.")
    return takes[0] if takes else None


class Replay:
    """`setup` is the one asked for. Its `duration`, if it has one, takes the place of the performance's own end."""

    def __init__(self, take: RecordedTake, setup: Setup, files: ExitStack) -> None:
        was, self._recorded_rate, self._own_end = take.conditions, take.conditions.rate, not setup.duration
        self._mix = files.enter_context(open_take([take.mix], setup.rate))
        self._cues = files.enter_context(closing(read_cues(take.cues)))
        self._next = next(self._cues, None)
        self._played = np.zeros((round(was.delay * setup.rate / was.rate), self._mix.channels), np.float32)
        self.duration = setup.duration or self._mix.duration
        self.setup = replace(
            setup,
            block=ceil(was.block * setup.rate / was.rate),  # a cue can only come between blocks
            duration=setup.duration or was.duration,
            brief_ending=was.brief_ending,
            learning=setup.learning and was.learning,
            echo=self._mix.channels if was.echo else 0,
            venue=setup.venue.model_copy(update={"round_trip": was.round_trip}),
        )

    def cue(self, engine: Engine) -> list[Message]:
        """Work the engine as it was worked before its next block, and return that block's notes."""
        due = []
        while self._next and self._next[0] * engine.setup.rate <= engine.position * self._recorded_rate:
            if self._own_end or self._next[1][0] != "stop":
                due.append(self._next[1])
            self._next = next(self._cues, None)
        return follow(engine, due)

    def speakers(self, frames: int) -> np.ndarray | None:
        """What the loudspeakers played while the microphone heard its next block."""
        mix = self._mix.read(frames)[0] if self.setup.echo else None
        if mix is None:
            return None
        played, self._played = np.split(np.concatenate([self._played, mix]), [frames])
        return played
