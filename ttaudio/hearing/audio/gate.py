"""Tells a gated microphone or a digital instrument from a microphone that is muted now and then."""

from ttaudio.hearing.audio.hops import hops

SHORTEST, LONGEST = hops(0.1), hops(8)  # of a sound between exact zeros: less is a glitch, and more an open microphone
SHUT = hops(0.5)


class Gate:
    """A source that gives exact zeros between its notes cannot hear the loudspeakers, and has no echo to remove."""

    def __init__(self) -> None:
        self.zeros = 0  # hops in a row
        self.found = False
        self._sound = 0  # the length of the latest run without zeros
        self._was_shut = False

    @property
    def was_open(self) -> bool:
        """Zeros that follow so long a sound are a mute switch or a pulled cable."""
        return self._sound > LONGEST

    def hear(self, sounds: bool) -> None:
        if sounds:
            self._sound, self.zeros = 1 if self.zeros else self._sound + 1, 0
            if self.was_open:
                self.found = self._was_shut = False
            return
        self.zeros += 1
        if self.zeros == SHUT:
            self.found |= self._was_shut and self._sound > SHORTEST
            self._was_shut = True
