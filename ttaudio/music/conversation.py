"""`converse`: the agents wait for the end of a person's phrase, and share a reply among themselves."""

from bisect import bisect
from collections import deque
from collections.abc import Collection
from itertools import pairwise
from math import cos, tau
from typing import Any

from ttaudio.hearing.heard import Heard
from ttaudio.music.choir import Choir
from ttaudio.music.clock import Clock
from ttaudio.music.manner import BREATH, OWN, Manner, Material
from ttaudio.music.reply import reply
from ttaudio.percepts.key import KeyFinder
from ttaudio.percepts.pauses import Phrasing
from ttaudio.settings.preset import People
from ttaudio.turns.agent import SURE, Agent, Moment
from ttaudio.turns.gestures import Note
from ttaudio.turns.group import PLAIN
from ttaudio.turns.rapport import Rapport

# The agents perceive the chance that more is coming as one of these bands, and learn which bands are fit for a call.
BANDS = 0, 0.02, 0.04, 0.16, 0.3, 0.5, 1
CUES = [f"more coming: under {high:.0%}" for high in BANDS[1:]]
LONGEST_PHRASE, LONGEST_REPLY = 32, 10.0  # notes, seconds
WAIT = 4.0  # seconds left for the person after a reply or an invitation
FIRST_WAIT = 0.3
INVITATIONS, INVITATION_CALLS = 2, 3
PRACTICE = 4  # imagined pauses that go on, in each band
EARLY = [-sixth / 6 for sixth in range(5, 0, -1)]  # shares of a step by which a reply may begin before it
IN_STEP, IN_STEP_MEMORY = 0.35, 0.1  # from 0 for a person who ignores the steps, to 1 for one who is exactly on them


class Conversation(Manner):
    grace = 0.0  # the person's turn is the wait after the reply, not a place in its round
    gives_way = True

    def __init__(self, lead: Choir, clock: Clock, key: KeyFinder, settings: People) -> None:
        super().__init__(lead, clock, key, settings)
        self._phrasing: dict[str, Phrasing] = {}
        self._rapport: dict[str, Rapport] = {}
        self._stranger = Phrasing()
        self._phrase: deque[Note] = deque(maxlen=LONGEST_PHRASE)  # not yet answered
        self._last: Heard | None = None  # the latest call by anyone
        self._ended: float | None = None  # when it did
        self._cues: dict[str, None] = {}  # perceived in the present pause, which has not yet shown what it is
        self._reply: deque[Material] = deque()
        self._wait_until = FIRST_WAIT
        self._perceived = self._in_step = 0.0
        self._invitations, self._invitation_calls = INVITATIONS, 0

    def hear(self, heard: Heard) -> None:
        super().hear(heard)
        if heard.kind == "call":
            self._hear_call(heard)
        elif heard.kind == "release" and not self.sounding:
            if self._last and self._ended is None:
                self._end_note(heard.time)
            elif not self._reply:  # speech, perhaps
                self._wait_until = max(self._wait_until, heard.time + 2 * BREATH)

    def moment(self, choir: Choir) -> Moment | None:
        if self.sounding:
            return None
        if choir is self.lead:
            cue = self._perceive(choir.time)
            if self._phrase:
                return Moment(cue)
        return None if self._phrase or (not self._reply and choir.time < self._wait_until) else PLAIN

    def material(self, choir: Choir) -> Material:
        if choir is not self.lead:
            return OWN
        step = self.clock.period / choir.settings.steps
        if self._phrase:
            self._answer(step)
        if self._reply:
            material = self._reply.popleft()
            self._wait_until = choir.time + (material.steps or 1) * step + WAIT
            return material
        if self._invitations:
            self._invitation_calls += 1
            if self._invitation_calls == INVITATION_CALLS:
                self._invitations, self._invitation_calls = self._invitations - 1, 0
                self._wait_until = choir.time + WAIT * (1 if self._last else 0.5)
                return Material(steps=round(1 / step) + 1)
        return OWN

    def lateness(self, choir: Choir) -> float | None:
        """After a person who plays in free time, agents who are sure of the ending need not wait for the step."""
        if choir is not self.lead or self.sounding or not self._phrase or not self.free or self._in_step > IN_STEP:
            return None
        for early in EARLY:
            time = self.clock.time_of((choir.index + early) / choir.settings.steps)
            if time > self._perceived:
                cue = self._cue(time)
                if cue is None or any(agent.cues.fitness(cue) > SURE for agent in choir.group.agents.values()):
                    return early
        return None

    def in_play(self, now: float) -> bool:
        return self._last is not None and (self._invitations > 0 or now < self._wait_until)

    def rehearse(self, agent: Agent) -> None:
        for cue, (low, high) in zip(CUES, pairwise(BANDS), strict=True):
            every = round(2 / (low + high))  # one pause in this many goes on
            for pause in range(PRACTICE * every):
                agent.cues.learn(cue, pause % every > 0)

    def forget(self) -> None:
        self.keep_only(())

    def keep_only(self, people: Collection[str]) -> None:
        for known in self._phrasing, self._rapport, self.grounded:
            for person in [person for person in known if person not in people]:
                del known[person]

    def memory(self) -> dict[str, Any]:
        return {
            "phrasing": {person: phrasing.memory() for person, phrasing in self._phrasing.items()},
            "partners": {person: rapport.memory() for person, rapport in self._rapport.items()},
        }

    def recall(self, memory: dict[str, Any]) -> None:
        for person, notes in memory.get("phrasing", {}).items():
            self._phrasing.setdefault(person, Phrasing()).recall(notes)
        for person, learned in memory.get("partners", {}).items():
            self._rapport_with(person).recall(learned)
            self.grounded[person] = self._rapport[person].findings()

    def _hear_call(self, call: Heard) -> None:
        if self._last and self._ended is None:
            self._end_note(call.time)  # legato
        elif self._last and self._ended is not None:
            gap, person = call.time - self._ended, self._last.member
            self._reveal(fit=gap >= self._phrasing.get(person, self._stranger).ending_gap)
            if self.lead.group.learning:
                if person not in self._phrasing:
                    self._phrasing[person] = Phrasing()
                self._phrasing[person].note(self._ended - self._last.time, gap)
        self._last, self._ended = call, None
        on_step = cos(tau * self.clock.beat_at(call.time) * self.lead.settings.steps)
        self._in_step += IN_STEP_MEMORY * (on_step - self._in_step)
        self._reply.clear()
        self._invitations, self._invitation_calls = INVITATIONS, 0

    def _end_note(self, time: float) -> None:
        assert self._last
        self._ended = time
        self._phrase.append(
            Note(self._last.time, max(0.0, time - self._last.time), self._last.pitch, self._last.strength)
        )

    def _perceive(self, now: float) -> str | None:
        self._perceived = now
        if cue := self._cue(now):
            self._cues[cue] = None
        else:
            self._reveal(fit=True)
        return cue

    def _cue(self, now: float) -> str | None:
        """The cue for this point in a pause; None once it has lasted long enough to be an ending."""
        if self._last is None or self._ended is None:
            return None
        phrasing = self._phrasing.get(self._last.member, self._stranger)
        if now - self._ended >= phrasing.ending_gap:
            return None
        more = phrasing.more_coming(self._ended - self._last.time, now - self._ended)
        return CUES[bisect(BANDS, more, 1, len(CUES)) - 1]

    def _reveal(self, *, fit: bool) -> None:
        self.lead.group.reveal(self._cues, fit)
        self._cues.clear()

    def _answer(self, step: float) -> None:
        assert self._last
        phrase = [note for note in self._phrase if note.time >= self._phrase[-1].time - LONGEST_REPLY]
        self._phrase.clear()
        person, way = self._last.member, "answer"
        if self.settings.partner:
            rapport = self._rapport_with(person)
            way = rapport.respond(phrase, learning=self.lead.group.learning)
            if (findings := rapport.findings()) != self.grounded.get(person, []):
                self.grounded[person] = findings
                self.events.append({"type": "grounded", "member": person, "findings": findings})
        self.events.append({"type": "reply", "member": person, "way": way})
        register = self.lead.settings.pitches
        self._reply.extend(reply(phrase, way, key=self.key, step=step, register=register, rng=self.lead.rng))

    def _rapport_with(self, person: str) -> Rapport:
        if person not in self._rapport:
            self._rapport[person] = Rapport(self.lead.rng.randrange(2**32))
        return self._rapport[person]
