"""A sung vowel that opens from a hum, with vibrato that grows as it is held."""

import numpy as np
import pyo

from ttaudio.sound.parts import Call, Line, Patch, Wave

HUM = 280, 850, 2400, 3300, 4200  # formants, in Hz
VOWELS = (
    (720, 1150, 2700, 3400, 4200),  # ah
    (470, 820, 2700, 3300, 4100),  # oh
    (520, 1750, 2550, 3450, 4300),  # eh
    (370, 760, 2600, 3200, 4000),  # oo
)
WIDTHS = np.array([[110], [130], [190], [260], [400]])


class Voice(Patch):
    attack = 0.035
    release = 0.18
    treble = 6_500

    def __init__(self) -> None:
        self.glide, self.depth, self.closed, self.open = Line(), Line(), Line(), Line()
        self.wander = pyo.FastSine(0.7, mul=0.4, add=5.3)  # no singer's vibrato is steady
        self.vibrato = pyo.FastSine(self.wander, mul=self.depth, add=self.glide)
        self.hum = Wave(self.vibrato, mul=self.closed).out()
        self.vowel = Wave(self.vibrato, mul=self.open).out()

    def play(self, call: Call) -> None:
        hz, opens = call.hz, 0.09 * call.vary(0.25)
        self.glide.draw((0, hz * (1 - 0.03 * call.vary(0.5))), (0.02, hz * 0.992), (0.045, hz))
        self.depth.draw((0, hz * 0.002), (0.18, hz * 0.003), (0.7, hz * (0.011 + 0.003 * call.trait(0))))
        self.wander.add = (5.4 + 0.5 * call.trait(1)) * call.vary(0.04)
        fades = max(call.seconds, 0.4)
        self.closed.draw((0, 0.9), (opens, 0.15), (0.6 * fades, 0.05), (fades + 0.1, 0.35))
        self.open.draw((0, 0.1), (opens, 0.85), (0.6 * fades, 0.9), (fades + 0.1, 0.5))
        throat = min(max((hz / 200) ** 0.13, 0.92), 1.2) * (1 + 0.04 * call.trait(2)) * call.vary(0.02)
        tilt = 2 - 1.2 * call.strength  # a pressed voice is richer
        self.hum.shape(hz, harmonics(hz, throat * np.array(HUM), tilt + 0.6))
        self.vowel.shape(hz, harmonics(hz, throat * np.array(VOWELS[call.number % len(VOWELS)]), tilt))


def harmonics(hz: float, formants: np.ndarray, tilt: float) -> list[float]:
    """The glottis's falling spectrum through the throat's resonances."""
    numbers = np.arange(1, min(max(5000 // hz, 3), 64) + 1)
    formants[0] = max(formants[0], 1.1 * hz)  # a soprano opens her jaw to keep the first above her note
    formants[1] = max(formants[1], 1.35 * formants[0])
    centres, partials = formants[:, None], hz * numbers
    resonances = centres**2 / np.hypot(centres**2 - partials**2, WIDTHS * partials)
    sizes = resonances.prod(axis=0) / numbers**tilt / (1 + (partials / 3800) ** 6)
    sizes[0] = max(sizes[0], 0.5 * sizes.max())
    return sizes.tolist()
