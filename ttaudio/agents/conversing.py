"""The forecasts of a conversation: when people have finished, how long they will leave, and when to support a reply."""

from math import inf
from random import Random
from typing import Any

from ttaudio.agents.forecast import Forecast
from ttaudio.agents.moment import FIT, OWN, UNFIT, Moment, Outlook, Wish
from ttaudio.agents.repertoire import Repertoire
from ttaudio.agents.replies import next_in_reply
from ttaudio.agents.rooms import Rooms
from ttaudio.events import Call, Note, Release
from ttaudio.percepts.people import STAY, Person
from ttaudio.turns.floor import Floor

# Seconds.
SHORTEST_REPLY, LONGEST_REPLY = 1.5, 8.0
STUB = 1.2  # a reply that is cut off sooner was a clash, and no turn
SHORTEST_TURN = 0.5
CLEARANCE = 0.45  # left between a reply's end and the person's likely return
WAIT = 4.0  # left to a stranger after a reply or an invitation
LAPSE = 8.0  # after which a reply that could not be given, as in a pause, is no longer owed
FIRST_WAIT = 0.3
AFTER_SPEECH = 0.9
LONGEST_HOLD = 0.8  # of a call that is being supported
EARLIEST = 0.25  # the share of its wait by which a reply may begin early, to be on a step
SPAN = 1.2  # a reply's length, over the phrase's
THINKING = 1.3  # a person is left this many times the longest that they have lately taken
IN_STEP = 0.35  # a person who keeps to the steps this well is answered on one
INVITATIONS, INVITATION_CALLS = 2, 3


class PhraseForecast(Forecast):
    """After a phrase comes a reply, then room for people, then two invitations, and then the choir's own music."""

    name = "phrases"

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.floor, self.rooms = Floor(), Rooms()
        self.resume()

    def resume(self) -> None:
        self._person: Person | None = None  # who called last
        self._ended, self._wait, self._phrase = inf, 0.0, 0.0  # their last release, its wait, and its phrase's length
        self._ready = inf  # when that silence will be longer than a breath, and than others take to begin
        self._answered = inf  # when the reply to them began
        self._until = -inf  # when it should be over
        self._quiet_until = FIRST_WAIT
        self._own_calls = 0  # the choir's, since then

    def hear(self, heard: Call | Note | Release, moment: Moment) -> None:
        match heard:
            case Call(human=True):
                self._hear_person(heard, moment)
            case Call(choir=moment.choir):
                self._hear_choir(heard.time, moment)
            case Release() if self._person and heard.member == self._person.name:
                self._ended, self._wait, self._phrase = heard.time, self._person.wait, heard.time - self._person.began
                self._ready = heard.time + max(self.rooms.breath(heard.member), self.floor.wait(moment.people.present))

    def timing(self, moment: Moment) -> float:
        """After playing in free time, the reply need not wait for a step."""
        if self._person is None or self._answered < inf or not moment.free or self._person.in_step > IN_STEP:
            return moment.time
        entry = max(self._ready, moment.people.finished)
        return entry if moment.time - moment.step < entry < moment.time + moment.step / 2 else moment.time

    def outlook(self, moment: Moment) -> Outlook:
        if self._owed and moment.time > self._ready + LAPSE:
            self._answered = self._ready
        if self._person and self._owed:
            entry = max(self._ready, moment.people.finished)
            ready = moment.time + min(moment.step / 2, EARLIEST * self._wait) >= entry
            return Outlook(answers=self._person) if ready else UNFIT
        if moment.time < self._until:
            return FIT
        return FIT if moment.time >= max(self._quiet_until, moment.people.released + AFTER_SPEECH) else UNFIT

    def wish(self, moment: Moment, repertoire: Repertoire) -> Wish:
        if self._person and (self._owed or moment.time < self._until):
            until = self._reply_end(self._person, moment.time) if self._owed else self._until
            return next_in_reply(self._person, until, moment, repertoire, self.rng)
        return Wish(steps=round(1 / moment.step) + 1) if self._ends_invitation(self._own_calls + 1) else OWN

    def engaged(self, time: float) -> bool:
        inviting = self._own_calls < INVITATIONS * INVITATION_CALLS and time < self._ended + STAY
        return self._person is not None and (inviting or time < self._quiet_until)

    def forget(self) -> None:
        self.floor, self.rooms = Floor(), Rooms()

    def memory(self) -> dict[str, Any]:
        return {"floor": dict(self.floor.habits), "rooms": dict(self.rooms.silences)}

    def recall(self, memory: dict[str, Any]) -> None:
        self.floor.recall(memory["floor"])
        self.rooms.recall(memory["rooms"])

    @property
    def _owed(self) -> bool:
        return self._person is not None and self._answered == inf

    def _reply_end(self, person: Person, start: float) -> float:
        length = min(max(SPAN * self._phrase, SHORTEST_REPLY), LONGEST_REPLY)
        back = self._ended + self.rooms.least(person.name, self._phrase)
        return start + min(length, max(back - CLEARANCE - start, SHORTEST_REPLY / 2))

    def _hear_person(self, call: Call, moment: Moment) -> None:
        people, learning = moment.people, moment.learning
        silence = max(call.time - self._ended, 0.0)
        if call.time > self._answered + STUB:
            self.floor.hear_choir(people.present, learning=learning)
        # One singer may be misheard as two within a phrase, and a stray sound is nobody's turn.
        follows = silence > self._wait and self._phrase > SHORTEST_TURN and call.member in people.present
        in_turn = self.floor.hear_person(call.member, silence, learning=learning and follows)
        if self._person and learning and not in_turn and silence > self._wait:
            self.rooms.learn(self._person.name, self._phrase, silence)
        if self._person is not people[call.member]:
            for learned in self.floor.habits, self.rooms.silences:
                for name in learned.keys() - people.known.keys():
                    del learned[name]
        self._person, self._ended, self._answered, self._until = people[call.member], inf, inf, -inf
        self._ready, self._own_calls = inf, 0

    def _hear_choir(self, time: float, moment: Moment) -> None:
        if self._person and self._owed:
            self._answered, self._until = time, self._reply_end(self._person, time)
            back = self._ended + THINKING * self.rooms.longest(self._person.name)
            self._quiet_until = max(self._until + WAIT, back)
        elif time >= self._until:
            self._own_calls += 1
            if self._ends_invitation(self._own_calls):
                self._quiet_until = time + (WAIT if self._person else WAIT / 2)

    @staticmethod
    def _ends_invitation(calls: int) -> bool:
        return calls <= INVITATIONS * INVITATION_CALLS and calls % INVITATION_CALLS == 0


class SupportForecast(Forecast):
    """A step is fit while a choir that converses is singing."""

    name = "support"

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self._until = -inf

    def hear(self, heard: Call | Note | Release, moment: Moment) -> None:
        match heard:
            case Call(human=True):
                self._until = -inf
            case Call(duration=float(duration)) if heard.choir in moment.answering:
                self._until = heard.time + min(duration, LONGEST_HOLD)

    def outlook(self, moment: Moment) -> Outlook:
        return FIT if moment.time < self._until else UNFIT
