"""Knobs, pedals and pads that work the controls."""

from collections.abc import Iterable
from typing import Any

from ttaudio.controls import CONTROLS, checked, checked_target
from ttaudio.errors import UserError
from ttaudio.settings.venue import Controller

KINDS = {0x80: "note", 0x90: "note", 0xB0: "cc", 0xC0: "program"}
SWEPT = "number", "choice"  # the kinds of control that a knob sweeps
Place = tuple[Any, int, int]  # kind, channel, number
Lesson = tuple[str, float | None, str | None]  # a control, its value and its target


def place_of(controller: Controller) -> Place:
    return controller.kind, controller.channel, controller.number


def as_typed(control: str, value: float | None, target: str | None) -> str:
    """As `--learn` takes it."""
    return control + (f":{target}" if target else "") + ("" if value is None else f"={value:g}")


def check_target(control: str, value: float | None, target: str | None = None) -> None:
    """Raises unless a controller can work this control."""
    if control == "mute" and value is None:
        raise UserError("mute needs an agent's number. Write --learn mute=3, or value = 3 in the venue file.")
    sweeps = control in CONTROLS and CONTROLS[control].kind in SWEPT
    checked(control, 0 if sweeps and value is None else value)
    checked_target(control, target)


class Controllers:
    def __init__(self, mapped: Iterable[Controller]) -> None:
        self.mapped = {place_of(controller): controller for controller in mapped}
        self._down: set[Place] = set()
        self._newest: Place | None = None

    def owns(self, data: bytes) -> bool:
        return _read(data)[0] in self.mapped

    def learn(self, data: bytes, control: str, value: float | None, target: str | None = None) -> bool:
        """Map what sent this message, if it suits the control. It replaces the control's earlier mapping."""
        place, level = _read(data)
        sweeps = CONTROLS[control].kind in SWEPT and value is None
        if place is None or (place[0] != "cc" and (sweeps or not level)):
            return False
        if place == self._newest and lesson_of(self.mapped[place]) != (control, value, target):
            return False  # the knob just learned is still turning
        kind, channel, number = self._newest = place
        self.mapped = {at: old for at, old in self.mapped.items() if lesson_of(old) != (control, value, target)}
        self.mapped.pop(place, None)  # the newest comes last
        self.mapped[place] = Controller(
            control=control, kind=kind, channel=channel, number=number, value=value, target=target
        )
        self._down.add(place)  # the move that taught it is not a press
        self.move(data)
        return True

    def move(self, data: bytes) -> Lesson | None:
        """The control, value and target that a mapped message asks for, if any."""
        place, level = _read(data)
        if place is None or place not in self.mapped:
            return None
        controller = self.mapped[place]
        control = CONTROLS[controller.control]
        down = level >= (64 if controller.kind == "cc" else 1)
        pressed = down and (place not in self._down or controller.kind != "cc")
        (self._down.add if down else self._down.discard)(place)
        if controller.value is None and control.kind in SWEPT:
            steps = round(level / 127 * (control.high - control.low) / control.step)
            return control.name, round(control.low + steps * control.step, 6), controller.target
        if controller.hold and control.kind == "switch":
            return control.name, float(down), controller.target
        return lesson_of(controller) if pressed else None


def lesson_of(controller: Controller) -> Lesson:
    return controller.control, controller.value, controller.target


def _read(data: bytes) -> tuple[Place | None, int]:
    kind = KINDS.get(data[0] & 0xF0)
    if kind is None or len(data) != (2 if kind == "program" else 3):
        return None, 0
    level = 127 if kind == "program" else 0 if data[0] < 0x90 else data[2]
    return (kind, (data[0] & 0x0F) + 1, data[1]), level
