"""The pads that every browser shows: an octave of the sounding scale, which holds still while people play it."""

import math
import time
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

import mido

from ttaudio.live.performance import Performance
from ttaudio.stage.browser import Browser

LOWEST = 57  # the home note is the first at or above it
SPAN = 12.5  # semitones; a player who strays much further is taken for a second person
MOST = 8  # as many as fit across a phone
VELOCITY = 96
BEND_RANGE, IN_TUNE, NEAR = 2, 0.01, 0.2  # semitones
REST = 2.0  # seconds with no pad touched, after which they follow a change of key
# Where the piece follows its players' key, the pads would chase what is played on them. So they wait for them to leave.
LEAVING = 30.0
SHARPS = ("C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B")
FLATS = ("C", "D♭", "D", "E♭", "E", "F", "G♭", "G", "A♭", "A", "B♭", "B")


@dataclass(frozen=True)
class Pad:
    pitch: float
    name: str


def pads_for(sounding: dict[str, Any]) -> list[Pad]:
    """Of a scale with too many notes, an even selection. A name ends in ↑ or ↓ if the note lies well off its key."""
    *steps, period = sounding["steps"]
    rising = (turn * period + step for turn in count() for step in steps)
    notes = list(takewhile(lambda step: step <= SPAN, rising))
    if len(notes) > MOST:
        notes = [notes[round(place * (len(notes) - 1) / (MOST - 1))] for place in range(MOST)]
    tonic = LOWEST + (sounding["key"] - LOWEST) % 12
    home = tonic + (sounding["home"] - tonic + 6) % 12 - 6
    keys = [round(tonic + step) for step in notes]
    names = max(SHARPS, FLATS, key=lambda names: len({names[key % 12][0] for key in keys}))  # each letter once
    marks = ["↑" if (off := step - round(step)) > NEAR else "↓" if off < -NEAR else "" for step in notes]
    return [
        Pad(round(home + step, 3), names[key % 12] + mark) for step, key, mark in zip(notes, keys, marks, strict=True)
    ]


class Pads:
    def __init__(self, performance: Performance) -> None:
        self.tuning: list[Pad] = []
        self._performance = performance
        self._held: dict[tuple[Browser, int], mido.Message] = {}
        self._touched = -math.inf
        self._scale: object = None
        self._steered: float | None = None  # when the operator changed the key, until the pads have followed

    def hear(self, event: dict[str, Any]) -> None:
        if event["type"] == "control" and event["name"] in ("key", "reference"):
            self._steered = event["time"]

    def retune(self) -> bool:
        """True if they have changed."""
        performance = self._performance
        if not (sounding := performance.state.get("sounding")):
            return False
        scale = performance.preset_name, sounding["steps"]
        chased = performance.preset.harmony.follow and scale == self._scale and self._steered is None
        if self._held or time.monotonic() < self._touched + (LEAVING if chased else REST):
            return False
        before, self.tuning, self._scale = self.tuning, pads_for(sounding), scale
        if self._steered is not None and performance.state["time"] > self._steered:
            self._steered = None
        return self.tuning != before

    def press(self, browser: Browser, pad: int) -> None:
        if pad >= len(self.tuning) or (browser, pad) in self._held:
            return
        pitch = self.tuning[pad].pitch
        bend = pitch - round(pitch)
        channel = 0 if abs(bend) < IN_TUNE else 1 + pad  # a bend moves every note of its channel
        if channel:
            self._send(browser, mido.Message("pitchwheel", channel=channel, pitch=round(8192 * bend / BEND_RANGE)))
        self._held[browser, pad] = mido.Message("note_on", channel=channel, note=round(pitch), velocity=VELOCITY)
        self._send(browser, self._held[browser, pad])

    def lift(self, browser: Browser, pad: int) -> None:
        if note := self._held.pop((browser, pad), None):
            self._send(browser, note.copy(velocity=0))

    def let_go(self, browser: Browser) -> None:
        for pad in range(MOST):
            self.lift(browser, pad)

    def _send(self, browser: Browser, message: mido.Message) -> None:
        self._touched = time.monotonic()
        self._performance.note(bytes(message.bin()), browser.port)
