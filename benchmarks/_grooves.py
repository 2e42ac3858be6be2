"""Scripted drummers and pianists with known beats. The patterns are textbook ones, and the rest is random."""

import numpy as np

from ttaudio.hearing.heard import Message

KICK, RIM, SNARE, HAT, PEDAL, TOM, HIGH_TOM, CRASH, RIDE = 36, 37, 38, 42, 44, 43, 48, 49, 51
VELOCITIES = {"X": 105, "x": 72, "o": 36}
# Slowest and fastest tempo, steps in a beat, and each drum's strokes.
STYLES: dict[str, tuple[int, int, int, dict[int, str]]] = {
    "rock": (85, 145, 4, {KICK: "X.....x.X.x.....", SNARE: "....X.......X...", HAT: "X.x."}),
    "ballad": (60, 80, 4, {KICK: "X......xX.....x.", SNARE: "....X.......X...", HAT: "xoxo"}),
    "slow rock": (66, 90, 4, {KICK: "X......xX.x.....", SNARE: "....X.......X...", RIDE: "x.x."}),
    "punk": (135, 170, 4, {KICK: "X.......X.X.....", SNARE: "....X.......X...", HAT: "X..."}),
    "funk": (80, 115, 4, {KICK: "X.x...x...X..x..", SNARE: "....X..o.o.oX..o", HAT: "xoxo"}),
    "displaced funk": (85, 120, 4, {KICK: "X.X.......X.....", SNARE: "....X..o.o....X.", HAT: "x.x."}),
    "hip-hop": (72, 100, 4, {KICK: "X..x...x..X..x..", SNARE: "....X.......X...", HAT: "x.x."}),
    "soul": (90, 130, 4, {KICK: "X.....x.X.....x.", SNARE: "X...", HAT: "x.x."}),
    "disco": (108, 130, 4, {KICK: "X...", SNARE: "....X...", HAT: "o.X.", PEDAL: "x..."}),
    "country": (95, 125, 4, {KICK: "X...", SNARE: "ooXo", PEDAL: "..x."}),
    "reggae": (66, 90, 4, {KICK: "....X...", RIM: "....X.....x.X...", HAT: "o.xo"}),
    "afrobeat": (95, 125, 4, {KICK: "X..x..x...X.....", SNARE: ".o..x..o.x...xo.", HAT: "x.xx", PEDAL: "x..."}),
    "samba": (88, 120, 4, {KICK: "X..x", RIM: "x.x..x.x.x.xx.x.", RIDE: "x.xx", PEDAL: "..x."}),
    "bossa": (115, 145, 2, {KICK: "X..x", RIM: "x..x..x...x..x..", HAT: "x", PEDAL: "..x."}),
    "songo": (95, 120, 4, {KICK: "...X..x.", SNARE: "..x..o.o.ox..o.x", RIDE: "X...", PEDAL: "x..."}),
    "cascara": (90, 115, 4, {KICK: "...x..x.", RIDE: "X.x.xx.xX.xx.x.x", RIM: "..x.x...x..x...x", PEDAL: "x..."}),
    "street beat": (85, 110, 4, {KICK: "X..x..X...x.X...", SNARE: "XooXooXoooXoXooo", PEDAL: "..x."}),
    "swing": (100, 170, 3, {KICK: "o..........x", SNARE: "..o.....x..........o....", RIDE: "x..X.x", PEDAL: "...x.."}),
    "shuffle": (85, 135, 3, {KICK: "X....xX.....", SNARE: "..oX.o", HAT: "X.x"}),
    "slow blues": (55, 75, 3, {KICK: "X....x", SNARE: "...X..", RIDE: "Xxx"}),
    "bembe": (100, 130, 3, {KICK: "X..........x", RIM: "...x....x...", RIDE: "X.x.xx.x.x.x", PEDAL: "x.."}),
    "waltz": (100, 160, 2, {KICK: "X.....", SNARE: "..x.x.", RIDE: "x.xox."}),
    "taps": (60, 150, 1, {RIM: "Xxxx"}),
}


def drummer(
    style: str, rng: np.random.Generator, seconds: float = 40, drift: float = 0.1
) -> tuple[list[Message], np.ndarray]:
    """The strokes and the beats' times. The tempo wanders, and ends up to `drift` away from where it began."""
    slowest, fastest, steps, parts = STYLES[style]
    tempo = rng.uniform(slowest, fastest)
    count = round(seconds * tempo / 60)
    change = np.linspace(0, rng.uniform(-drift, drift), count) + rng.normal(0, drift / 50, count).cumsum()
    beats = rng.uniform(0.5, 1.5) + np.r_[0, (60 / tempo * np.exp(change)).cumsum()]
    looseness, touch, busy = rng.uniform(0.005, 0.018), rng.uniform(0.6, 1.1), rng.uniform(0, 0.1) * (len(parts) > 1)
    swing = rng.choice([0, 0, rng.uniform(0, 0.3)]) * (steps == 4)
    strokes, filling = [], False
    for step in range(count * steps):
        hits = {key: part[step % len(part)] for key, part in parts.items() if rng.random() > busy}
        if rng.random() < 2 * busy:
            hits[rng.choice([KICK, SNARE])] = rng.choice(["x", "o"])
        if step % (16 * steps) == 0 and filling:
            hits, filling = {KICK: "X", CRASH: "X"}, False
        filling |= step % (16 * steps) == 13 * steps and rng.random() < 10 * busy
        if filling:
            hits = {rng.choice([SNARE, TOM, HIGH_TOM]): rng.choice(list("XXxx."))}
        time = np.interp((step + swing * (step % 2)) / steps, np.arange(count + 1), beats) + rng.normal(0, looseness)
        for key, mark in hits.items():
            if mark != ".":
                velocity = int(np.clip(VELOCITIES[mark] * touch * rng.lognormal(0, 0.18), 1, 127))
                strokes.append(Message(float(time + rng.normal(0, looseness / 2)), bytes([0x99, key, velocity])))
    return sorted(strokes), beats[:-1]


def pianist(
    chords: list[tuple[int, int]], rng: np.random.Generator, *, tempo: float = 96, bar: int = 4, velocity: int = 80
) -> tuple[list[Message], np.ndarray]:
    """A bar of each chord, given as its root and third: the bass, and then the chord on each other beat."""
    beats, messages = 1 + 60 / tempo * np.arange(bar * len(chords)), []
    for count, beat in enumerate(beats):
        root, third = chords[count // bar]
        keys = [55 + (root + step - 55) % 12 for step in (0, third, 7)] if count % bar else [36 + root]
        for key in keys:
            time, touch = float(beat + rng.uniform(0, 0.02)), velocity * (0.85 if count % bar else 1)
            messages.append(Message(time, bytes([0x90, key, min(127, round(touch * rng.uniform(0.95, 1.05)))])))
            messages.append(Message(time + 50 / tempo, bytes([0x80, key, 0])))
    return sorted(messages), beats
