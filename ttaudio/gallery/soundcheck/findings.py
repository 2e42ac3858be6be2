"""What a soundcheck found, and what to do about it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ttaudio.gallery.soundcheck.sweep import Arrival, decibels
from ttaudio.settings.venue import Space
from ttaudio.sound.space import Panner

DIRECTIONS = ("front", "front right", "right", "back right", "back", "back left", "left", "front left")
CLIPPING = 0.99
NOISY_DB = -35
ABOVE_ROOM_DB = 15
AGENTS_DB = -20  # about the level of a piece, in dBFS RMS
DROWNED_DB = 6
UNEVEN_DB = 15
SLOW_SECONDS = 0.05
LONGEST_SECONDS = 1.0  # the most that a venue file takes


@dataclass
class Findings:
    """`levels` has a row for each moment of the person's playing: each input's RMS in dBFS."""

    levels: list[list[float]] = field(default_factory=list)
    peak: float = 0.0
    arrivals: list[Arrival | None] = field(default_factory=list)
    dropouts: int = 0

    def note_playing(self, sound: np.ndarray) -> float:
        """Returns the level of the loudest input."""
        self.note_peak(sound)
        self.levels.append([decibels(spread) for spread in sound.std(axis=0)])
        return max(self.levels[-1])

    def note_peak(self, sound: np.ndarray) -> None:
        self.peak = max(self.peak, float(abs(sound).max()))

    @property
    def dead(self) -> bool:
        return self.peak == 0

    @property
    def room(self) -> float:
        return float(np.percentile(np.max(self.levels, axis=1), 10))

    @property
    def player(self) -> float | None:
        """None if nothing stood out from the room."""
        level = float(np.percentile(np.max(self.levels, axis=1), 95))
        return level if level >= self.room + ABOVE_ROOM_DB else None

    @property
    def heard(self) -> list[Arrival]:
        return [arrival for arrival in self.arrivals if arrival]

    @property
    def round_trip(self) -> float | None:
        """By way of the nearest loudspeaker."""
        return min((arrival.delay for arrival in self.heard if arrival.delay <= LONGEST_SECONDS), default=None)

    @property
    def bleed(self) -> float | None:
        """Of a sound shared among all the loudspeakers."""
        power = sum(10 ** (arrival.bleed / 10) for arrival in self.heard)
        return decibels(np.sqrt(power / len(self.arrivals))) if self.heard else None

    def advice(self) -> list[str]:
        return [*self._microphone_advice(), *self._loudspeaker_advice(), *self._timing_advice()]

    def _microphone_advice(self) -> Iterator[str]:
        if self.peak >= CLIPPING:
            yield "The input clips. Turn the microphone's gain down."
        if self.room > NOISY_DB:
            yield "The input is never quiet. Look for hum or a fan, or lower the gain."
        if self.player is None:
            yield "No playing stood out from the room. Play with pauses, move closer, or check --inputs."
        elif self.bleed is not None and AGENTS_DB + self.bleed > self.player + DROWNED_DB:
            yield "The loudspeakers will drown you out. Turn them down or away, or get closer to the microphone."

    def _loudspeaker_advice(self) -> Iterator[str]:
        if not self.heard:
            yield "The microphone heard no loudspeaker. With headphones that is right; otherwise turn them on or up."
            return
        loudest = max(arrival.bleed for arrival in self.heard)
        for number, arrival in enumerate(self.arrivals, 1):
            if arrival is None:
                yield f"Loudspeaker {number} was not heard. Check its power, its cable and --outputs."
            elif arrival.bleed < loudest - UNEVEN_DB:
                yield f"Loudspeaker {number} is {loudest - arrival.bleed:.0f} dB below the loudest. Check its volume."

    def _timing_advice(self) -> Iterator[str]:
        if self.heard and min(arrival.delay for arrival in self.heard) > SLOW_SECONDS:
            yield "The round trip is long enough to feel. Try a smaller --block, and wired loudspeakers."
        if self.dropouts:
            yield "The sound dropped out, which can spoil these figures. Try a larger --block, or close other programs."


def directions(space: Space) -> list[str]:
    """Where each loudspeaker should stand: at its place in the venue file, or else as seen from the ring's middle."""
    if space.loudspeakers:
        return [f"at [{x:g}, {y:g}]" for x, y in space.loudspeakers]
    if space.count == 1:
        return ["mono"]
    bearings = np.angle(1j / Panner(space).speakers, deg=True).round(6)
    return [
        f"{abs(bearing):.0f} degrees {'left' if bearing < 0 else 'right'} of front"
        if bearing % 45
        else DIRECTIONS[round(bearing / 45)]
        for bearing in bearings
    ]
