"""What is perceived of each person: whether they are sounding, their phrase, and when it has probably ended."""

from collections.abc import Callable
from math import cos, inf, sin, tau
from typing import Any
from zlib import crc32

from ttaudio.events import Note
from ttaudio.hearing.heard import Heard, Source
from ttaudio.percepts.figure import LONGEST_FIGURE, Figure, tune_in
from ttaudio.percepts.key import KeyFinder
from ttaudio.percepts.pauses import Pauses

STAY = 30.0  # seconds unheard, after which a person has left
LULL = 1.0  # seconds of silence that break a din
ROOM = 1.6  # seconds of silence after which nobody is playing on
SETTLING = 0.33  # seconds after its end by which a note is known
STRAY_SOUNDS, STRAY_WITHIN = 2, 4.0  # so few sounds, these seconds after a tune, are a cough and no new phrase
DISTANCE = 0.28  # people stand inside the agents' ring
GOLDEN = 0.381966  # of a circle: neighbours stand far apart, and any number spread evenly
IN_STEP_MEMORY = 0.1


class Person:
    def __init__(self, name: str) -> None:
        self.name = name
        self.pauses = Pauses()
        self.place = 0.0, 0.0
        self.pitch: float | None = None
        self.called = self.ended = -inf  # their last call's start and end; it ends at inf while it sounds
        self.believed = -inf  # when they were last heard for certain; stray sounds keep nobody here
        self.wait = 0.0  # the silence after it that probably ends the phrase
        self.in_step = 0.0  # from 0 for one who ignores the clock's steps, to 1 for one who is exactly on them
        self.began = -inf  # their present phrase, or their last
        self.notes: list[Note] = []  # its latest
        self.phrase: Figure | None = None  # the tune in those, or just before them
        self.way = "answer"  # how they seem to want it answered

    @property
    def finished(self) -> float:
        """When their phrase has probably ended, if nothing more comes."""
        return self.ended + (self.wait if self.notes else max(self.wait, SETTLING))

    def hear_call(self, call: Heard, on_step: float, *, learning: bool) -> None:
        gap = max(call.time - self.ended, 0.0)
        if learning and self.called > -inf:
            self.pauses.learn(min(self.ended, call.time) - self.called, gap)
        if gap >= self.pauses.ending_gap:
            self.began, self.notes = call.time, []
            self.phrase = self.phrase if gap < STRAY_WITHIN else None
        self.called, self.ended, self.pitch = call.time, inf, call.pitch
        self.in_step += IN_STEP_MEMORY * (on_step - self.in_step)

    def hear_release(self, time: float) -> None:
        self.ended, self.wait = time, self.pauses.wait_after(time - self.called)

    def hear_note(self, note: Note, *, musical: bool) -> Figure | None:
        """The phrase as it now stands, if there is a tune in it. A long one is heard as several."""
        if len(self.notes) == LONGEST_FIGURE:
            self.notes = self.notes[LONGEST_FIGURE * 3 // 4 :]
        self.notes.append(note if musical else Note(note.time, note.known_at, self.name, None, note.duration, 0.5))
        tune, start = tune_in(self.notes), self.notes[0].time
        if 2 * len(tune) < len(self.notes):
            self.phrase = self.phrase if len(self.notes) <= STRAY_SOUNDS else None
            return None
        # The first note tells it from a phrase that began at the same time on another day.
        key = f"{crc32(repr((self.name, self.notes[0])).encode()):08x}"
        self.phrase = Figure(key, "person", self.name, self.name, start, tune)
        return self.phrase


class People:
    def __init__(self) -> None:
        self.known: dict[str, Person] = {}
        self.present: dict[str, Person] = {}
        self.last: Person | None = None  # who called last
        self.key = KeyFinder()
        self.sounding: set[Source] = set()
        self.released = -inf  # when the last sound ended, call or not
        self.din_since = self.playing_since = inf  # when the last lull ended, and the last silence with room in it
        self.played = -inf  # when a musical note was last heard
        self.finished = -inf  # when everybody's phrase has probably ended
        self._arrivals = 0

    def __getitem__(self, name: str) -> Person:
        if name not in self.known:
            self.known[name] = Person(name)
        return self.known[name]

    def silence(self, now: float) -> float:
        return 0.0 if self.sounding else now - self.released

    def playing_on(self, now: float) -> float:
        """For how long people have played without leaving room."""
        return now - self.playing_since if self.silence(now) < ROOM and now < self.played + 4 * ROOM else 0.0

    def begin(self, heard: Heard) -> None:
        """A sound begins, which may never become a call."""
        silence = self.silence(heard.time)
        if silence > LULL:
            self.din_since = heard.time
        if silence > ROOM:
            self.playing_since = heard.time
        self.sounding.add(heard.source)

    def call(self, heard: Heard, on_step: float, *, learning: bool) -> None:
        self.last, self.finished = self[heard.member], inf
        self.last.hear_call(heard, on_step, learning=learning)

    def note(self, note: Note, *, musical: bool) -> Figure | None:
        """Returns the person's phrase as it now stands."""
        self.played = note.known_at if musical else self.played
        phrase = self[note.member].hear_note(note, musical=musical)
        self._settle()
        return phrase

    def release(self, heard: Heard) -> None:
        self.sounding.discard(heard.source)
        self.released = heard.time
        if heard.member:
            self[heard.member].hear_release(heard.time)
            self._settle()

    def arrive(self, name: str, now: float) -> bool:
        """True if they were not here already."""
        self[name].believed = now
        if name in self.present:
            return False
        angle = tau * (0.5 + GOLDEN * self._arrivals)
        self[name].place = round(DISTANCE * sin(angle), 3), round(DISTANCE * cos(angle), 3)
        self.present[name] = self[name]
        self._arrivals += 1
        return True

    def departures(self, now: float) -> list[str]:
        gone = [name for name, person in self.present.items() if person.ended < inf and now - person.believed > STAY]
        for name in gone:
            del self.present[name]
        return gone

    def keep_only(self, kept: Callable[[str], bool]) -> None:
        self.known = {name: person for name, person in self.known.items() if kept(name) or name in self.present}

    def forget(self) -> None:
        for person in self.known.values():
            person.pauses = Pauses()

    def recall(self, pauses: dict[str, Any]) -> None:
        for name, notes in pauses.items():
            self[name].pauses.recall(notes)

    def _settle(self) -> None:
        self.finished = max((each.finished for each in (*self.present.values(), self.last) if each), default=-inf)
