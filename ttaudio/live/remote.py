"""What OSC messages do."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ttaudio.controls import CONTROLS, Control
from ttaudio.devices.midi_out import NOTE_ON
from ttaudio.errors import UserError

PORT = "OSC"
CALL = (0.7, 0.25)  # the strength and seconds of a call that gives neither
LONGEST_CALL = 30


class Remote:
    def __init__(self, control: Callable[..., None], note: Callable[[bytes, str], None]) -> None:
        self._control, self._note = control, note
        self._endings: dict[int, asyncio.TimerHandle] = {}

    def handle(self, name: str, arguments: list[Any]) -> None:
        if name in CONTROLS:
            self._work(CONTROLS[name], arguments)
        elif not all(isinstance(argument, int | float) for argument in arguments):
            return
        elif name == "call" and arguments:
            pitch, strength, seconds = (*arguments, *CALL[len(arguments) - 1 :])[:3]
            self._sound(pitch, max(strength * 127, 1), min(max(seconds, 0.01), LONGEST_CALL))
        elif name == "note" and len(arguments) >= 2:
            self._sound(arguments[0], arguments[1], LONGEST_CALL)  # a datagram with its end may be lost

    def _work(self, control: Control, arguments: list[Any]) -> None:
        """The first text is the target, before or after the value."""
        values, target = list(arguments), None
        if control.target and (target := next((text for text in values if isinstance(text, str)), None)) is not None:
            values.remove(target)
        value = values[0] if values else None
        if not all(isinstance(each, int | float) or each in control.choices for each in values):
            return
        if control.kind != "trigger" or value != 0:  # a button sends 0 when it is let go
            with suppress(UserError):
                self._control(control.name, value, target)

    def _sound(self, pitch: float, velocity: float, seconds: float) -> None:
        key, velocity = round(pitch), round(min(max(velocity, 0), 127))
        if not 0 <= key <= 127:
            return
        if earlier := self._endings.pop(key, None):
            earlier.cancel()
        self._note(bytes([NOTE_ON, key, velocity]), PORT)
        if velocity:
            self._endings[key] = asyncio.get_running_loop().call_later(seconds, self._sound, key, 0, 0)
