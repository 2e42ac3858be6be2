"""Keeps the clock on people's beat and bar, when it may follow them."""

from ttaudio.events import Event, Metre
from ttaudio.music.clock import Clock
from ttaudio.percepts.bars import METRES
from ttaudio.percepts.beat import CONFIDENT, Pulse
from ttaudio.percepts.people import People
from ttaudio.percepts.playing import Playing

PLAYING_ON = 6.0  # seconds, after which an unsure beat is better than none
NEAR = 0.12  # of a beat. A smaller error is mended at once; a larger one takes the next whole beat


class Timekeeper:
    def __init__(self, clock: Clock, people: People, playing: Playing, events: list[Event], *, following: bool) -> None:
        self._clock, self._people, self._playing, self._events = clock, people, playing, events
        self.following = following
        self._heard: Pulse | None = None
        self._sure = self._jumping = False
        self._metres: tuple[tuple[int, ...], tuple[int, ...]] | None = (
            None  # the piece's, and the person's in its place
        )

    def free(self, now: float) -> bool:
        """The clock may be moved to a person's tempo."""
        return self.following and not self._clock.synced(now)

    def hear(self, now: float) -> bool:
        """A person has been heard. True if that has moved the clock, so that the coming steps fall at other times."""
        clock, people = self._clock, self._people
        due = clock.time + clock.period
        pulse = self._playing.follower.pulse(due - clock.period / 2) if self.free(now) else None
        if pulse is None or pulse == self._heard or not people.sounding:
            return False
        self._heard, self._sure = pulse, pulse.confidence >= CONFIDENT or now > people.playing_since + PLAYING_ON
        if self._playing.kept is None or self._jumping or abs(pulse.time - due) > NEAR * pulse.period:
            return False
        clock.lean(now, pulse.time)
        return True

    def steer(self, now: float) -> bool:
        """Before a beat is announced. True if the clock is following a person."""
        clock, playing = self._clock, self._playing
        due, follower = clock.time + clock.period, playing.follower
        pulse = follower.pulse(due) if self._sure and self.free(now) and self._people.present else None
        playing.kept = pulse = pulse and follower.pulse(due + pulse.period / 2)
        if pulse is None:
            self._give_back_metre(due, now)
            return False
        jumping = max(abs(pulse.time - due - pulse.period), abs(60 / clock.tempo - pulse.period)) > NEAR * pulse.period
        playing.grid += self._jumping and not jumping
        self._jumping = jumping
        clock.catch(pulse.time, pulse.period, pulse.period)
        self._count(pulse, due, now)
        return True

    def _count(self, pulse: Pulse, due: float, now: float) -> None:
        """Only plain bars are heard, so a piece with any other kind keeps its own."""
        clock, place, groups = self._clock, (pulse.place - 1) % pulse.bar, (pulse.bar,)
        if clock.groups == groups:
            clock.count(place, groups)
        elif place == 0 and clock.groups in [(beats,) for beats in METRES]:
            self._metres = self._metres[0] if self._metres else clock.groups, groups
            self._change_metre(groups, due, now)

    def _give_back_metre(self, due: float, now: float) -> None:
        if self._metres and not self._people.present and self._clock.place == self._clock.bar - 1:
            (own, theirs), self._metres = self._metres, None
            if own != theirs == self._clock.groups:
                self._change_metre(own, due, now)

    def _change_metre(self, groups: tuple[int, ...], due: float, now: float) -> None:
        self._clock.count(0, groups)
        self._events.append(Metre(due, now, groups))
