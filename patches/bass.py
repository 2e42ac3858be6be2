"""A plucked double bass: round and woody, with the thump of the finger."""

import math

from ttaudio.sound.parts import Call, Mode, Modes, Patch

HARMONICS = 14
BODY = (62, 0.12, 0.2), (104, 0.14, 0.14), (178, 0.09, 0.1), (395, 0.05, 0.06), (830, 0.03, 0.03)  # Hz, size, seconds


class Bass(Patch):
    attack = 0.005
    release = 0.25
    treble = 6_500

    def __init__(self) -> None:
        self.string = Modes(HARMONICS + len(BODY))

    def play(self, call: Call) -> float:
        hz = call.hz
        ring = min(max(4.5 * (55 / hz) ** 0.45, 0.9), 5) * (1 + 0.1 * call.trait(0))
        place = (0.22 + 0.03 * call.trait(1)) * call.vary(0.08)  # where it is plucked, from the bridge
        reach = (180 + 900 * call.strength**2) * (hz / 55) ** 0.4
        modes: list[Mode] = []
        for n in range(1, HARMONICS + 1):
            size = math.sin(math.pi * n * place) / math.sin(math.pi * place) / n**1.4
            modes.append((hz * n, size / (1 + (hz * (n - 1) / reach) ** 2), ring / (0.55 + 0.45 * n)))
        modes += [(body * call.vary(0.04), size * call.vary(0.3), lasts) for body, size, lasts in BODY]
        return self.string.strike(modes)
