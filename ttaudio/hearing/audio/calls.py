"""Decides, hop by hop, when one source begins, which calls it makes, and when it ends."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from ttaudio.hearing.audio.frames import Frame
from ttaudio.hearing.audio.held import HeldNote
from ttaudio.hearing.audio.hops import HOP_SECONDS
from ttaudio.hearing.audio.settling import Settling
from ttaudio.hearing.heard import Heard, Source

# Levels are in dB, times in seconds, intervals in semitones, and evidence in votes summed over hops.
STANDS_OUT = 9.0  # over the background, to begin
STANDS_OUT_OF_CROWD = 19.0
STILL_THERE = 4.0  # and to go on
ATTACK = 2.8
DEEP_ATTACK = 1.7  # out of silence; a stamp on a floor fills only the lowest band, and slowly
CLEARLY_VOICED = 2.0  # out of silence, such a sound has begun however softly
RESTRIKE, RESTRIKE_GROWTH = 3.6, 0.5  # the attack and the gain in level that repeat a pitch
SHADOW = 25.0  # so far under the last note, a sound is its breath or its damper
ONE_ATTACK = 0.045  # rises closer together than this are one
AFTER_CALL = 0.065  # a rise so soon after a call is the same note, still growing
ATTACK_LASTS = 0.145
HURRY_AFTER, HURRY = 0.105, 55.0  # the evidence needed then shrinks, by this much a second

STRUCK_EVIDENCE, STRUCK_TOLERANCE = 2.8, 0.2
OVER_RINGING, LEAP = 0.62, 3.0  # the share needed of a leap while the last note rings, and takes votes from it
LEGATO_EVIDENCE, LEGATO_TOLERANCE = 6.6, 0.13
CROWD_EVIDENCE = 16.0  # more than a spoken syllable gives
CORRECTING_EVIDENCE, UNFADED = 28.0, 4.0  # a pitch that is no longer new must be beyond doubt, and at full level
RISING = 0.05  # distrust of the pitch for each dB of attack
SMALLEST_STEP = 0.6
VIBRATO = 0.5  # a step of this size, plus the vibrato that has been heard, needs twice the evidence
NOVELTY, HARMONIC_NOVELTY = 0.31, 0.75
HARMONICS = (12, 19, 24, 28)
LEGATO_LAG = 0.02

# Strings that ring on make a spectrum that stays put but a wave that does not repeat. New notes rise little over it.
RINGS, ONE_WAVE = 0.75, 0.88  # `tonal` and `periodic`
RINGING_MEMORY, RINGING_FADE = 0.12, 1.5
RINGING_ATTACK, RINGING_GROWTH = 1.3, 1.0
STRUM_LASTS = 0.35  # a sound that is still rising may take so long to become a chord

STROKE_AFTER = 0.068
STROKE_STANDS_OUT = 10.5
STROKE_GROWTH = 3.0  # a note that is cut off clicks too, but gets no louder
STROKE_FALL, STROKE_FALL_PER_VOTE = 1.5, 16.0  # the more it seems to have a pitch, the further it must fall
# In a live room a clap hardly falls at first. It is then told by its suddenness, and by being plain noise.
SUDDEN, ECHOING_FALL, ECHOING_SUPPORT, ECHOING_TONAL = 12.0, 0.3, 0.7, 0.35

FADED = 14.0  # under the note's level
SINKING, SINKING_AFTER = 8.0, 30.0  # dB a second: slower than any room while a note lasts, and like a hall after it
REST = 8.0
VOICED, TONAL = 0.3, 0.5
HANG, SPEECH_HANG, SINGERS_WANDER = 0.06, 0.3, 0.25  # speech is full of short stops
SETTLED = 4.0
WANDER_MEMORY = 0.3

USUAL_STRENGTH, STRENGTH_RANGE, STRENGTH_MEMORY = 0.65, 40.0, 0.1


@dataclass(slots=True)
class _Attack:
    """A sound that has begun and is not yet a call."""

    time: float
    before: float
    size: float = 0.0
    over: float = 0.0
    level: float = -inf
    support: float = 0.0

    @property
    def restrikes(self) -> bool:
        return self.size > RESTRIKE and self.level > self.before + RESTRIKE_GROWTH


class Calls:
    def __init__(self, source: Source, chord: Callable[[float], tuple[float, ...]]) -> None:
        """`chord` gives the pitches of the last so many seconds."""
        self.sounding = False
        self.note = HeldNote()  # kept while it may still ring
        self.rested = -inf  # when the last call came that was plainly played or sung, or followed a rest
        self.wander = 0.0  # the share of the latest pitched sound that had not settled: high in speech
        self._source, self._chord = source, chord
        self._ringing = 0.0
        self._settling = Settling()
        self._attack: _Attack | None = None
        self._level = self._last_level = self._loudest = self._risen = self._called = self._alive = -inf
        self._usual_level: float | None = None

    @property
    def ringing(self) -> bool:
        """Several notes have lately been sounding at once."""
        return self._ringing > 0.5

    def hear(self, now: float, frame: Frame) -> list[Heard]:
        self._level -= HOP_SECONDS * (SINKING if self.sounding else SINKING_AFTER)
        if frame.tonal > RINGS:
            self._ringing += HOP_SECONDS / RINGING_MEMORY * ((frame.estimate.periodic < ONE_WAVE) - self._ringing)
        else:
            self._ringing *= 1 - HOP_SECONDS / RINGING_FADE
        if not self.sounding and frame.over < STILL_THERE:
            self.note.pitch, self._last_level, self._settling.evidence = None, frame.level, 0.0
            return []
        onset = self._onset(now, frame)
        call = self._pitched(now, frame) or self._stroke(now, frame) or self._strum(now, frame)
        decided = onset, call, self._end(now, frame)
        self._last_level = frame.level
        return [heard for heard in decided if heard]

    def strength(self, level: float) -> float:
        """It is judged against the source's own recent calls, so the input's gain does not matter."""
        usual = level if self._usual_level is None else self._usual_level
        return min(1.0, max(0.05, USUAL_STRENGTH + (level - usual) / STRENGTH_RANGE))

    def abandon(self) -> None:
        """The sound that has just begun will not become a call."""
        self._attack = None

    def release(self, time: float, now: float) -> Heard:
        self.sounding, self._attack = False, None
        return Heard("release", time, now, self._source)

    def _onset(self, now: float, frame: Frame) -> Heard | None:
        stands_out = frame.over > (STANDS_OUT_OF_CROWD if frame.crowded else STANDS_OUT)
        steals_in = not self.sounding and self.note.pitch is None and frame.estimate.majority > CLEARLY_VOICED
        thuds = frame.deep and not self.sounding and frame.attack > DEEP_ATTACK
        rises = thuds or frame.attack > (RINGING_ATTACK if self.ringing and frame.tonal > TONAL else ATTACK)
        if stands_out and (rises or steals_in) and frame.level > self._level - SHADOW:
            if now - self._risen > ONE_ATTACK and now - self._called > AFTER_CALL:
                self._attack, self._settling.evidence = _Attack(now - HOP_SECONDS, self._last_level), 0.0
            self._risen = self._alive = now
        attack = self._attack
        if attack is None:
            return None
        attack.size, attack.over = max(attack.size, frame.attack), max(attack.over, frame.over)
        attack.level = max(attack.level, frame.level)
        attack.support += 0.2 * (frame.estimate.support - attack.support)
        if self.sounding:
            return None
        self.sounding, self._level = True, frame.level
        return Heard("onset", attack.time, now, self._source, strength=self.strength(frame.level))

    def _pitched(self, now: float, frame: Frame) -> Heard | None:
        settling, attack, estimate = self._settling, self._attack, frame.estimate
        tolerance = STRUCK_TOLERANCE if attack else LEGATO_TOLERANCE
        carries_on = settling.hear(now, estimate, tolerance=tolerance, trust=1 / (1 + RISING * frame.attack))
        if self.sounding and estimate.support > VOICED:
            wanders = not self.note.is_held(now, estimate.pitch) and settling.evidence < SETTLED and frame.tonal < TONAL
            self.wander += HOP_SECONDS / WANDER_MEMORY * (wanders - self.wander)
        if carries_on and frame.over > STANDS_OUT and settling.conviction > self._evidence_needed(now, frame):
            self.note.begin(now, settling.pitch)
            settling.novelty = 0.0
            time = attack.time if attack else max(settling.since - LEGATO_LAG, now - ATTACK_LASTS, self._called)
            return self._call(time, now, settling.pitch, frame.level)
        self.note.follow(estimate.pitch, estimate.support)
        return None

    def _evidence_needed(self, now: float, frame: Frame) -> float:
        attack = self._attack
        step = inf if self.note.pitch is None else abs(self._settling.pitch - self.note.pitch)
        harmonic = any(abs(step - interval) < 0.5 for interval in HARMONICS)
        is_new = step > SMALLEST_STEP and self._settling.novelty > (HARMONIC_NOVELTY if harmonic else NOVELTY)
        if attack and (is_new or step == inf or attack.restrikes):
            share = OVER_RINGING if LEAP < step < inf else 1
            return share * STRUCK_EVIDENCE / (1 + HURRY * max(0, now - attack.time - HURRY_AFTER))
        if is_new and frame.level > self._level - SHADOW:
            smallness = ((VIBRATO + self.note.vibrato) / step) ** 2
            return (CROWD_EVIDENCE if frame.crowded else LEGATO_EVIDENCE) * (1 + smallness)
        misheard = self.sounding and not harmonic and LEAP < step < inf and frame.level > self._loudest - UNFADED
        return CORRECTING_EVIDENCE if misheard and self._settling.evidence > CORRECTING_EVIDENCE else inf

    def _stroke(self, now: float, frame: Frame) -> Heard | None:
        """A clap, a stomp or a drum: it came suddenly, has no pitch to speak of, and is dying away."""
        attack = self._attack
        if not attack or now - attack.time < STROKE_AFTER or attack.over < STROKE_STANDS_OUT:
            return None
        cut_off = attack.level < attack.before + STROKE_GROWTH and frame.level < attack.before - FADED
        fall = attack.level - frame.level
        falls = fall >= STROKE_FALL + STROKE_FALL_PER_VOTE * (attack.support + max(0, frame.tonal))
        sudden = attack.size > SUDDEN and attack.level > attack.before + SUDDEN and now - attack.time > HURRY_AFTER
        echoes = sudden and fall > ECHOING_FALL and attack.support < ECHOING_SUPPORT and frame.tonal < ECHOING_TONAL
        if cut_off or not (falls or echoes):
            return None
        self.rested, self.wander = now, self.wander / 2  # a drum's ring does not settle either, but it is not talk
        return self._call(attack.time, now, None, attack.level)

    def _strum(self, now: float, frame: Frame) -> Heard | None:
        """An attack that has had its time is given up, unless it left a chord ringing."""
        attack = self._attack
        if not attack or now - attack.time < ATTACK_LASTS - HOP_SECONDS:
            return None
        grew = attack.level > attack.before + RINGING_GROWTH and attack.over > STROKE_STANDS_OUT
        if (
            grew
            and frame.tonal > TONAL
            and frame.estimate.periodic < ONE_WAVE
            and (chord := self._chord(now - attack.time))
        ):
            self.note.begin(now, chord[-1])
            self._ringing = 1.0
            return self._call(attack.time, now, chord[-1], attack.level)
        if now - self._risen > ATTACK_LASTS or now - attack.time > STRUM_LASTS:
            self._attack = None
        return None

    def _call(self, time: float, now: float, pitch: float | None, level: float) -> Heard:
        strength, usual = self.strength(level), level if self._usual_level is None else self._usual_level
        self._usual_level = usual + STRENGTH_MEMORY * (level - usual)
        if self.wander < SINGERS_WANDER or (self._attack and self._attack.before < self._loudest - REST):
            self.rested = now
        self.sounding, self._attack, self._level, self._loudest = True, None, level, level
        self._alive, self._called = now, now
        return Heard("call", time, now, self._source, pitch, strength, chordal=self.ringing)

    def _end(self, now: float, frame: Frame) -> Heard | None:
        if not self.sounding:
            return None
        self._level = max(self._level, frame.level)
        if not self._attack:
            self._loudest = max(self._loudest, frame.level)
        holds = frame.estimate.support > VOICED or frame.tonal > TONAL
        if frame.over > STILL_THERE and frame.level > self._level - FADED and holds:
            self._alive = now
        if self._attack or now - self._alive < HANG + SPEECH_HANG * max(0, self.wander - SINGERS_WANDER):
            return None
        return self.release(self._alive, now)
