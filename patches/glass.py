"""A wet finger on the rim of a glass: a soft, sustained tone that shimmers. For pads."""

from ttaudio.sound.parts import Call, Patch, Wave


class Glass(Patch):
    release = 0.8
    treble = 6_500

    def __init__(self) -> None:
        self.rim = Wave(mul=0.76).out()
        self.shimmer = Wave(mul=0.26).out()  # a glass is never quite round, so its modes come in pairs that beat

    def play(self, call: Call) -> None:
        hz = call.hz
        self.attack = 0.05 if call.seconds < 0.5 else 0.12 if call.seconds < 1.5 else 0.22
        bright = (0.15 + call.strength**2) * (1 + 0.3 * call.trait(2)) * call.vary(0.15) * min((500 / hz) ** 0.5, 1.6)
        even = 1 + 0.6 * call.trait(0)
        self.rim.freq = hz
        self.rim.shape(hz, [1, 0.16 * bright * even, 0.2 * bright, 0.04 * bright * even, 0.03 * bright**2])
        self.shimmer.freq = hz + min((1.3 + 0.6 * call.trait(1)) * call.vary(0.15), hz * 0.006)
        self.shimmer.shape(hz, [1, 0.7 * bright, 0.3 * bright / even, 0.25 * bright, 0, 0.08 * bright**2])
