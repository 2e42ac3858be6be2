"""`interlock`: the agents learn a person's cycle, play in its gaps, and carry it on as a hocket when they stop."""

from collections import deque
from dataclasses import replace

from ttaudio.hearing.heard import Heard
from ttaudio.music.choir import Choir
from ttaudio.music.clock import Clock
from ttaudio.music.manner import OWN, Manner, Material
from ttaudio.music.reply import placed
from ttaudio.percepts.cycle import Cycle, CycleFinder
from ttaudio.percepts.key import KeyFinder
from ttaudio.settings.preset import People
from ttaudio.turns.agent import Moment
from ttaudio.turns.group import PLAIN

# What the agents perceive about a step, by whether the cycle has a stroke on it. They learn which are fit for a call.
TOGETHER = {True: "their stroke", False: "their gap"}
ORNAMENT = "a gap that they sometimes fill"
ALONE = {True: "a stroke to carry on", False: "a rest to keep"}
OVERDUE = 0.2  # seconds past their longest rest, after which a person has stopped
CATCHING_BEATS = 3  # by then the clock is on the person's grid
# Seconds that a new cycle must have lasted: a fill or a slip is no new cycle, least of all while the old one fits.
EVIDENCE, EVIDENCE_AGAINST_A_FIT = 2.5, 6.0
FITS = 0.8  # of the latest strokes
CARRIED = 120.0  # seconds that a person's cycle outlasts them
GAP_STRENGTH = 0.75  # of the person's


class Interlock(Manner):
    grace = 0.0  # the person plays across the round, not in it

    def __init__(self, lead: Choir, clock: Clock, key: KeyFinder, settings: People) -> None:
        super().__init__(lead, clock, key, settings)
        self._written = Cycle.written(settings.cycle) if settings.cycle else None
        self._finder = CycleFinder()
        self._played: Cycle | None = None
        self._found = self._struck = -float("inf")
        self._strength = 0.5
        self._first_index = 0  # a step on the choir's grid at which the cycle begins
        self._judging: tuple[float, str] | None = None  # the last step played together: its time and its cue
        self._strikes: deque[float] = deque(maxlen=4)
        self._expected: deque[bool] = deque(maxlen=10)

    @property
    def keeps_time(self) -> bool:
        return self._played is not None

    def hear(self, heard: Heard) -> None:
        if heard.kind != "call":
            return
        self._struck = heard.time
        self._strikes.append(heard.time)
        self._expected.append(self._played is not None and self._played.expects(heard.time))
        self._strength += 0.3 * (heard.strength - self._strength)
        steps = self.lead.settings.steps
        step = None if self.free else 60 / self.clock.tempo / steps
        cycle = self._finder.hear(heard.time, heard.pitch, heard.strength, step)
        if cycle is None:
            return
        known = self._played is not None and self._played.is_like(cycle)
        if not known:
            fits = sum(self._expected) >= FITS * len(self._expected)
            if cycle.evidence < (EVIDENCE_AGAINST_A_FIT if fits else EVIDENCE):
                return
            self.events.append({"type": "cycle", "member": heard.member, "pattern": cycle.pattern})
        if self.free:
            self.clock.catch(cycle.start, cycle.step * steps, cycle.step * (1 if known else steps))
        self._take_up(self._in_register(cycle))
        self._found = heard.known_at

    def moment(self, choir: Choir) -> Moment | None:
        if self._played and choir.time > self._struck + CARRIED:
            self.forget()
        if choir is not self.lead:
            return None if self._played else PLAIN
        self._judge()
        cycle = self._played or self._written
        if cycle is None:
            return PLAIN
        place = self._place(cycle)
        stroke = place in cycle.strokes
        choir.group.reveal([ALONE[stroke]], stroke)
        if self._together():
            cue = ORNAMENT if place in cycle.ornaments else TOGETHER[stroke]
            self._judging = choir.time, cue
            return Moment(cue)
        return Moment(ALONE[stroke], place if stroke else None)

    def material(self, choir: Choir) -> Material:
        cycle = self._played or self._written
        if choir is not self.lead or cycle is None:
            return OWN
        stroke = cycle.strokes.get(self._place(cycle))
        if stroke is None or self._together():
            return Material(None, 1, GAP_STRENGTH * self._strength)
        return Material(stroke.pitch, 1, stroke.strength)

    def lateness(self, choir: Choir) -> float | None:
        if choir is not self.lead or self._played is None:
            return None
        stroke = self._played.strokes.get(self._place(self._played))
        return stroke.late if stroke else 0.0

    def in_play(self, now: float) -> bool:
        return self._played is not None or now < self._struck + 2

    def forget(self) -> None:
        self._take_up(None)
        self._first_index = 0

    def _take_up(self, cycle: Cycle | None) -> None:
        self._played = cycle
        for line in self.lead.lines.values():
            line.agent.cues.drop_strokes()

    def _together(self) -> bool:
        return self._played is not None and self.lead.time < self._struck + self._played.longest_rest + OVERDUE

    def _place(self, cycle: Cycle) -> int:
        """Where in the cycle the choir's next step falls: by the person's time at first, and then by counting."""
        time = self.clock.time_of(self.lead.beat)
        if cycle is self._played and time < self._found + CATCHING_BEATS * 60 / self.clock.tempo:
            self._first_index = self.lead.index - round((time - cycle.start) / cycle.step)
        return (self.lead.index - self._first_index) % cycle.steps

    def _judge(self) -> None:
        """A step later, it is known whether a call would have fallen on the person's stroke."""
        if self._judging and self._played:
            time, cue = self._judging
            hit = any(abs(strike - time) < self._played.step / 2 for strike in self._strikes)
            if hit or cue != TOGETHER[True]:  # a stroke that seems to be missing may only not have been heard yet
                self.lead.group.reveal([cue], not hit)
        self._judging = None

    def _in_register(self, cycle: Cycle) -> Cycle:
        pitched = {place: stroke.pitch for place, stroke in cycle.strokes.items() if stroke.pitch is not None}
        if not pitched:
            return cycle
        detuning = self.key.detuning
        tune = placed([round(pitch - detuning) + detuning for pitch in pitched.values()], self.lead.settings.pitches)
        moved = {place: cycle.strokes[place]._replace(pitch=pitch) for place, pitch in zip(pitched, tune, strict=True)}
        return replace(cycle, strokes=cycle.strokes | moved)
