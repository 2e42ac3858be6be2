"""A songbird: a chirp that swoops onto its pitch, and in a long call is repeated faster and softer."""

from ttaudio.sound.parts import Call, Line, Patch, Wave

LONGEST_SONG = 2  # seconds


class Bird(Patch):
    attack = 0.006
    release = 0.12
    treble = 10_000

    def __init__(self) -> None:
        self.pitch, self.breath = Line(), Line()
        self.syrinx = Wave(self.pitch, mul=self.breath).out()

    def play(self, call: Call) -> float:
        hz = call.hz
        swoop = (0.3 + 0.12 * call.trait(0)) * (0.5 + 0.7 * call.strength)
        flick = 0.16 * call.trait(1)  # "tsee-u" or "tu-wee"
        syllable = (0.135 + 0.025 * call.trait(3)) * call.vary(0.05)
        pitch, breath, start, loud = [], [], 0.0, 1.58
        while start < min(max(call.seconds - 0.05, 0.01), LONGEST_SONG):
            end, over = start + syllable, swoop * call.vary(0.2)
            pitch += [(start, hz * (1 + over)), (start + 0.008, hz * (1 + over / 3)), (start + 0.019, hz)]
            pitch += [(end - 0.042, hz), (end - 0.028, hz * (1 + flick / 4)), (end - 0.008, hz * (1 + flick))]
            breath += [(start, 0.0), (start + 0.004, 0.12 * loud), (start + 0.016, loud), (end - 0.04, 0.75 * loud)]
            breath += [(end - 0.02, 0.2 * loud), (end - 0.008, 0.0)]
            start, syllable, loud = end, max(0.86 * syllable, 0.072), 0.33 + 0.5 * loud
        self.pitch.draw(*pitch)
        self.breath.draw(*breath)
        edge = (0.02 + 0.14 * call.strength**2) * (1 + 0.5 * call.trait(2))
        self.syrinx.shape(hz, [1, edge, edge * (0.5 + 0.3 * call.trait(1))], reach=1.6)
        return start
