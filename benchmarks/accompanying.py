"""`consort` with pianists and `hocket` with drummers, against their own calls shifted, and agents who learn less."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from unittest.mock import patch

import mir_eval
import numpy as np

from benchmarks._grooves import STYLES, drummer, pianist
from benchmarks._microphone import RATE, SPEAKERS, Loop, rms
from benchmarks._players import Player, players
from benchmarks.beats import played
from tests.rehearsal import Rehearsal
from ttaudio.agents.changes import ChangeForecast
from ttaudio.agents.strokes import StrokeForecast
from ttaudio.engine import Engine, Setup
from ttaudio.hearing.heard import Message
from ttaudio.percepts.chords import NAMES
from ttaudio.settings.library import load_preset

SETTLED = 15  # seconds before anything is scored
ROUND_TRIP = 0.02  # as on a stage: a call on the beat is decided before the player's note on it is heard
SHIFT = 3.3  # seconds
KICK_AND_SNARE = 35, 36, 37, 38, 40
CONDITIONS = "as shipped", "without learning", "without people's calls"


def perform(preset: str, messages: Sequence[Message], until: float, condition: str) -> Rehearsal:
    band = Rehearsal(preset, round_trip=ROUND_TRIP)
    band.band.learning = condition != "without learning"  # their turns are rehearsed in any case
    with ExitStack() as stack:
        for kind in (ChangeForecast, StrokeForecast) if condition == "without people's calls" else ():
            stack.enter_context(patch.object(kind, "_hear_person", lambda *_: None))
            stack.enter_context(patch.object(kind, "_overhear", lambda *_: None, create=True))
        return band.hear(until, band.ears.hear(until, messages=messages))


def near(these: np.ndarray, those: np.ndarray, within: float) -> np.ndarray:
    return abs(these[:, None] - those).min(axis=1, initial=np.inf) <= within


def in_chord(calls: Sequence[dict], take: Player, shift: float = 0) -> np.ndarray:
    """For each call, whether it is in the labelled chord a tenth of a second on. NaN where there is none."""
    times, fits = np.array([call["time"] for call in calls]) + 0.1 + shift, np.full(len(calls), np.nan)
    for start, end, name in take.chords:
        root, degrees, _ = mir_eval.chord.encode(name)
        for index in np.flatnonzero((start <= times) & (times < end) & (root >= 0)):
            fits[index] = degrees[(round(calls[index]["pitch"]) - root) % 12]
    return fits


def sixteenths(beats: np.ndarray) -> np.ndarray:
    return np.interp(np.arange(4 * len(beats) - 3) / 4, np.arange(len(beats)), beats)


def accompanied(take: Player, condition: str) -> dict[str, float]:
    end = take.notes[-1, 0]
    calls = perform("consort", take.messages, end, condition).calls(SETTLED)
    times, fits = np.array([call["time"] for call in calls]) + ROUND_TRIP / 2, in_chord(calls, take)
    names = ["", *(name for _, _, name in take.chords)]
    changes = np.array([start for (start, _, name), before in zip(take.chords, names, strict=False) if name != before])
    later = changes[(changes > end / 2) & (changes < end)]
    return {
        "in the chord": np.nanmean(fits),
        f"{SHIFT} s later": np.nanmean(in_chord(calls, take, SHIFT)),
        "in the chord on a change, second half": np.nanmean(fits[near(times, later, 0.06)]),
        "changes met by a right note, second half": near(later, times[fits == 1], 0.06).mean(),
        "within 30 ms of a sixteenth": near(times, sixteenths(take.beats), 0.03).mean(),
    }


def interlocked(take: Player, condition: str) -> dict[str, float]:
    """The drummer stops at a bar line. The groove is what most of their last four pairs of bars had."""
    last = np.searchsorted(take.bars, min(take.notes[-1, 0] - 2, 60)) - 1
    stop, bar = take.bars[last], take.bars[last] - take.bars[last - 1]
    band = perform("hocket", take.until(stop - 0.06), stop + 6 * bar, condition)
    times, notes = np.unique(band.times(SETTLED, choir="hocket")) + ROUND_TRIP / 2, take.notes
    strokes = notes[np.isin(notes[:, 1], KICK_AND_SNARE) & (notes[:, 2] >= 50), 0]
    grid = sixteenths(take.beats)
    usual = np.flatnonzero(near(grid[grid < stop - 0.01][-128:], strokes, bar / 32).reshape(4, 32).mean(axis=0) > 0.5)
    wanted = np.concatenate([stop + bar * (pair + usual / 16) for pair in (2, 4)])
    during, after = times[times < stop], times[(times > stop + 2 * bar - 0.06) & (times < stop + 6 * bar - 0.06)]
    return {
        "on a kick or snare": near(during, strokes, 0.05).mean(),
        "1 to 15 sixteenths later": np.mean([near(during + n * bar / 16, strokes, 0.05) for n in range(1, 16)]),
        "groove carried on, F": mir_eval.onset.f_measure(wanted, after, 0.07)[0] if len(usual) else np.nan,
    }


def scripted_pianist(rng: np.random.Generator, rounds: int = 4) -> Player:
    key = rng.integers(12)
    degrees = rng.permutation([(0, 4), (2, 3), (4, 3), (5, 4), (7, 4), (9, 3)])
    chords = [(int(key + root) % 12, int(third)) for root, third in degrees] * rounds
    messages, beats = pianist(chords, rng, tempo=rng.uniform(80, 110))
    bars = beats[::4]
    names = [f"{NAMES[root]}:{'maj' if third == 4 else 'min'}" for root, third in chords]
    return Player(messages, beats, bars, list(zip(bars, bars + bars[1] - bars[0], names, strict=True)))


def scripted_drummer(style: str, rng: np.random.Generator) -> Player:
    messages, beats = drummer(style, rng, 50, drift=0)
    return Player(messages, beats, beats[::4], [])


def under_loudspeakers(take: Player, level: int, *, removal: bool) -> str:
    """The microphone hears the pianist at `level` dBFS, and `consort` at about -19."""
    piano, block = played(take.messages), 256
    setup = Setup(block=block, seed=1, inputs=1, echo=SPEAKERS if removal else 0)
    with closing(Engine(load_preset("consort"), setup)) as engine:
        process, spent = engine.process, []

        def timed(*args):
            start, result = time.thread_time(), process(*args)
            spent.append((time.thread_time() - start) * RATE / block)
            return result

        with patch.object(engine, "process", timed):
            events = list(Loop(engine, 0.5, 1).events(take.beats[-1] + 20, 10 ** (level / 20) * piano / rms(piano)))
    calls = [event for event in events if event["type"] == "call" and not event["human"] and event["time"] > SETTLED]
    after = sum(event["type"] == "chord" and event["time"] > take.beats[-1] + 3 for event in events)
    return (
        f"by microphone at {level} dBFS, {'with' if removal else 'without'} echo removal: "
        f"{np.nanmean(in_chord(calls, take)):.2f} in the chord, "
        f"{after} chords heard after the pianist stops; a block of {block} frames takes "
        f"{np.mean(spent):.2f} of its time, and {np.quantile(spent, 0.99):.2f} at the 99th percentile"
    )


def run(options) -> Iterator[str]:
    rng, count = np.random.default_rng(2025), 1 if options.quick else 6
    cases = [
        ("scripted pianists", accompanied, [scripted_pianist(rng) for _ in range(count)]),
        ("scripted drummers", interlocked, [scripted_drummer(style, rng) for style in list(STYLES)[:count]]),
    ]
    if options.recordings:
        cases.append(("real pianists", accompanied, list(players(options.recordings, "songs"))))
        cases.append(("real drummers", interlocked, list(players(options.recordings, "drums"))))
    for name, measure, takes in cases:
        for condition in CONDITIONS if takes else ():
            rows = [measure(take, condition) for take in takes]
            figures = ", ".join(f"{what} {np.nanmean([row[what] for row in rows]):.2f}" for what in rows[0])
            yield f"{len(takes)} {name}, {condition}: {figures}"
    take = scripted_pianist(np.random.default_rng(0), 2)
    for level, removal in [(-13, True), (-13, False), (-19, True), (-25, True)][: 1 if options.quick else None]:
        yield under_loudspeakers(take, level, removal=removal)
