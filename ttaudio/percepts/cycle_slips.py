"""What a person meant to play, when a cycle comes round with strokes dropped, added or moved."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

PERIODS = 0.6, 8.0  # seconds
ROUNDS = 2.6, 7.0  # with fewer, no round can be outvoted
LEAST_STROKES = 12
NEAR, SAME = 0.055, 0.07  # seconds by which a stroke may miss its place, and two intervals may differ
TRIED = 3  # periods
REPEATS = 0.6  # going back, the cycle began where fewer of the strokes than this were repeats
KEPT = 0.55  # of the rounds must have a stroke, for it to belong to the cycle
MOST_SLIPS = 0.3  # for each stroke played
# In nats: what a stroke in its place, a dropped one and an added one cost, and what the cycle must save in all.
HIT, DROP, EXTRA, CONVINCING = 0.15, 2.3, 2.0, 6.5
EVEN = 0.7  # saved by each of a run of even strokes, whose intervals are no surprise in any order


class Mended(NamedTuple):
    saving: float
    strokes: np.ndarray  # rows of time, pitch and strength, with no slips
    size: int  # strokes in a round


def mended(strokes: np.ndarray, known: float) -> Mended | None:
    """None unless a cycle and its slips describe the playing far more briefly than its intervals in any order do.

    The `known` period, in seconds, is kept for as long as it convinces.
    """
    if len(strokes) < LEAST_STROKES:
        return None
    tries = []
    for period, count in _periods(strokes[:, 0], known):
        tries.append(_folded(strokes[-count:], period))
        if tries[-1] and abs(period - known) < SAME:
            return tries[-1]
    return max(filter(None, tries), key=lambda each: each.saving, default=None)


def _periods(times: np.ndarray, known: float) -> list[tuple[float, int]]:
    """The lags at which the latest strokes best repeat, and for how many strokes each has held."""
    lags = np.r_[known, times[-1] - times, times[-2] - times]  # the last stroke may be the added one
    lags = lags[(lags > PERIODS[0]) & (lags < min(PERIODS[1], (times[-1] - times[0]) / ROUNDS[0]))][:, None]
    latest, between = times[::-1], (times[1:] + times[:-1]) / 2
    inside = (latest - lags > times[0] - NEAR) & (latest > times[-1] - (ROUNDS[1] - 1) * lags)
    for _ in range(2):  # each lag is moved to the mean of the repeats that it finds
        errors = latest - lags - times[np.searchsorted(between, latest - lags)]
        repeats = inside & (abs(errors) < SAME)
        lags = lags + (errors * repeats).sum(axis=1, keepdims=True) / np.maximum(repeats.sum(axis=1, keepdims=True), 1)
    scores = np.cumsum(repeats - REPEATS * inside, axis=1)
    held = scores.argmax(axis=1)
    shares = scores.max(axis=1) / (inside.sum(axis=1) + LEAST_STROKES) + (abs(lags[:, 0] - known) < NEAR)
    found: list[tuple[float, int]] = []
    for index in np.argsort(-shares)[: 3 * TRIED]:
        period = float(lags[index, 0])
        if all(abs(period - other) > NEAR for other, _ in found):
            found.append((period, int((times > latest[held[index]] - period - NEAR).sum())))
    return found[:TRIED]


def _folded(strokes: np.ndarray, period: float) -> Mended | None:
    """Lays the rounds over each other. Where most of them have a stroke is a place in the cycle."""
    times, intervals = strokes[:, 0], np.diff(strokes[:, 0])
    if len(times) < LEAST_STROKES or times[-1] - times[0] < ROUNDS[0] * period:
        return None
    phases = (times - times[0] + NEAR) % period
    places, meant, hits = [], 0, 0
    for phase, members in _clusters(phases, period):
        due = np.arange(times[0] - NEAR + phase, times[-1] + NEAR, period)
        if len(members) > KEPT * len(due) > 0:
            meant, hits = meant + len(due), hits + min(len(members), len(due))
            places.append((members, due))
    drops, extras = meant - hits, len(times) - hits
    starts = sorted(due[0] for _, due in places)
    even = len(places) > 0 and np.ptp(np.diff([*starts, starts[0] + period])) < NEAR
    saving = EVEN * hits if even else surprise(intervals, intervals, SAME).mean() * (hits - len(places))
    saving -= HIT * hits + DROP * drops + EXTRA * extras
    if saving < CONVINCING or drops + extras > MOST_SLIPS * len(times):
        return None
    whole = np.concatenate([_every_round(strokes[members], due) for members, due in places])
    return Mended(saving, whole[whole[:, 0].argsort()], len(places))


def _clusters(phases: np.ndarray, period: float) -> Iterator[tuple[float, np.ndarray]]:
    """The centre and the members of each group of strokes at one phase, the fullest first."""
    apart = phases - phases[:, None]
    apart -= period * np.round(apart / period)
    near = abs(apart) < NEAR
    counts = near.sum(axis=1)
    centres = (apart * near).sum(axis=1) / counts
    members, free = abs(apart - centres[:, None]) < SAME, np.ones(len(phases), bool)
    for index in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > 1)].tolist():
        if free[index]:
            taken = np.flatnonzero(free & members[index])
            free[taken] = False
            yield (phases[index] + centres[index]) % period, taken


def surprise(intervals: np.ndarray, among: np.ndarray, width: float) -> np.ndarray:
    """In nats, of each interval, from a player who picks from those `among` at random."""
    return -np.log(((abs(among - intervals[:, None]) < width).sum(axis=1) + 0.5) / (len(among) + 1))


def _every_round(played: np.ndarray, due: np.ndarray) -> np.ndarray:
    """One stroke for each time that it was due. A dropped one is like the nearest that was played."""
    strokes = played[abs(played[:, 0] - due[:, None]).argmin(axis=1)]
    strokes[:, 0] = np.where(abs(strokes[:, 0] - due) < 2 * NEAR, strokes[:, 0], due)
    return strokes
