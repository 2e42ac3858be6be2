"""A marmoset's whistle that sets a long string ringing two octaves below, so that a round of calls leaves a chord."""

import math

import pyo

from ttaudio.sound.parts import Call, Line, Mode, Modes, Patch, Wave

PARTIALS, DOUBLED = 18, 7  # the lowest partials are given a second, slower string
LOWEST_HZ = 60  # the string goes up by octaves until it is above this
WHISTLE, STRING = 0.68, 0.74
RING = 2.6  # seconds until the string is damped, however short the whistle


class Grove(Patch):
    attack = 0.003
    release = None
    treble = 6_500

    def __init__(self) -> None:
        self.glide, self.depth, self.swell = Line(), Line(), Line()
        self.trill = pyo.FastSine(mul=self.depth, add=self.glide)
        self.whistle = Wave(self.trill, mul=self.swell).out()
        self.string = Modes(PARTIALS + DOUBLED + 3)

    def play(self, call: Call) -> float:
        return max(self._whistle(call), self._pluck(call))

    def _whistle(self, call: Call) -> float:
        hz, end = call.hz, max(call.seconds, 0.12)
        scoop = 1 - (0.08 + 0.04 * call.trait(0)) * call.vary(0.25)
        flick = 1 + 0.05 * call.trait(1) * call.vary(0.3)
        self.glide.draw(
            (0, hz * scoop), (0.014, hz * (0.7 + 0.3 * scoop)), (0.034, hz), (end, hz), (end + 0.08, hz * flick)
        )
        depth = hz * (0.012 + 0.005 * call.trait(2)) * (0.4 + call.strength)
        self.depth.draw((0, 0), (0.1, 0), (0.25, depth), (1.5, depth / 3))
        self.trill.freq = (20 + 5 * call.trait(3)) * call.vary(0.06)
        self.trill.reset()
        swell = (0, 0), (0.015, 0.4), (0.05, 1.15), (end, 0.6), (end + 0.04, 0.15), (end + 0.09, 0)
        self.swell.draw(*[(time, WHISTLE * level) for time, level in swell])
        edge = (0.06 + 0.25 * call.strength**2) * (1 + 0.4 * call.trait(1)) * min(1, (1200 / hz) ** 0.7)
        self.whistle.shape(hz, [1, edge, 0.4 * edge * call.vary(0.3), edge**2 / 2], reach=1.16)
        self.graph_seconds = end + 0.1
        return self.graph_seconds

    def _pluck(self, call: Call) -> float:
        hz = next((call.hz / below for below in (4, 2) if call.hz / below > LOWEST_HZ), call.hz)
        ring = min(max(6 * (220 / hz) ** 0.4, 1), 7)
        reach = (450 + 2300 * call.strength**2) * (hz / 262) ** 0.45
        place = 0.125 + 0.01 * call.trait(1)
        modes: list[Mode] = []
        for n in range(1, PARTIALS + 1):
            partial = hz * n * math.sqrt((1 + 2e-4 * n * n) / (1 + 2e-4 * 16))  # the fourth is the whistle's
            size = (0.12 + abs(math.sin(math.pi * n * place))) / n / (1 + (partial / reach) ** 2)
            size *= call.vary(0.2) * (1.5 if n == 1 else 1)
            lasts = ring / (0.85 + 0.15 * n + ring * (partial / 4200) ** 2)
            modes.append((partial, size, lasts / (2.4 if n <= DOUBLED else 1.6)))
            if n <= DOUBLED:
                modes.append((partial * (1 + 0.0007 * call.vary(0.7)), 0.42 * size * call.vary(0.3), lasts))
        modes += [(thump * call.vary(0.05), 0.04, 0.12) for thump in (138, 287, 590)]
        return min(self.string.strike(modes, level=STRING), RING)
