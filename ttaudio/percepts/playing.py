"""What people's playing adds up to, whoever plays it: its beat."""

from ttaudio.events import Event
from ttaudio.hearing.heard import Heard
from ttaudio.percepts.beat import BeatFollower


class Playing:
    def __init__(self) -> None:
        self.follower = BeatFollower()

    def hear(self, heard: Heard, *, learning: bool) -> list[Event]:
        """Takes all that the ears report, and returns what is news."""
        if heard.kind in ("onset", "call"):
            self.follower.hear(heard)
        return []

    def forget(self) -> None:
        self.follower = BeatFollower()
