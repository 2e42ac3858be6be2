"""A wooden bar over a resonating tube, struck with a yarn mallet."""

from ttaudio.sound.parts import Call, Modes, Patch


class Marimba(Patch):
    release = None
    treble = 6_500

    def __init__(self) -> None:
        self.bar = Modes(6)

    def play(self, call: Call) -> float:
        hz, hard = call.hz, (0.25 + call.strength) * (1 + 0.25 * call.trait(0)) * call.vary(0.1)
        ring = min(max(1.25 * (262 / hz) ** 0.55, 0.55), 2.4) * (1 + 0.15 * call.trait(1))
        reach = 2200 * hard**2  # a soft mallet stays too long on the bar to stir the modes above this
        self.attack = 0.002 if hard > 0.7 else 0.004

        def mode(ratio: float, size: float, seconds: float) -> tuple[float, float, float]:
            return hz * ratio, size * call.vary(0.15) / (1 + hz * (ratio - 1) / reach), seconds

        return self.bar.strike(
            [
                (hz, 1, ring),
                mode(4 + 0.015 * call.trait(2), 0.9, ring / 3.5),  # the bar is carved to put this two octaves up
                mode(9.9 + 0.2 * call.trait(3), 0.8, ring / 9),
                mode(17.4, 0.4, ring / 18),
                mode(2.43 + 0.2 * call.trait(2), 0.3, 0.06),  # it twists, briefly
                ((380 + 90 * call.trait(3)) * call.vary(0.05), 0.3 * hard, 0.035),  # the mallet's knock
            ]
        )
