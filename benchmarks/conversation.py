"""Interruptions against waiting time: `duet`, and the fixed silence timeouts that other improvisers use."""

import matplotlib.pyplot as plt
import numpy as np
import soundfile
import soxr

import ttaudio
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
TIMEOUTS = np.arange(0.02, 1.3, 0.01)


def timeouts(played, events):
    """(share cut into, wait) for each fixed timeout. It hears through the same ears as the agents."""
    heard = [event for event in events if event.get("member", "").startswith("human")]
    calls = np.array([event["time"] for event in heard if event["type"] == "call"] + [np.inf])
    ends, known = np.array([(event["time"], event["known_at"]) for event in heard if event["type"] == "release"]).T
    resumed = calls[np.searchsorted(calls, ends)]
    entries = (np.maximum(ends + timeout, known) for timeout in TIMEOUTS)
    return np.array([manners(played, times[times < resumed]) for times in entries])


def scored(played, events):
    """Ours, and then each timeout's."""
    times = np.array([event["time"] for event in events if event["type"] == "call" and not event["human"]])
    return np.vstack([manners(played, times), timeouts(played, events)])


def scripted(seeds):
    scores = []
    for seed in seeds:
        for style in STYLES:
            take = phrases(np.random.default_rng(1000 + seed), 30, **style)
            duet = Rehearsal("duet", seed=seed).play(take[-1][-1][1] + 4, [note for p in take for note in p])
            scores.append(scored(take[LEARNING:], duet.events))
    return len(scores) * (30 - LEARNING), np.mean(scores, axis=0)


def sung(recordings, scratch):
    """Every song's phrases in one take, with a rest after each, heard through the microphone path."""
    parts, played = [np.zeros(RATE)], []
    for labels in sorted(recordings.glob("phrases/*.notes.csv")):
        audio, rate = soundfile.read(str(labels).replace(".notes.csv", ".flac"))
        audio = soxr.resample(audio, rate, RATE) / abs(audio).max() / 2
        notes = np.loadtxt(labels, delimiter=",", skiprows=1)
        for group in np.split(notes, np.flatnonzero(notes[1:, 0] - notes[:-1, 1] > BREATH) + 1):
            start, now = max(0, group[0, 0] - MARGIN), sum(map(len, parts)) / RATE
            part = audio[int(start * RATE) : int((group[-1, 1] + MARGIN) * RATE)].copy()
            part[-RATE // 20 :] *= np.linspace(1, 0, RATE // 20)
            parts += [part, np.zeros(int(REST * RATE))]
            played.append([(on - start + now, off - start + now) for on, off, _ in group])
    signal = np.concatenate(parts)
    soundfile.write(scratch, signal + np.random.default_rng(0).normal(0, 1e-3, len(signal)), RATE)
    events = ttaudio.render("duet", inputs=scratch).events
    scratch.unlink()
    return len(played), scored(played, events)


def run(options):
    options.pictures.mkdir(parents=True, exist_ok=True)
    cases = {"Scripted players": scripted(range(1 if options.quick else 5))}
    if options.recordings:
        cases["Real singing"] = sung(options.recordings, options.pictures / "scratch.wav")
    figure, axes = plt.subplots(1, len(cases), figsize=(4.6 * len(cases), 3.4), squeeze=False, layout="constrained")
    for axis, (name, (count, scores)) in zip(axes[0], cases.items(), strict=True):
        (cut, wait), (cuts, waits) = scores[0], scores[1:].T
        peer, equal = (waits[np.argmax(cuts <= share)] for share in (0.1, cut))
        yield (
            f"{name}, {count} phrases: cuts into {cut:.1%} and waits {wait:.2f} s; {wait / peer:.2f}x the {peer:.2f} s "
            f"of the best fixed timeout that cuts into 10%, {wait / equal:.2f}x that of one that cuts in as rarely"
        )
        axis.plot(waits, 100 * cuts, color="grey", label="fixed timeouts")
        axis.plot(wait, 100 * cut, "o", color="crimson", label="ttaudio")
        axis.set(title=name, xlabel="Wait after a phrase (s)", ylabel="Phrases cut into (%)", xlim=(0, 1.3))
        axis.spines[["top", "right"]].set_visible(False)
        axis.legend(frameon=False)
    figure.savefig(options.pictures / "conversation.png", dpi=110)
