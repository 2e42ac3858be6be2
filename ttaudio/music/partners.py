"""For each person, the partner that works out how they want to be answered."""

from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING, Any

from ttaudio.events import Event, Grounded
from ttaudio.percepts.people import Person

if TYPE_CHECKING:
    from ttaudio.turns.rapport import Rapport


class Partners:
    """A remembered partner is woken only when a piece has use for it, and is otherwise kept as it was."""

    def __init__(self, seed: int) -> None:
        self._rng = Random(f"{seed}/partners")
        self.awake: dict[str, Rapport] = {}
        self.asleep: dict[str, Any] = {}
        self.grounded: dict[str, list[str]] = {}

    def respond(self, person: Person, now: float, *, learning: bool) -> list[Event]:
        """Sets the way in which the person's phrase will be answered. Returns any news."""
        rapport = self._with(person.name)
        person.way = rapport.respond(person.notes, learning=learning)
        findings = rapport.findings()
        if findings == self.grounded.get(person.name, []):
            return []
        self.grounded[person.name] = findings
        return [Grounded(now, now, person.name, tuple(findings))]

    def wake(self) -> None:
        for name in list(self.asleep):
            self.grounded[name] = self._with(name).findings()

    def keep_only(self, kept: Callable[[str], bool]) -> None:
        for table in self.awake, self.asleep, self.grounded:
            for name in [name for name in table if not kept(name)]:
                del table[name]

    def _with(self, name: str) -> "Rapport":
        from ttaudio.turns.rapport import Rapport  # other pieces start sooner without it

        if name not in self.awake:
            self.awake[name] = Rapport(self._rng.randrange(2**32))
            if name in self.asleep:
                self.awake[name].recall(self.asleep.pop(name))
        return self.awake[name]
