"""Whether a microphone's sounds are a visitor or strays, and whether they are music or talk."""

from dataclasses import replace
from math import exp, inf
from operator import attrgetter

from ttaudio.hearing.audio.calls import RINGS
from ttaudio.hearing.audio.contour import Point
from ttaudio.hearing.audio.frames import Frame
from ttaudio.hearing.audio.hops import HOP_SECONDS
from ttaudio.hearing.heard import Heard

# Times are in seconds and levels in dB. A clear sound is one piece of evidence, and a held one up to two.
FAINT, CLEAR = 4.0, 13.0  # over the whole background. The peaks of a street or a café stay near the first
ONE_BAND = 13.0  # a whistle over a rumble stands out in its own band only, and must do so by this much more
LONG_NOTE = 0.6
VISIT, VISIT_MEMORY = 2.3, 4.0  # three claps or two sung notes, but no one slam or horn
STAYS, STILL_THEM = 30.0, 0.6  # for so long after, one fairly clear sound is enough

NEAR, VIBRATO, SYLLABLE = 0.4, 1.3, 0.45  # a pitch is held within so many semitones, or more in a note this long
SPOKEN, SURE = 0.115, 0.05  # speech seldom holds one for so long; and the further time that counts as one vote
CLEAN, STEADY = 0.85, 0.7  # an instrument's notes may be shorter, but this share of their hops has that weight
MUSIC_MEMORY, MOST_VOTES = 0.85, 4.0  # the share of the votes kept at each note
DOUBT, PAUSE = -0.4, 3.0  # the votes begin again from this after a pause


class Belief:
    def __init__(self) -> None:
        self._evidence, self._music = 0.0, DOUBT
        self._heard = self._believed = -inf

    def call(self, call: Heard, frame: Frame) -> Heard:
        clarity = _clarity(frame)
        return replace(call, visit=self._is_visit(call.known_at, self._evidence_at(call.known_at) + clarity, clarity))

    def note(self, note: Heard, points: list[Point]) -> Heard:
        clarity = _clarity(max((point.frame for point in points), key=attrgetter("level"), default=Frame()))
        held = _held(note, points)
        if note.time - self._heard > PAUSE:
            self._music = DOUBT
        self._evidence = min(2 * VISIT, self._evidence_at(note.known_at) + clarity * (1 + min(1, held / LONG_NOTE)))
        self._heard = note.known_at
        visit = self._is_visit(note.known_at, self._evidence, clarity)
        self._music *= MUSIC_MEMORY
        if note.pitch is None:
            return replace(note, visit=visit, musical=visit and self._music >= DOUBT)
        self._music = max(-MOST_VOTES, min(MOST_VOTES, self._music + _vote(held, points)))
        return replace(note, visit=visit, musical=self._music > 0 and (visit or clarity > STILL_THEM))

    def _evidence_at(self, now: float) -> float:
        return self._evidence * exp((self._heard - now) / VISIT_MEMORY)

    def _is_visit(self, now: float, evidence: float, clarity: float) -> bool:
        if evidence >= VISIT:
            self._believed = now
        return evidence >= VISIT or (now - self._believed < STAYS and clarity > STILL_THEM)


def _clarity(frame: Frame) -> float:
    return min(1.0, max(0.0, (max(frame.prominence, frame.over - ONE_BAND) - FAINT) / (CLEAR - FAINT)))


def _held(note: Heard, points: list[Point]) -> float:
    if note.pitch is None:
        return 0.0
    near = VIBRATO if note.duration > SYLLABLE else NEAR
    held = (abs(p.frame.estimate.pitch - note.pitch) < near or p.frame.tonal > RINGS for p in points)
    return HOP_SECONDS * sum(held)


def _vote(held: float, points: list[Point]) -> float:
    """From -1 for a spoken syllable to 2 for a note."""
    steady = sum(point.weight > CLEAN or point.frame.tonal > RINGS for point in points) > STEADY * len(points)
    return max(0.5 if steady else -1.0, min(2.0, (held - SPOKEN) / SURE))
