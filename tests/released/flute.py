"""A wooden flute with a slow vibrato."""

import pyo

from ttaudio.sound.parts import Call, Line, Patch, Wave


class Flute(Patch):
    attack = 0.04
    release = 0.15

    def __init__(self) -> None:
        self.depth = Line()
        self.pitch = pyo.Sine(5, mul=self.depth)
        self.pipe = Wave(self.pitch).out()

    def play(self, call: Call) -> None:
        self.pitch.add = call.hz
        self.depth.draw((0, 0), (0.5, 0.006 * call.hz))
        edge = 0.4 * call.strength * call.vary(0.2)
        self.pipe.shape(call.hz, [1, edge * (1 + 0.5 * call.trait(0)), edge / 2])
