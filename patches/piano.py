"""A piano with soft hammers: stiff strings, two to a note, over a wooden soundboard."""

import math

from ttaudio.sound.parts import Call, Mode, Modes, Patch

MOST_PARTIALS, DOUBLED = 24, 9  # the lowest partials are given both strings
BOARD_HZ = 92, 138, 205, 287, 410, 590, 860, 1250


class Piano(Patch):
    release = 0.7
    treble = 10_000

    def __init__(self) -> None:
        self.strings = Modes(MOST_PARTIALS + DOUBLED + len(BOARD_HZ))

    def play(self, call: Call) -> float:
        hz = call.hz
        ring = min(max(9 * (220 / hz) ** 0.65, 1), 14)
        stiffness = 1.1e-4 + 2.6e-4 * (hz / 262) ** 1.7
        reach = (450 + 2300 * call.strength**2) * (hz / 262) ** 0.45 * (1 + 0.18 * call.trait(0))  # felt hardens
        place = 0.12 + 0.015 * call.trait(1)  # where the hammer strikes
        modes: list[Mode] = []
        for n in range(1, min(MOST_PARTIALS, max(int(4 * reach / hz), 3)) + 1):
            partial = hz * n * math.sqrt((1 + stiffness * n * n) / (1 + stiffness))
            size = (0.12 + abs(math.sin(math.pi * n * place))) / n**0.95 / (1 + (partial / reach) ** 2)
            size *= board(partial) * call.vary(0.1) * (1.5 if n == 1 else 1)
            lasts = ring / (0.85 + 0.15 * n + ring * (partial / 4200) ** 2)
            # The strings first swing together and lose their energy quickly. Then they drift apart, and sing on.
            modes.append((partial, size, lasts / (3.2 if n <= DOUBLED else 1.8)))
            if n <= DOUBLED:
                modes.append((partial * (1 + 0.0007 * call.vary(0.7)), 0.42 * size * call.vary(0.3), lasts))
        knock = 0.05 * max(size for _, size, _ in modes) * min((hz / 262) ** 0.6, 2.5)
        modes += [(thump * call.vary(0.04), knock * call.vary(0.5), 1 / thump**0.45) for thump in BOARD_HZ]
        return self.strings.strike(modes)


def board(hz: float) -> float:
    """The soundboard favours some frequencies over their neighbours, and hardly carries the lowest."""
    octaves = math.log2(hz)
    return (1 + 0.25 * math.sin(17 * octaves) + 0.2 * math.sin(41 * octaves)) / (1 + (75 / hz) ** 2)
