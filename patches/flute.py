"""A bamboo flute: a puff of breath, and then a hollow tone whose vibrato grows."""

import pyo

from ttaudio.sound.parts import Call, Line, Modes, Patch, Wave

BREATH_MODES = 12


class Flute(Patch):
    attack = 0.035
    release = 0.22
    treble = 6_500

    def __init__(self) -> None:
        self.glide, self.depth, self.swell = Line(), Line(), Line()
        self.vibrato = pyo.FastSine(mul=self.depth)
        self.pitch = pyo.Sig(self.vibrato, add=self.glide)
        self.level = pyo.Sig(self.vibrato, add=self.swell)  # it is made with the breath, so the level wavers too
        self.pipe = Wave(self.pitch, mul=self.level).out()
        self.puff = Modes(BREATH_MODES)

    def play(self, call: Call) -> None:
        hz, held = call.hz, max(call.seconds, 0.25)
        self.glide.draw((0, hz * (1 - 0.012 * call.vary(0.6))), (0.05, hz))
        self.depth.draw((0, 0), (0.15, hz * 0.001), (0.6, hz * (0.006 + 0.0015 * call.trait(0))))
        self.vibrato.freq = (5.1 + 0.4 * call.trait(1)) * call.vary(0.05)
        self.vibrato.reset()
        self.level.mul = 24 / hz
        self.swell.draw((0, 0.75), (0.08, 1), (0.5 * held, 1.08), (held + 0.2, 0.7))
        edge = (
            (0.12 + 0.6 * call.strength**2) * (1 + 0.25 * call.trait(2)) * call.vary(0.15) * min(523 / hz, 1.5) ** 0.7
        )
        even = 1 + 0.45 * call.trait(3)
        self.pipe.shape(
            hz, [1, 0.8 * edge * even, 0.7 * edge, 0.3 * edge**2 * even, 0.35 * edge**2, 0.1 * edge**2, 0.08 * edge**2]
        )
        puff = [(hz * (1.2 + 0.4 * n) * call.vary(0.07), call.vary(0.6) / (2 + n), 0.16) for n in range(BREATH_MODES)]
        self.puff.strike(puff, level=0.1 * call.strength)
