"""A pair of bronze gamelan bars, one tuned a little high so that they shimmer, damped by hand after the call."""

from ttaudio.sound.parts import Call, Modes, Patch


class Bell(Patch):
    release = 1.6
    treble = 10_000

    def __init__(self) -> None:
        self.bars = Modes(10)

    def play(self, call: Call) -> float:
        hz, hard = call.hz, (0.3 + call.strength) * (1 + 0.2 * call.trait(2)) * call.vary(0.1)
        ring = min(max(4 * (440 / hz) ** 0.5, 1.4), 7) * (1 + 0.15 * call.trait(1))
        beat = min(6 + 0.7 * call.trait(0), hz * 0.016)  # the ombak: nearly the same rate over the whole instrument
        second, third = 2.76 + 0.07 * call.trait(1), 5.3 + 0.2 * call.trait(2)

        def mode(ratio: float, size: float, seconds: float) -> tuple[float, float, float]:
            return hz * ratio, size * call.vary(0.2) * hard / (1 + (hz * ratio / (4500 * hard)) ** 2), seconds

        return self.bars.strike(
            [
                (hz - beat / 8, 1, ring),
                (hz + 7 * beat / 8, 0.5 * call.vary(0.1), 0.9 * ring),
                mode(second, 0.42 + 0.15 * call.trait(0), ring / 3),
                mode(second * 1.006, 0.25, ring / 3.5),
                mode(third, 0.36, ring / 7),
                mode(third * 0.993, 0.2, ring / 8),
                mode(8.6 + 0.4 * call.trait(3), 0.3, ring / 16),
                mode(12.9, 0.22, ring / 30),
                mode(2, 0.04, ring / 2),  # the bamboo tube beneath
                mode(3.9 + 0.3 * call.trait(3), 0.3, 0.06),  # the hammer
            ]
        )
