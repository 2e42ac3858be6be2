"""A plucked string, between a harp and a koto: bright at the pluck, then mellow."""

import math

from ttaudio.sound.parts import Call, Mode, Modes, Patch

MOST_HARMONICS = 20
STIFFNESS = 4e-5  # sharpens the upper harmonics


class String(Patch):
    release = 0.9
    treble = 6_500

    def __init__(self) -> None:
        self.string = Modes(MOST_HARMONICS + 2)

    def play(self, call: Call) -> float:
        hz = call.hz
        ring = min(max(3 * (220 / hz) ** 0.6, 0.7), 6) * (1 + 0.15 * call.trait(0))
        place = (0.17 + 0.05 * call.trait(1)) * call.vary(0.1)  # where it is plucked, from the bridge
        reach = (500 + 2200 * call.strength**2) * (hz / 220) ** 0.4  # from the flesh of a finger to its nail
        modes: list[Mode] = [((170 + 40 * call.trait(2)) * call.vary(0.03), 0.12, 0.07)]  # the soundboard
        modes.append((hz * 1.002, 0.15, ring))  # it also swings sideways, and that lasts
        for n in range(1, min(MOST_HARMONICS, max(int(3 * reach / hz), 3)) + 1):
            partial = hz * n * math.sqrt(1 + STIFFNESS * (n * n - 1))
            size = math.sin(math.pi * n * place) / math.sin(math.pi * place) / n**1.3
            dull = 1 + ((partial - hz) / reach) ** 2
            modes.append((partial, size / dull, ring / (0.9 + 0.3 * n + ring * ((partial - hz) / 2400) ** 2)))
        return self.string.strike(modes, level=1.05)
