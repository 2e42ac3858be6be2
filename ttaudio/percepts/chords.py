"""The chord that people are playing, or one that suits their melody: a forward filter over the 24 triads."""

from collections import deque
from math import exp, floor, inf

import numpy as np

from ttaudio.events import Chord
from ttaudio.hearing.heard import Heard, Source
from ttaudio.percepts.beat import Pulse, is_struck

NAMES = "C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"
KINDS: dict[tuple[int, ...], str] = {
    (0, 4, 7): "",
    (0, 3, 7): "m",
    (0, 3, 6): "dim",
    (0, 2, 7): "sus2",
    (0, 5, 7): "sus4",
}
KINDS |= {(0, 4, 7, 10): "7", (0, 4, 7, 11): "maj7", (0, 3, 7, 10): "m7", (0, 3, 6, 10): "m7b5"}
TRIADS = [(root, (root + third) % 12, (root + 7) % 12) for third in (4, 3) for root in range(12)]
ROOTS, THIRDS, FIFTHS = np.eye(12)[np.array(TRIADS).T]
TONES = ROOTS + THIRDS + FIFTHS  # for each triad, which pitch classes it has
UNDER = ROOTS + 0.45 * THIRDS + 0.4 * FIFTHS  # and how well each suits it as the bass

# The chance of a new chord on a bar line, in the middle of a bar, and on another beat; and in a second besides.
AT_BAR, AT_HALF, AT_BEAT, ANY_TIME = 0.7, 0.6, 0.1, 0.05
EARLY = 0.09  # seconds by which a player may come before the beat
# Nats for a chord that has a note, by the note's role. A melody over chords is full of passing notes.
BASS, INNER, TOP_OF_BLOCK, MELODY, LONE, RINGING = 5.0, 2.2, 1.6, 0.6, 3.0, 0.25
PLAIN = 6.0  # for one whose three notes are struck with no other
CHROMA, CHROMA_BASS, LONE_CHROMA = 2.0, 1.5, 0.4  # and for each reading of a microphone's
CHROMA_LAG = 0.15  # seconds by which a reading is behind the playing
TOP_FALL, FLOOR_RISE = 5.0, 4.0  # semitones a second by which the melody's and the bass's last notes are forgotten
BASS_BELOW, LONE_BASS_BELOW = 60, 45  # one note at a time is a melody, unless it is very low
TEXTURE_RATE, SEVERAL = 0.1, 0.2  # at each note; and the share of sounds with other notes, under which it is a melody
RINGS_SECONDS = 2.0
KEY_SECONDS = 25.0
KEY_WEIGHT = 0.7  # the power of a pitch class's recent share, in the chance of a chord that has it
SURE, SETTLING = 0.65, 0.06  # a chord is named at this chance, once all its notes have had these seconds to come
KEPT = 200  # readings


def chance_of_change(place: int, bar: int) -> float:
    return AT_BAR if place == 0 else AT_HALF if 2 * place == bar else AT_BEAT


class ChordFinder:
    def __init__(self) -> None:
        self.chances = np.full(len(TRIADS), 1 / len(TRIADS))
        self.likely = self.chances  # in the key that people are playing in
        self._past: deque[tuple[float, np.ndarray]] = deque(maxlen=KEPT)
        self._pulse: Pulse | None = None
        self.heard_at = -inf
        self.chord: Chord | None = None  # the last that was named
        self._usual = np.ones(12)  # how much each pitch class has lately been played
        self._ringing: dict[tuple[Source, int], tuple[float, int]] = {}  # when each key was struck, and its pitch
        self._top, self._floor = -inf, inf
        self._struck_at = -inf
        self._together: list[tuple[int, bool]] = []  # this attack's pitch classes, and which seemed to be melody
        self._news = False
        self._several = 1.5 * SEVERAL  # the recent share of sounds that had other notes with them

    @property
    def lone(self) -> bool:
        """People are playing a melody, with no chords of its own."""
        return self._several < SEVERAL

    @property
    def ringing(self) -> list[int]:
        """The MIDI pitches that keys or the pedal hold."""
        return [pitch for _, pitch in self._ringing.values()]

    def fresh(self, time: float) -> list[int]:
        """The pitch classes of keys that have only just been struck."""
        return [pitch % 12 for struck, pitch in self._ringing.values() if struck > time - EARLY]

    def at(self, time: float) -> np.ndarray:
        """The chances as they stood at a recent time."""
        return next((chances for heard_at, chances in reversed(self._past) if heard_at <= time), self.likely)

    def expected(self, time: float) -> np.ndarray:
        """The chances at a later time, if nothing more is heard."""
        gap, pulse = min(max(time - self.heard_at, 0), KEY_SECONDS), self._pulse
        stays = exp(-gap * (ANY_TIME if pulse else 1))
        if pulse:
            beats = (time + EARLY - pulse.time) / pulse.period
            for beat in range(floor(beats - gap / pulse.period) + 1, floor(beats) + 1):
                stays *= 1 - chance_of_change((pulse.place + beat) % pulse.bar, pulse.bar)
        return np.asarray(stays * self.chances + (1 - stays) * self.likely)

    def hear(self, heard: Heard, pulse: Pulse | None) -> None:
        """`pulse` is the person's, at any time near this."""
        if heard.kind == "damp" and heard.key is not None:
            self._ringing.pop((heard.source, heard.key), None)
        elif heard.kind == "chroma":
            chroma = np.array(heard.chroma)
            self._pass(heard.time - CHROMA_LAG, pulse)
            self._usual += 0.1 * chroma**2
            self._hear_voices(np.sort(chroma)[-3] > 0.25 * chroma.max(), TEXTURE_RATE / 4)
            nats = CHROMA * (TONES @ chroma) + CHROMA_BASS * (UNDER @ heard.bass)
            self._weigh(LONE_CHROMA * (TONES @ chroma) if self.lone else nats)
        elif is_struck(heard) and heard.pitch is not None and heard.key is not None:
            self._strike(heard, round(heard.pitch), heard.key, pulse)

    def change(self, now: float) -> Chord | None:
        """The chord of the moment, if it is not the one that was last named."""
        if not self._news or now < self._struck_at + SETTLING:
            return None
        self._news, best = False, int(self.chances.argmax())
        if self.chances[best] < SURE and {pitch % 12 for pitch in self.ringing} != set(TRIADS[best]):
            return None
        name, classes = self._spelled(best)
        if self.chord and self.chord.root == classes[0] and set(classes) <= set(self.chord.classes):
            return None
        self.chord = Chord(self.heard_at, now, name, classes[0], classes)
        return self.chord

    def _strike(self, heard: Heard, pitch: int, key: int, pulse: Pulse | None) -> None:
        gap = min(max(heard.time - self.heard_at, 0), KEY_SECONDS)
        self._pass(heard.time, pulse)
        self._top, self._floor = self._top - TOP_FALL * gap, self._floor + FLOOR_RISE * gap
        self._hear_voices(len(self._ringing) >= 2 or heard.time < self._struck_at + SETTLING, TEXTURE_RATE)
        is_bass = pitch <= min(self._floor, LONE_BASS_BELOW if self.lone else BASS_BELOW)
        is_melody = pitch >= max(self._top, BASS_BELOW + 1)
        weight = LONE if self.lone else MELODY if is_melody else INNER
        nats = BASS * UNDER[:, pitch % 12] if is_bass else weight * TONES[:, pitch % 12]
        if heard.time > self._struck_at + SETTLING:
            self._struck_at, self._together = heard.time, []
            for struck, held in self._ringing.values():
                nats += RINGING * exp((struck - heard.time) / RINGS_SECONDS) * TONES[:, held % 12]
        nats = nats - self._as_block()
        self._together.append((pitch % 12, is_melody))
        nats += self._as_block()
        self._top, self._floor = max(self._top, pitch), min(self._floor, pitch)
        self._ringing[heard.source, key] = heard.time, pitch
        self._usual[pitch % 12] += 1
        self._weigh(nats)

    def _as_block(self) -> np.ndarray:
        """Notes struck together say more: the top one is no passing note, and a plain triad may be in any inversion."""
        if len(self._together) < 3:
            return np.zeros(len(TRIADS))
        classes = list({note for note, _ in self._together})
        tops = TONES[:, [note for note, is_melody in self._together if is_melody]].sum(axis=1)
        plain = (TONES[:, classes].sum(axis=1) == 3) & (len(classes) == 3)
        return np.asarray((TOP_OF_BLOCK - MELODY) * tops + PLAIN * plain)

    def _hear_voices(self, several: bool, rate: float) -> None:
        self._several += rate * (several - self._several)

    def _pass(self, time: float, pulse: Pulse | None) -> None:
        """Since the last that was heard, the chord may have changed."""
        gap = min(max(time - self.heard_at, 0), KEY_SECONDS)
        self._usual = self._usual * exp(-gap / KEY_SECONDS) + gap / KEY_SECONDS
        odds = np.exp(KEY_WEIGHT * (TONES @ np.log(self._usual + 0.01 * self._usual.sum())))
        self.likely, self._pulse = odds / odds.sum(), pulse
        self.chances, self.heard_at = self.expected(time), time

    def _weigh(self, nats: np.ndarray) -> None:
        chances = (self.chances + 1e-6) * np.exp(nats)
        self.chances, self._news = chances / chances.sum(), True
        self._past.append((self.heard_at, self.chances))

    def _spelled(self, triad: int) -> tuple[str, tuple[int, ...]]:
        """With the seventh, the flat fifth or the suspension that is ringing, if nothing else is."""
        root, third, _ = TRIADS[triad]
        steps = tuple(sorted({0} | {(pitch - root) % 12 for pitch in self.ringing}))
        if steps not in KINDS:
            steps = 0, (third - root) % 12, 7
        return NAMES[root] + KINDS[steps], tuple((root + step) % 12 for step in steps)
