"""The ensemble learner: a weight for each situation, learned from what a call would have added to the group."""

from random import Random
from typing import Any

from ttaudio.turns.learner import Learner, Outcome
from ttaudio.turns.roster import Roster

EARLY = "early"  # someone has not had a turn since mine
DUE = "due"  # everyone has
CONTENDING = "contending"  # I am due, and the last sound was a clash
BEHIND = "behind"  # I came due while others were still sorting out a clash
RATES = {EARLY: 3.0, DUE: 7.0, CONTENDING: 0.38, BEHIND: 0.65}
CONTENDING_DECAY = 0.05  # the number of rivals changes, so this weight must not harden
BOUND = 14.0  # of the log odds, so that a large crowd leaves a settled agent as sure as a small one
FIRST_SPREAD = 0.05
CROWD_RISE, CROWD_FALL, CROWD_BOUND = 0.28, 0.17, 6.0
UNEASE, EASY_SILENCES = 0.7, 2  # each further silence makes an agent that is due this much keener
CLASH_WORTH = -0.14  # waiting would have let a solo through, unless there were several rivals
CONTEST_SILENCES = 10  # after this many, whoever clashed has given up


class EnsembleLearner(Learner):
    def __init__(self, me: str, rng: Random, *, grace: int = 4) -> None:
        """`grace` is how many open steps a person who takes turns is given to begin."""
        self._me, self._rng, self._grace = me, rng, grace
        self.forget()

    def forget(self) -> None:
        self.weights = {situation: self._rng.gauss(0, FIRST_SPREAD) for situation in RATES}
        self.roster = Roster(self._me)
        self.crowd = 0.0  # the part of the reflex that adapts: it inhibits more as the air gets more crowded
        self._contest = 0  # silences that may still pass before the last clash is over
        self._clashed = self._rival = False
        self._waited = self._silences = 0

    @property
    def situation(self) -> str:
        if not self.roster.due:
            return EARLY
        if self._contest and not self._rival:
            return BEHIND
        return CONTENDING if self._clashed else DUE

    def log_odds(self, step: int) -> float:
        if not self.roster.due:
            return self.weights[EARLY] - self.crowd
        return self.weights[self.situation] - self.crowd + UNEASE * max(0, self._silences - EASY_SILENCES)

    def hear(self, step: int, outcome: Outcome, pace: float) -> None:
        called, sounds, who, human = outcome
        if human and who:
            self.roster.note_person(who)
            self._waited = 0
            return
        # In a settled choir most agents are early, and sure already of what another's solo would teach them.
        if pace and (sounds != 1 or called or self.roster.due or self.weights[EARLY] > -BOUND):
            self._learn(outcome, pace)
        self._silences = 0 if sounds else min(self._silences + 1, CONTEST_SILENCES)
        if sounds == 1:
            # The first solo after a clash leaves at least one rival still waiting.
            self._contest = CONTEST_SILENCES if self._clashed else 0
            self._rival &= not called
            self._clashed, self._waited = False, 0
            if who is None:
                self.roster.pass_over(silent=False)
            else:
                self.roster.note(who)
        elif sounds:
            self.crowd = min(CROWD_BOUND, self.crowd + CROWD_RISE)
            self._rival = called or self.situation in (DUE, CONTENDING)
            self._contest, self._clashed = CONTEST_SILENCES, True
        else:
            self._hear_silence()

    def presence(self, step: int) -> dict[str, float]:
        return self.roster.presence()

    def expected(self) -> str | None:
        return self.roster.next

    def memory(self) -> dict[str, Any]:
        return {"weights": dict(self.weights), "crowd": self.crowd, "roster": self.roster.memory()}

    def recall(self, memory: dict[str, Any]) -> None:
        self.weights = {situation: float(memory["weights"][situation]) for situation in RATES}
        self.crowd = float(memory["crowd"])
        self.roster.recall(memory["roster"])

    def _learn(self, outcome: Outcome, pace: float) -> None:
        situation = self.situation
        weight = self.weights[situation]
        change = RATES[situation] * self._advantage(outcome)
        if situation == CONTENDING:
            change -= CONTENDING_DECAY * weight
        self.weights[situation] = max(-BOUND, min(BOUND + self.crowd, weight + pace * change))

    def _advantage(self, outcome: Outcome) -> float:
        """The worth of calling less the worth of waiting, as far as the step reveals both."""
        rivals = outcome.sounds - outcome.called
        if rivals == 0:
            return self.roster.worth(self._me)
        if outcome.called:
            return CLASH_WORTH
        if rivals > 1:
            return 0
        # A solo that my call would have spoiled. One out of turn is no loss, but if I am early too, neither is mine.
        return -1 if self.roster.worth(outcome.who) > 0 or not self.roster.due else 1

    def _hear_silence(self) -> None:
        self.crowd = max(0.0, self.crowd - CROWD_FALL)
        if self._contest:
            self._contest -= 1
            self._clashed &= self._contest > 0
            return
        self._waited += 1
        if self._waited > self._grace * self.roster.awaited:
            self._waited = 0
            self.roster.pass_over(silent=True)
