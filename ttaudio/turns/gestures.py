"""A person's phrases as a few gestures, clustered online by contour, register and density."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ttaudio.events import Note

MAX_GESTURES = 5
MAX_NOTES = 64  # of a longer phrase, the end is what gets answered
CHORD = 0.04  # seconds within which notes are one chord, known by its top note

# A phrase's features, each scaled so that a difference of RADIUS makes another gesture.
RISE, ARCH, REGISTER, DENSITY, UNPITCHED = FEATURES = range(5)
RADIUS = 1.2
CLEAR_SLOPE = 3.0  # semitones from first to last that plainly rise or fall
CLEAR_ARCH = 5.0  # semitones by which the middle plainly stands out
CONTOUR_WEIGHT = 1.5
REGISTER_UNIT = 10.0  # semitones
DENSITY_UNIT = 1.1  # doublings of the notes a second
MIDDLE_C = 60

RETENTION = 0.97  # of a gesture's use, from one phrase to the next
STALE = 0.4  # use below which a gesture gives up its place: 30 phrases after being played once
NAMEWORTHY = 0.35  # distance from the person's mean register or density that earns an adjective


def features(phrase: Sequence[Note]) -> np.ndarray | None:
    """None for a phrase with no usable note."""
    line = _top_line(phrase)
    if not line:
        return None
    point = np.zeros(len(FEATURES))
    spacing = (line[-1].time - line[0].time) / (len(line) - 1) if len(line) > 1 else max(line[0].duration, 0.25)
    point[DENSITY] = -math.log2(min(spacing, 4.0)) / DENSITY_UNIT
    pitches = np.array([note.pitch for note in line if note.pitch is not None])
    if 2 * len(pitches) < len(line):
        point[UNPITCHED] = 2 * RADIUS
        return point
    point[REGISTER] = (pitches.mean() - MIDDLE_C) / REGISTER_UNIT
    if len(pitches) > 1:
        # A line and a parabola that are orthogonal over the notes, so that each is fitted alone.
        place = np.arange(len(pitches)) / (len(pitches) - 1) - 0.5
        bow = 4 * (place @ place / len(place) - place**2)
        rise = pitches @ place / (place @ place)
        arch = pitches @ bow / (bow @ bow) if len(pitches) > 2 else 0.0
        contour = np.array([rise / CLEAR_SLOPE, arch / CLEAR_ARCH])
        size = math.hypot(*contour) + 1e-9
        point[[RISE, ARCH]] = CONTOUR_WEIGHT * math.tanh(size) / size * contour
    return point


def _top_line(phrase: Sequence[Note]) -> list[Note]:
    usable = (
        note for note in list(phrase)[-MAX_NOTES:] if math.isfinite(note.time + note.duration + (note.pitch or 0))
    )
    line: list[Note] = []
    for note in sorted(usable, key=lambda note: note.time):
        if not line or note.time - line[-1].time > CHORD:
            line.append(note)
        elif (note.pitch or 0) > (line[-1].pitch or 0):
            line[-1] = replace(line[-1], pitch=note.pitch)
    return line


class Gestures:
    """One person's repertoire. A gesture keeps its number for as long as it is played."""

    def __init__(self) -> None:
        self._centres = np.zeros((MAX_GESTURES, len(FEATURES)))
        self._use = np.zeros(MAX_GESTURES)  # 0 marks a free place

    def classify(self, point: np.ndarray, *, learning: bool = True) -> int:
        distances = self._distances(point)
        gesture = int(distances.argmin())
        if not learning:
            return gesture
        self._use *= RETENTION
        if distances[gesture] > RADIUS and self._use.min() < STALE:
            gesture = int(self._use.argmin())
            self._use[gesture] = 0
        self._use[gesture] += 1
        self._centres[gesture] += (point - self._centres[gesture]) / self._use[gesture]
        return self._merged(gesture)

    def names(self) -> dict[int, str]:
        """Such as "rising" or "low slow falling". Low and slow are relative to what this person plays."""
        centres = {int(gesture): self._centres[gesture].tolist() for gesture in np.flatnonzero(self._use)}
        pitched = [centre for centre in centres.values() if centre[UNPITCHED] < RADIUS]
        names: dict[int, str] = {}
        for gesture, centre in centres.items():
            register = _adjective(centre, pitched, REGISTER, "low ", "high ") if centre in pitched else ""
            name = register + _adjective(centre, list(centres.values()), DENSITY, "slow ", "quick ") + _shape(centre)
            while name in names.values():
                name = f"other {name}"
            names[gesture] = name
        return names

    def memory(self) -> dict:
        return {"centres": self._centres.tolist(), "use": self._use.tolist()}

    def recall(self, memory: dict) -> None:
        centres = np.array(memory["centres"], float).reshape(self._centres.shape)
        use = np.array(memory["use"], float).reshape(self._use.shape)
        if not (np.isfinite(centres.sum() + use.sum()) and use.min() >= 0):
            raise ValueError("gestures must be finite")
        self._centres, self._use = centres, use

    def _distances(self, point: np.ndarray) -> np.ndarray:
        return np.where(self._use > 0, np.sqrt(((self._centres - point) ** 2).sum(1)), np.inf)

    def _merged(self, gesture: int) -> int:
        """Two gestures that have drifted together become the more used of them."""
        distances = self._distances(self._centres[gesture])
        distances[gesture] = np.inf
        if distances.min() > RADIUS * 0.75:
            return gesture
        lesser, greater = sorted((gesture, int(distances.argmin())), key=lambda either: self._use[either])
        self._use[greater] += self._use[lesser]
        self._centres[greater] += (
            (self._centres[lesser] - self._centres[greater]) * self._use[lesser] / self._use[greater]
        )
        self._use[lesser] = 0
        return greater


def _adjective(centre: list[float], among: list[list[float]], feature: int, less: str, more: str) -> str:
    offset = centre[feature] - sum(other[feature] for other in among) / len(among)
    return "" if abs(offset) < NAMEWORTHY else more if offset > 0 else less


def _shape(centre: list[float]) -> str:
    if centre[UNPITCHED] >= RADIUS:
        return "tapped"
    if math.hypot(centre[RISE], centre[ARCH]) < CONTOUR_WEIGHT / 2:
        return "level"
    if abs(centre[RISE]) >= abs(centre[ARCH]):
        return "rising" if centre[RISE] > 0 else "falling"
    return "arching" if centre[ARCH] > 0 else "dipping"
