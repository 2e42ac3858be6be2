"""Keeps the clock on people's beat, when it may follow one."""

from ttaudio.music.clock import Clock
from ttaudio.percepts.beat import CONFIDENT
from ttaudio.percepts.people import People
from ttaudio.percepts.playing import Playing


class Timekeeper:
    def __init__(self, clock: Clock, people: People, playing: Playing, *, following: bool) -> None:
        self._clock, self._people, self._playing, self.following = clock, people, playing, following

    def free(self, now: float) -> bool:
        """The clock may be moved to a person's tempo."""
        return self.following and not self._clock.synced(now)

    def hear(self, now: float) -> bool:
        """A person has been heard. True if that has moved the clock, so that the coming steps fall at other times."""
        return False

    def steer(self, now: float) -> bool:
        """Before a beat is announced. True if the clock is following a person."""
        pulse = self._playing.follower.pulse(now) if self.free(now) and self._people.present else None
        if pulse is None or pulse.confidence < CONFIDENT:
            return False
        self._clock.follow(pulse.time, pulse.period)
        return True
