"""A piece played to scripted people, without computing any sound."""

from collections import Counter

import numpy as np

from ttaudio.hearing.ears import Ears
from ttaudio.hearing.heard import Message
from ttaudio.music.band import Band
from ttaudio.music.ending import Ending
from ttaudio.settings.library import load_preset

RATE = 48_000


def midi(notes):
    """Messages for (start, end, key) or (start, end, key, velocity)."""
    edges = [
        edge
        for start, end, key, *velocity in notes
        for edge in (Message(start, bytes([0x90, key, *(velocity or [90])])), Message(end, bytes([0x80, key, 0])))
    ]
    return sorted(edges)


class Rehearsal:
    """A band and its ears."""

    def __init__(self, preset, *settings, seed=1, ending=None, agents=None, **options):
        preset = load_preset(preset, settings=settings, agents=agents)
        self.band = Band(preset, seed=seed, ending=ending and Ending.before(ending, brief=False), **options)
        self.desk, self.ears, self._records = self.band.desk, Ears(RATE, preset.people), []

    @property
    def now(self):
        return self.band.now

    @property
    def events(self):
        self._records += (event.record() for event in self.band.events)
        self.band.events.clear()
        return self._records

    def play(self, until, notes=()):
        return self.hear(until, self.ears.hear(until, messages=[m for m in midi(notes) if self.now <= m.time < until]))

    def hear(self, until, heard):
        self.band.advance(until, heard)
        return self

    def control(self, name, value=1.0, *target):
        self.desk.work(self.now, name, value, *target)
        return self

    def calls(self, start=0.0, end=np.inf, choir=None):
        return [
            call
            for call in self.of("call")
            if not call["human"] and start <= call["time"] < end and choir in (None, call["choir"])
        ]

    def times(self, *span, **which):
        return np.array([call["time"] for call in self.calls(*span, **which)])

    def of(self, kind):
        return [event for event in self.events if event["type"] == kind]


def clashing(calls):
    return np.mean([call["clash"] for call in calls])


def turns(calls):
    return Counter(call["member"] for call in calls)


def phrases(rng, count, *, pause, last=(0.12, 0.3), inner=(0.12, 0.3), keys=range(55, 68)):
    """Phrases of 4 to 8 notes with pauses of up to `pause` inside them, and 3 to 5 s between them."""
    now, played = 2.0, []
    for _ in range(count):
        lengths = [*rng.uniform(*inner, rng.integers(3, 8)), rng.uniform(*last)]
        played.append([])
        for length in lengths:
            played[-1].append((now, now + length, int(rng.choice(keys))))
            now += length + pause * rng.uniform(0.2, 1)
        now = played[-1][-1][1] + rng.uniform(3, 5)
    return played


def manners(played, times):
    """The share of phrases cut into, and the mean wait after one, for agents who called at `times`."""
    cuts = [np.any((times > phrase[0][0] + 0.1) & (times < phrase[-1][0])) for phrase in played]
    waits = [min(times[times >= phrase[-1][0]], default=np.inf) - phrase[-1][1] for phrase in played]
    return np.mean(cuts), np.clip(waits, 0, 3).mean()


def tapped(pattern, step, cycles, start=2.0):
    strokes = step * np.flatnonzero([mark != "." for mark in pattern])
    return np.concatenate([start + cycle * step * len(pattern) + strokes for cycle in cycles])


def taps(times, rng, jitter=0.015, key=60):
    return [(time, time + 0.05, key) for time in times + rng.normal(0, jitter, len(times))]
