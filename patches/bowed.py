"""Two bowed strings on one note, muted and warm, each with its own vibrato. For chords and slow lines."""

import numpy as np
import pyo

from ttaudio.sound.parts import Call, Line, Patch, Wave


class Bowed(Patch):
    release = 0.9
    treble = 6_500

    def __init__(self) -> None:
        self.swell = Line()
        self.hands = pyo.FastSine(), pyo.FastSine()
        self.strings = [Wave(hand, mul=self.swell).out() for hand in self.hands]

    def play(self, call: Call) -> None:
        hz, held = call.hz, max(call.seconds, 0.2)
        self.attack = min(0.04 + 0.15 * call.seconds, 0.45)
        level = 0.7 * min(hz / 700, 1) ** 0.12  # low strings stay in phase for longer, and so add up to more
        self.swell.draw((0, 0.8 * level), (0.45 * held, level), (held + 0.3, 0.65 * level))
        numbers = np.arange(1, min(max(5500 // hz, 3), 40) + 1)
        partials = hz * numbers
        bow = 1 / numbers / (1 + (partials / ((600 + 2400 * call.strength**2) * (hz / 220) ** 0.3)) ** 2)
        for side, hand, string in zip((-1, 1), self.hands, self.strings, strict=True):
            hand.reset()
            hand.freq = (5.3 + 0.4 * side + 0.3 * call.trait(0)) * call.vary(0.06)
            hand.mul, hand.add = hz * 0.004 * call.vary(0.3), hz * (1 + 0.0017 * side * call.vary(0.4))
            body = 1 + 0.55 * np.sin((11 + side + call.trait(1)) * np.log2(partials))  # no two instruments are alike
            body[0] = 1 + 0.45 * side  # equal fundamentals would cancel each other as they beat
            string.shape(hz, (bow * body).tolist())
