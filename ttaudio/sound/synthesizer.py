"""Tones in, blocks of sound out: the voice pool, space, the room, the master gain and the limiter."""

import numpy as np

from ttaudio.sound.agenda import Agenda
from ttaudio.sound.master import Master
from ttaudio.sound.premix import Premix
from ttaudio.sound.studio import Studio


class Synthesizer(Agenda):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._block, self._premix, self._master = studio.block, Premix(studio), Master(studio)
        self.stems = self._master.stems

    def hush(self) -> None:
        """Every call, sounding or waiting, and all reverberation are gone in 10 ms."""
        super().hush()
        self._premix.hush(self.position)

    def render(self, add: np.ndarray | None = None) -> np.ndarray:
        """The next (block, channels), valid until the next call. `add` (block,) joins in the centre, with no reverb."""
        begin, orders = self.position, self.advance(self._block)
        return self._master.finish(begin, orders, self._premix.render(begin, orders), add)

    @property
    def dry(self) -> np.ndarray:
        """The last block's calls in mono, before the room and the master gain."""
        return self._premix.dry

    @property
    def problems(self) -> list[str]:
        """A sentence for each patch that has failed while playing."""
        return list(self._premix.pool.problems.values())

    def close(self) -> None:
        """Give back the voices and their pyo servers, of which a process may have only so many."""
        vars(self).pop("_premix", None)
