"""Interruptions against waiting time: `duet`, and the fixed silence timeouts that other improvisers use."""

import matplotlib.pyplot as plt
import numpy as np
import soundfile

import ttaudio
from tests.rehearsal import Rehearsal, manners, phrases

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
TIMEOUTS = np.arange(0.02, 1.3, 0.01)


def timeouts(played):
    """(share cut into, wait) for each fixed timeout, which is given the true ends of the notes."""
    longest = np.array([max((b[0] - a[1] for a, b in zip(p, p[1:], strict=False)), default=0) for p in played])
    return (longest > TIMEOUTS[:, None]).mean(axis=1), TIMEOUTS


def scripted(seeds):
    played, scores = [], []
    for seed in seeds:
        for style in STYLES:
            take = phrases(np.random.default_rng(1000 + seed), 30, **style)
            duet = Rehearsal("duet", seed=seed).play(take[-1][-1][1] + 4, [note for p in take for note in p])
            played += take[LEARNING:]
            scores.append(manners(take[LEARNING:], duet.times()))
    return played, np.mean(scores, axis=0)


def sung(recordings, scratch):
    """Each song's phrases with a rest after each, heard through the microphone path."""
    played, scores, sizes = [], [], []
    for labels in sorted(recordings.glob("phrases/*.notes.csv")):
        audio, rate = soundfile.read(str(labels).replace(".notes.csv", ".flac"))
        notes = np.loadtxt(labels, delimiter=",", skiprows=1)
        groups = np.split(notes, np.flatnonzero(notes[1:, 0] - notes[:-1, 1] > BREATH) + 1)
        parts, take = [np.zeros(rate)], []
        for group in groups:
            start, now = max(0, group[0, 0] - 0.15), sum(map(len, parts)) / rate
            part = audio[int(start * rate) : int((group[-1, 1] + 0.15) * rate)].copy()
            part[-rate // 20 :] *= np.linspace(1, 0, len(part[-rate // 20 :]))
            parts += [part, np.zeros(int(REST * rate))]
            take.append([(on - start + now, off - start + now) for on, off, _ in group])
        signal = np.concatenate(parts)
        soundfile.write(scratch, signal / abs(signal).max() / 2 + np.random.default_rng(0).normal(0, 1e-3, len(signal)), rate)
        events = ttaudio.render("duet", inputs=scratch).events
        played += take
        scores.append(manners(take, np.array([e["time"] for e in events if e["type"] == "call" and not e["human"]])))
        sizes.append(len(take))
    scratch.unlink()
    return played, np.average(scores, axis=0, weights=sizes)


def run(options):
    options.pictures.mkdir(parents=True, exist_ok=True)
    cases = {"Scripted players": scripted(range(1 if options.quick else 5))}
    if options.recordings:
        cases["Real singing"] = sung(options.recordings, options.pictures / "scratch.wav")
    figure, axes = plt.subplots(1, len(cases), figsize=(4.6 * len(cases), 3.4), squeeze=False, layout="constrained")
    for axis, (name, (played, (cut, wait))) in zip(axes[0], cases.items(), strict=True):
        cuts, waits = timeouts(played)
        peer = waits[np.argmax(cuts <= 0.1)]
        yield (
            f"{name}, {len(played)} phrases: cuts into {cut:.1%} and waits {wait:.2f} s, "
            f"{wait / peer:.2f}x the {peer:.2f} s of the best fixed timeout that cuts into 10%"
        )
        axis.plot(waits, 100 * cuts, color="grey", label="fixed timeouts")
        axis.plot(wait, 100 * cut, "o", color="crimson", label="ttaudio")
        axis.set(title=name, xlabel="Wait after a phrase (s)", ylabel="Phrases cut into (%)", xlim=(0, 1.3))
        axis.spines[["top", "right"]].set_visible(False)
        axis.legend(frameon=False)
    figure.savefig(options.pictures / "conversation.png", dpi=110)
