"""What the synthesizer is asked to do, in order of time. Alone, it lets a piece be decided without any sound."""

import heapq
import itertools
from collections.abc import Collection
from typing import Literal, NamedTuple

from ttaudio.sound.tone import Tone

FAST_BLOCK = 18_432  # for rendering: two of the reverb's longest strides at 48 kHz. Longer gains little

Action = Literal["play", "damp", "release", "ramp"]


class Order(NamedTuple):
    start: int
    number: int  # of two at one start, the first asked for comes first
    action: Action
    details: tuple


class Agenda:
    """Every `start` is a sample on the stream's clock."""

    def __init__(self) -> None:
        self.position = 0
        self._orders: list[Order] = []
        self._numbers = itertools.count()

    def play(self, tone: Tone) -> None:
        self._schedule(tone.start, "play", tone)

    def damp(self, start: int, members: Collection[str], seconds: float = 0.008) -> None:
        """These members' sounding calls give way."""
        self._schedule(start, "damp", frozenset(members), seconds)

    def release(self, start: int, member: str, pitch: float) -> None:
        """A held tone ends as its patch would end it."""
        self._schedule(start, "release", member, pitch)

    def ramp(self, start: int, gain: float, seconds: float) -> None:
        """Move the master gain, which comes before the limiter."""
        self._schedule(start, "ramp", gain, seconds)

    def hush(self) -> None:
        """No waiting call will sound."""
        self._orders = sorted(order for order in self._orders if order.action != "play")

    def advance(self, frames: int) -> list[Order]:
        """Pass one block, and give its orders."""
        self.position += frames
        due = []
        while self._orders and self._orders[0].start < self.position:
            due.append(heapq.heappop(self._orders))
        return due

    def _schedule(self, start: int, action: Action, *details: object) -> None:
        heapq.heappush(self._orders, Order(max(int(start), self.position), next(self._numbers), action, details))
