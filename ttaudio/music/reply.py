"""What the agents sing in reply to a phrase: about as long, on the person's own notes, at their strength."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from random import Random
from statistics import fmean, median

from ttaudio.music.manner import Material
from ttaudio.percepts.key import KeyFinder
from ttaudio.turns.gestures import Note

LEAST_CALLS = 3
LONGEST_CALL = 1.0  # seconds
LEAST_NOTES = 4  # with fewer pitch classes heard, the fifth, fourth and second above the commonest fill in
STRAY = 12  # semitones outside the register, beyond which a note is folded back
FILL = 7, 5, 2


def reply(
    phrase: Sequence[Note], way: str, *, key: KeyFinder, step: float, register: tuple[float, float], rng: Random
) -> list[Material]:
    """`way` is `imitate`, `invert` or `contrast`, or `answer`: the same rhythm, moved on and brought to rest."""
    spans = [later.time - note.time for note, later in pairwise(phrase)] + [phrase[-1].duration]
    strengths = [note.strength for note in phrase]
    classes = _classes(key)
    ladder = [pitch for pitch in range(12, 116) if pitch % 12 in classes]
    rungs = _rungs(phrase, ladder, key.detuning)
    if len(phrase) < LEAST_CALLS:  # too short to echo, so its last note is turned around
        count = min(6, max(LEAST_CALLS, round(sum(spans) / 0.4)))
        spans, strengths = [max(sum(spans) / count, 2 * step)] * count, [fmean(strengths)] * count
        rungs = rungs and [rungs[-1] + move for move in (1, 3, 2, -1, 1, 0)[-count:]]
    elif way == "contrast":
        count = max(LEAST_CALLS, len(spans) // 2) if fmean(spans) < 3 * step else 2 * len(spans)
        spans, strengths = [sum(spans) / count] * count, [fmean(strengths)] * count
    pitches: Sequence[float | None] = [None] * len(spans)
    if rungs:
        rungs = _shaped(rungs, way, len(spans), rng)
        tune = [ladder[min(max(rung, 0), len(ladder) - 1)] for rung in rungs]
        if way == "answer":
            tune[-1] = min((p for p in ladder if p % 12 in classes[:2]), key=lambda pitch: abs(pitch - tune[-1]))
        pitches = [pitch + key.detuning for pitch in placed(tune, register, away=way == "contrast")]
    return [Material(*call) for call in zip(pitches, _on_grid(spans, step), strengths, strict=True)]


def placed(tune: Sequence[float], register: tuple[float, float], *, away: bool = False) -> list[float]:
    """The tune moved by as few octaves as bring its middle into the register; `away`, by one more."""
    low, high = register
    middle = median(tune)
    shift = min(range(-96, 97, 12), key=lambda by: (max(0, low - middle - by, middle + by - high), abs(by)))
    if away:
        shift += 12 if middle + shift < (low + high) / 2 else -12
    floor, roof = max(12, min(low, middle + shift) - STRAY), min(115, max(high, middle + shift) + STRAY)
    moved = [pitch + shift for pitch in tune]
    return [pitch + 12 * (max(0, ceil((floor - pitch) / 12)) - max(0, ceil((pitch - roof) / 12))) for pitch in moved]


def _classes(key: KeyFinder) -> list[int]:
    classes = key.notes()
    spare = [note for above in FILL for home in classes[:1] if (note := (home + above) % 12) not in classes]
    return classes + spare[: max(0, LEAST_NOTES - len(classes))]


def _rungs(phrase: Sequence[Note], ladder: list[int], detuning: float) -> list[int]:
    """Each note's place on the ladder; an unpitched note repeats the one before. Empty if none has a pitch."""
    pitches = [note.pitch - detuning for note in phrase if note.pitch is not None]
    if not pitches or not ladder:
        return []
    rungs, pitch = [], pitches[0]
    for note in phrase:
        pitch = pitch if note.pitch is None else note.pitch - detuning
        rungs.append(min((abs(rung - pitch), i) for i, rung in enumerate(ladder))[1])
    return rungs


def _shaped(rungs: list[int], way: str, count: int, rng: Random) -> list[int]:
    mirrored = [min(rungs) + max(rungs) - rung for rung in rungs]
    if way == "imitate":
        return rungs
    if way == "invert":
        return mirrored
    if way == "contrast":  # a level rocking figure, whatever the contour was
        return [round(fmean(rungs)) + 2 * (i % 2) - 1 for i in range(count)]
    shift = rng.choice((-1, 1, 2))
    sequence = [rung + shift for rung in rungs]
    return rng.choice((sequence, mirrored, rungs[::-1], rungs[: count // 2] + sequence[count // 2 :]))


def _on_grid(spans: list[float], step: float) -> list[int]:
    """Whole steps for each span, carrying the rounding over so that the whole keeps its length."""
    lengths, owed = [], 0.0
    for span in spans:
        owed = max(owed, -1) + min(span, LONGEST_CALL) / step
        lengths.append(max(1, round(owed)))
        owed -= lengths[-1]
    return lengths
