"""Interruptions against waiting time: `duet`, and the fixed silence timeouts that other improvisers use."""

import matplotlib.pyplot as plt
import numpy as np
import soundfile
import soxr

import ttaudio
from benchmarks._microphone import with_hiss
from benchmarks._solos import answered, solos, traded
from tests.rehearsal import RATE, Rehearsal, manners, phrases

STYLES = [
    {"pause": 0.1},
    {"pause": 0.25},
    {"pause": 0.5},
    {"pause": 0.7, "inner": (0.5, 0.9)},
    {"pause": 1.0, "last": (0.6, 0.9)},
    {"pause": 1.0},
]
LEARNING = 10  # phrases before the score is kept
BREATH = 0.35  # in a recording, a longer gap between labelled notes ends a phrase
REST = 3.0  # left after each sung phrase, as a singer who expects an answer would
MARGIN = 0.15
TOUCHING = 1e-4  # so that a note which begins as the last one ends is seen to follow it
PEERS = {"timeouts through the same ears": "-", "timeouts told each true end": ":"}
TIMEOUTS = np.arange(0.02, 1.3, 0.01)


def timeouts(played, ends, known, starts):
    """(share cut into, wait) for each fixed timeout. Each of the `ends` of sounds is `known` some time later."""
    resumed = np.r_[starts, np.inf][np.searchsorted(starts, ends)]
    entries = (np.maximum(ends + timeout, known) for timeout in TIMEOUTS)
    return np.array([manners(played, times[times < resumed]) for times in entries])


def scored(played, events):
    """Ours; each timeout's through the same ears; and each timeout's if it is told the true ends of the notes."""
    heard = [event for event in events if event.get("member", "").startswith("human")]
    calls = [event["time"] for event in heard if event["type"] == "call"]
    releases = np.array([(event["time"], event["known_at"]) for event in heard if event["type"] == "release"])
    starts, ends = np.array([note[:2] for phrase in played for note in phrase]).T
    times = np.array([event["time"] for event in events if event["type"] == "call" and not event["human"]])
    told = timeouts(played, ends - TOUCHING, ends, starts)
    return np.vstack([manners(played, times), timeouts(played, *releases.T, calls), told])


def scripted(seeds):
    scores = []
    for seed in seeds:
        for style in STYLES:
            take = phrases(np.random.default_rng(1000 + seed), 30, **style)
            duet = Rehearsal("duet", seed=seed).play(take[-1][-1][1] + 4, [note for p in take for note in p])
            scores.append(scored(take[LEARNING:], duet.events))
    return len(scores) * (30 - LEARNING), np.mean(scores, axis=0)


def soloists(takes):
    """Scored from each one's first phrase, and weighed by their number of phrases."""
    rng = np.random.default_rng(0)
    spaced = [traded(take, rng) for take in takes]
    scores = [scored(played, answered(played, seed=seed).events) for seed, played in enumerate(spaced)]
    return sum(map(len, spaced)), np.average(scores, axis=0, weights=list(map(len, spaced)))


def sung_phrases(recordings):
    """Each phrase's sound, and its notes' starts and ends within that."""
    for labels in sorted(recordings.glob("phrases/*.notes.csv")):
        audio, rate = soundfile.read(str(labels).replace(".notes.csv", ".flac"))
        audio = soxr.resample(audio, rate, RATE) / abs(audio).max() / 2
        notes = np.loadtxt(labels, delimiter=",", skiprows=1)
        for group in np.split(notes, np.flatnonzero(notes[1:, 0] - notes[:-1, 1] > BREATH) + 1):
            start = max(0, group[0, 0] - MARGIN)
            part = audio[int(start * RATE) : int((group[-1, 1] + MARGIN) * RATE)].copy()
            part[-RATE // 20 :] *= np.linspace(1, 0, RATE // 20)
            yield part, group[:, :2] - start


def sung(recordings, scratch, seeds):
    """All the phrases in a new order for each seed, with a rest after each, heard through the microphone path."""
    recorded, scores = list(sung_phrases(recordings)), []
    for seed in seeds:
        parts, played = [np.zeros(RATE)], []
        for index in np.random.default_rng(seed).permutation(len(recorded)):
            part, notes = recorded[index]
            played.append(notes + sum(map(len, parts)) / RATE)
            parts += [part, np.zeros(int(REST * RATE))]
        soundfile.write(scratch, with_hiss(np.concatenate(parts)), RATE)
        scores.append(scored(played, ttaudio.render("duet", inputs=scratch, seed=seed, sound=False).events))
    scratch.unlink()
    return len(scores) * len(recorded), np.mean(scores, axis=0)


def run(options):
    options.pictures.mkdir(parents=True, exist_ok=True)
    seeds = range(1 if options.quick else 5)
    cases = {}
    if options.recordings:
        cases["Real soloists"] = soloists(list(solos(options.recordings))[: 3 if options.quick else None])
        cases["Real singing"] = sung(options.recordings, options.pictures / "scratch.wav", seeds)
    cases["Scripted players"] = scripted(seeds)
    figure, axes = plt.subplots(1, len(cases), figsize=(4.6 * len(cases), 3.4), squeeze=False, layout="constrained")
    for axis, (name, (count, scores)) in zip(axes[0], cases.items(), strict=True):
        cut, wait = scores[0]
        yield f"{name}, {count} phrases: cuts into {cut:.1%} and waits {wait:.2f} s"
        for (peer, line), curve in zip(PEERS.items(), np.split(scores[1:], 2), strict=True):
            cuts, waits = curve.T
            best, equal = (waits[np.argmax(cuts <= share)] for share in (0.1, cut))
            yield (
                f"  {peer}: {wait / best:.2f}x the {best:.2f} s of the best that cuts into 10%, "
                f"{wait / equal:.2f}x the {equal:.2f} s of one that cuts in as rarely"
            )
            axis.plot(waits, 100 * cuts, line, color="grey", label=peer)
        axis.plot(wait, 100 * cut, "o", color="crimson", label="ttaudio")
        axis.set(title=name, xlabel="Wait after a phrase (s)", ylabel="Phrases cut into (%)", xlim=(0, 1.3))
        axis.spines[["top", "right"]].set_visible(False)
        axis.legend(frameon=False)
    figure.savefig(options.pictures / "conversation.png", dpi=110)
