"""Gathers the evidence that the pitch has settled: a voice scoops up to its note, and a string starts with noise."""

from cmath import rect
from math import exp, tau

from ttaudio.hearing.audio.pitch import Estimate

FORGETTING = 0.08  # of the evidence and the novelty, each hop
FOLLOWING = 0.77  # of the way to each new estimate
LEAD = 0.55  # hops by which an estimate lags a gliding pitch
GLIDE_COST = 0.32  # of the evidence, for each hop that moves by the whole tolerance
RIVAL_COST = 0.5  # of the evidence, for each hop that is more than a semitone away
TUNING_PULL = 0.8
TUNING_RATE = 0.0015  # a hop: a few seconds of settled notes
CONCERT_TUNING = 0.7  # how far we begin by expecting A = 440


class Settling:
    """`evidence` grows while the estimates agree and hold still. `pitch` is never rounded to any scale."""

    def __init__(self) -> None:
        self.pitch = self.evidence = self.novelty = self.since = 0.0
        self._smooth = 0.0
        self._tuning = complex(CONCERT_TUNING)  # the angle is the performer's tuning; the length, how well it is kept

    def hear(self, now: float, estimate: Estimate, *, tolerance: float, trust: float) -> bool:
        """Whether this estimate carries on the same pitch. `tolerance` is in semitones a hop."""
        self.evidence *= 1 - FORGETTING
        self.novelty *= 1 - FORGETTING
        move = estimate.pitch - self._smooth
        if abs(move) >= 1 or not estimate.support:
            self.evidence *= 1 - RIVAL_COST
            if estimate.majority >= self.evidence:
                self.pitch = self._smooth = estimate.pitch
                self.evidence, self.novelty, self.since = 0.0, estimate.novelty, now
            return False
        glide = (move / tolerance) ** 2
        self.evidence *= 1 - min(1, GLIDE_COST * glide)
        if glide > 1:
            self.since = now
        self.evidence += trust * estimate.majority / (1 + glide) ** 2
        self.novelty = max(self.novelty, estimate.novelty)
        self.pitch = estimate.pitch + LEAD * move
        self._smooth += FOLLOWING * move
        if self.evidence > 1:
            self._tuning += TUNING_RATE * (rect(1, tau * self._smooth) - self._tuning)
        return True

    @property
    def conviction(self) -> float:
        """The evidence, counted higher on one of the performer's own semitones than on the way between two."""
        return self.evidence * exp(TUNING_PULL * (self._tuning * rect(1, -tau * self.pitch)).real)
