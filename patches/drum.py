"""A tuned hand drum: the skin is stretched by the blow and sinks at once to its pitch."""

from ttaudio.sound.parts import Call, Line, Modes, Patch, Wave

# A round membrane's overtones: ratio to its note, amplitude, and seconds.
SKIN = (1.59, 1, 0.16), (2.14, 0.9, 0.14), (2.65, 0.7, 0.11), (3.16, 0.6, 0.09), (4.06, 0.5, 0.07), (5.4, 0.4, 0.05)
SLAP_HZ = 900, 1370, 1950, 2730, 3600


class Drum(Patch):
    release = None
    treble = 6_500

    def __init__(self) -> None:
        self.pitch, self.decay = Line(), Line()
        self.body = Wave(self.pitch, mul=self.decay).out()
        self.skin = Modes(len(SKIN) + len(SLAP_HZ))

    def play(self, call: Call) -> float:
        hz, hard = call.hz, (0.2 + call.strength) * call.vary(0.12)
        ring = min(max(0.75 * (110 / hz) ** 0.3, 0.5), 1) * (1 + 0.15 * call.trait(0))
        stretch = (0.25 + 0.1 * call.trait(1)) * hard
        self.pitch.draw((0, hz * (1 + stretch)), (0.006, hz * (1 + stretch / 3)), (0.02, hz))
        self.decay.draw(*[(ring * i / 20, 1.85 / ring**0.5 * 0.71**i) for i in range(21)])
        self.body.shape(hz, [1, (0.25 + 0.12 * call.trait(2)) * hard, 0.1 * hard], reach=1.5)
        skin = [(hz * ratio * call.vary(0.015), size * call.vary(0.4), lasts) for ratio, size, lasts in SKIN]
        slap = [(slap * (1 + 0.1 * call.trait(3)) * call.vary(0.08), 0.9 * hard**2, 0.03) for slap in SLAP_HZ]
        self.skin.strike(skin + slap, level=0.28 * hard)
        return 0.9 * ring
