"""Presence, counted in turns: who one agent believes is around, least recently heard first."""

from collections import OrderedDict
from typing import Any

MISSES_TO_FORGET = 3
ROUNDS_TO_WAIT = 2.5
HALF_LIFE_ROUNDS = 1.5
MOST_PEOPLE = 8  # with places; or a slow choir would never get through a stream of visitors
HABIT_RATE = 0.4


class Roster:
    def __init__(self, me: str) -> None:
        self._me = me
        self._turn = 0
        self._heard: OrderedDict[str, int] = OrderedDict({me: 0})  # each member's last turn
        self._misses: dict[str, int] = {}  # turns left unused since last heard
        self._idle = 0  # unused turns in a row
        self._guessed: set[str] = set()  # who I took an unidentified solo for, since my last turn
        self._punctual: dict[str, float] = {}  # how reliably each person takes the turn that is left for them
        self.next = me  # the member whose turn is longest ago
        self.due = True  # everyone else has had a turn since mine

    @property
    def awaited(self) -> float:
        """How likely the next member is a person about to take their turn."""
        return self._punctual.get(self.next, 0.0)

    def worth(self, member: str | None) -> int:
        """What a solo adds to the group's presence: nothing is gained from a member heard less than a round ago."""
        return -1 if member in self._heard and member != self.next else 1

    def note(self, member: str) -> None:
        # If the others have gone round without those I am waiting for, no silence will ever tell me they are gone.
        while self.next != member and not self.due and self._rounds_since(self.next) > ROUNDS_TO_WAIT:
            self._drop(self.next)
        self._turn, self._idle = self._turn + 1, 0
        self._heard[member] = self._turn
        if self._misses:
            self._misses.pop(member, None)
        self._heard.move_to_end(member)
        self._reordered()
        if member == self._me:
            self._guessed.clear()
        elif member in self._guessed:  # so that solo was somebody else's
            self._guessed.remove(member)
            self.pass_over(silent=False)

    def note_person(self, person: str) -> None:
        if next(reversed(self._heard)) == person:
            self._heard[person] = self._turn  # still the same turn
            return
        self._punctual[person] = self._punctual.pop(person, 1.0)
        if len(self._punctual) > MOST_PEOPLE:
            self._drop(next(iter(self._punctual)))
        if self.next == person:
            self._punctual[person] += HABIT_RATE * (1 - self._punctual[person])
        self.note(person)

    def pass_over(self, *, silent: bool) -> None:
        """A turn went by unidentified or unused. Take it to be that of whoever was next."""
        self._turn, self._idle = self._turn + 1, self._idle + 1 if silent else 0
        if self.due:
            return
        member = self.next
        self._heard.move_to_end(member)
        self._reordered()
        if member in self._punctual:
            self._punctual[member] *= 1 - HABIT_RATE
        if not silent:
            self._heard[member] = self._turn
            self._guessed.add(member)
            return
        # A run of unused turns is stronger evidence than one: many have left at once.
        self._misses[member] = self._misses.get(member, 0) + self._idle
        if self._misses[member] >= MISSES_TO_FORGET:
            self._drop(member)

    def presence(self) -> dict[str, float]:
        return {member: 0.5 ** (self._rounds_since(member) / HALF_LIFE_ROUNDS) for member in self._heard}

    def memory(self) -> dict[str, Any]:
        order = [[member, self._turn - turn] for member, turn in self._heard.items()]
        return {"order": order, "punctual": dict(self._punctual)}

    def recall(self, memory: dict[str, Any]) -> None:
        self._punctual = {person: float(share) for person, share in memory["punctual"].items()}
        order = ((str(member), self._turn - int(ago)) for member, ago in memory["order"])
        # A person has a place again once they are heard again.
        self._heard = OrderedDict(entry for entry in order if entry[0] not in self._punctual)
        self._heard.setdefault(self._me, self._turn)
        self._reordered()

    def _drop(self, member: str) -> None:
        for table in self._heard, self._misses, self._punctual:
            table.pop(member, None)
        self._reordered()

    def _reordered(self) -> None:
        self.next = next(iter(self._heard))
        self.due = self.next == self._me

    def _rounds_since(self, member: str) -> float:
        return (self._turn - self._heard[member]) / len(self._heard)
