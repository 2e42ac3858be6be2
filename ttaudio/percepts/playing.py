"""What people's playing adds up to, whoever plays it: its beat, its cycle and its chord."""

from collections import deque

from ttaudio import events
from ttaudio.hearing.hands import CHORD_NOTES
from ttaudio.hearing.heard import Heard
from ttaudio.percepts.beat import TOGETHER_SECONDS, BeatFollower, Pulse
from ttaudio.percepts.chords import ChordFinder
from ttaudio.percepts.cycle import Cycle


class Playing:
    def __init__(self) -> None:
        self.grid = 0  # counts the times that the clock has jumped to a person's beat
        self._keys: deque[Heard] = deque(maxlen=2 * CHORD_NOTES)
        self._named: Cycle | None = None
        self.forget()

    @property
    def chord_name(self) -> str | None:
        return self.chords.chord.name if self.chords.chord else None

    def hear(self, heard: Heard, *, learning: bool, timed: bool = True) -> list[events.Event]:
        """Takes all that the ears report, and returns what is news. A cycle is none unless the agents can learn it.

        Following the beat takes much of a short block, so it is done only for a piece that is `timed` by people.
        """
        news = self.news(heard.known_at)
        if timed:
            self.follower.hear(heard)
        if heard.kind == "onset" and heard.key is not None:
            self._keys.append(heard)
        self.chords.hear(heard, self.follower.pulse(heard.time))
        cycle = self.follower.cycle
        if heard.kind != "call" or not learning or cycle is None or (self._named and self._named.is_like(cycle)):
            return news
        self._named = cycle
        return [*news, events.Cycle(heard.known_at, heard.known_at, heard.member, cycle.pattern)]

    def with_call(self, time: float) -> list[Heard]:
        """The other keys and drums of the recent call at this time, which itself gives only the first."""
        return [key for key in self._keys if 0 <= key.time - time < TOGETHER_SECONDS]

    def news(self, now: float) -> list[events.Event]:
        """A new chord is known only once all its notes have had time to come."""
        return [chord] if (chord := self.chords.change(now)) else []

    def forget(self) -> None:
        self.follower, self.chords = BeatFollower(), ChordFinder()
        self.kept: Pulse | None = None  # people's pulse, while the clock keeps it
        self._named = None
