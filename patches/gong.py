"""A large bossed gong: low and long, with a slow wave in its note and overtones that bloom after the blow."""

from ttaudio.sound.parts import Call, Modes, Patch

# Ratio to the note, amplitude, and share of the note's ringing time.
BLOOMING = (2, 0.36, 0.7), (2.97, 0.2, 0.5), (4.13, 0.11, 0.36), (5.43, 0.07, 0.28)
STRUCK = (
    (1.52, 0.1, 0.15),
    (2.44, 0.14, 0.25),
    (3.56, 0.13, 0.22),
    (4.8, 0.1, 0.16),
    (6.7, 0.08, 0.15),
    (8.9, 0.06, 0.1),
)


class Gong(Patch):
    attack = 0.012  # a padded beater
    release = None
    treble = 6_500

    def __init__(self) -> None:
        self.gong = Modes(2 + 2 * len(BLOOMING) + len(STRUCK))

    def play(self, call: Call) -> float:
        hz, hard = call.hz, (0.35 + call.strength) * (1 + 0.15 * call.trait(0)) * call.vary(0.1)
        hard *= min((110 / hz) ** 0.25, 1.3)
        ring = min(max(9 * (65 / hz) ** 0.45, 2.5), 11) * (1 + 0.1 * call.trait(0))
        wave = min(1.8 + 0.5 * call.trait(1), hz * 0.017)
        modes = [(hz, 1.0, ring), (hz + wave, 0.33, 0.9 * ring)]
        for ratio, size, lasts in BLOOMING:  # two that start in opposition swell as they drift apart
            partial = hz * ratio * (1 + 0.008 * (ratio - 2) * call.trait(2))
            size *= hard ** (ratio / 2) * (1 + 0.3 * call.trait(round(ratio) % 4)) * call.vary(0.15)
            modes += [(partial, size, lasts * ring), (partial + 0.9 * call.vary(0.4), -0.65 * size, 0.7 * lasts * ring)]
        for ratio, size, lasts in STRUCK:
            partial = hz * ratio * (1 + 0.025 * call.trait(3))
            modes.append((partial, size * hard ** (ratio / 3) * call.vary(0.3), lasts * ring))
        return self.gong.strike(modes, level=0.88)
