"""A marmoset's whistle: it glides up to its pitch and, if it is long enough, breaks into a trill."""

import pyo

from ttaudio.sound.parts import Call, Line, Patch, Wave


class Marmoset(Patch):
    attack = 0.02
    release = 0.07
    treble = 10_000

    def __init__(self) -> None:
        self.glide, self.depth, self.swell = Line(), Line(), Line()
        self.trill = pyo.FastSine(mul=self.depth)
        self.pitch = pyo.Sig(self.trill, add=self.glide)
        self.level = pyo.Sig(self.trill, add=self.swell)  # the trill shakes the level too
        self.whistle = Wave(self.pitch, mul=self.level).out()

    def play(self, call: Call) -> None:
        hz, end = call.hz, max(call.seconds, 0.09)
        scoop = 1 - (0.11 + 0.05 * call.trait(0)) * call.vary(0.25)
        flick = 1 + 0.08 * call.trait(1) * call.vary(0.3)  # some sign off upwards, some downwards
        rising = (0, hz * scoop), (0.014, hz * (0.7 + 0.3 * scoop)), (0.034, hz)
        self.glide.draw(*rising, (end - 0.01, hz), (end + 0.05, hz * flick))
        depth = hz * (0.024 + 0.01 * call.trait(2)) * (0.4 + call.strength)
        self.depth.draw((0, 0), (0.08, 0), (0.18, depth), (1.5, depth / 3))
        self.trill.freq = (24 + 7 * call.trait(3)) * call.vary(0.06)
        self.trill.reset()
        self.level.mul = 7 / hz
        self.swell.draw((0, 0.6), (0.05, 1.15), (0.3, 0.85), (2, 0.6))
        edge = (0.06 + 0.25 * call.strength**2) * (1 + 0.4 * call.trait(1)) * min(1, (1200 / hz) ** 0.7)
        self.whistle.shape(hz, [1, edge, 0.4 * edge * call.vary(0.3), edge**2 / 2], reach=1.16)
