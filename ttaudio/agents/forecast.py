"""A forecast is what one agent expects of people. Each manner has its kind, and every kind has this shape."""

from random import Random
from typing import Any, ClassVar

from ttaudio.agents.moment import FIT, OWN, Moment, Outlook, Wish
from ttaudio.agents.repertoire import Repertoire
from ttaudio.events import Call, Note, Release


class Forecast:
    """This one expects nothing, and so finds every step fit."""

    name: ClassVar[str]  # in a memory

    def __init__(self, rng: Random) -> None:
        self.rng = rng

    def hear(self, heard: Call | Note | Release, moment: Moment) -> None:
        """People's sounds and every choir's calls, in the order in which they became known."""

    def timing(self, moment: Moment) -> float:
        """When the coming step should fall. It is due at `moment.time`."""
        return moment.time

    def outlook(self, moment: Moment) -> Outlook:
        """Asked on each step that the reflex leaves open."""
        return FIT

    def wish(self, moment: Moment, repertoire: Repertoire) -> Wish:
        """Asked once this agent has decided to call."""
        return OWN

    def engaged(self, time: float) -> bool:
        """It is taken up with a person's music, and the form should wait."""
        return False

    def resume(self) -> None:
        """Its manner is back, and it has heard nothing meanwhile."""

    def forget(self) -> None:
        """Drop what has been learned."""

    def memory(self) -> dict[str, Any]:
        return {}

    def recall(self, memory: dict[str, Any]) -> None:
        """Take up what `memory` gave."""
