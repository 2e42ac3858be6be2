"""What a browser may say over the WebSocket, and what it is told about the piece."""

import json
from dataclasses import asdict
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from ttaudio.controls import CONTROLS
from ttaudio.settings.preset import Preset


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
    for_visitors: ClassVar[bool] = False

    @property
    def cost(self) -> int:
        """What it takes from the browser's allowance."""
        return 1


class Steer(_Request):
    type: Literal["control"]
    name: str
    value: float | None = None
    target: str | None = None

    @property
    def cost(self) -> int:
        return 4 if self.value is None else 1  # a slider is dragged faster than a button is pressed


class Save(_Request):
    type: Literal["save"]
    name: str

    @property
    def cost(self) -> int:
        return 50


class ShowCode(_Request):
    """Put the visitors' QR code on the wall, or take it down."""

    type: Literal["code"]
    on: bool


class Play(_Request):
    for_visitors = True
    type: Literal["pad"]
    pad: Annotated[int, Field(ge=0)]
    down: bool


class Listen(_Request):
    for_visitors = True
    type: Literal["listen"]
    on: bool


class Sing(_Request):
    for_visitors = True
    type: Literal["sing"]
    on: bool

    @property
    def cost(self) -> int:
        return 50 if self.on else 1  # it starts a process


class Newcomer(_Request):
    """A kiosk's last visitor has gone, and whoever plays next is somebody else."""

    for_visitors = True
    type: Literal["newcomer"]

    @property
    def cost(self) -> int:
        return 50


Request = Steer | Save | ShowCode | Play | Listen | Sing | Newcomer
REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="type")])
CONTROL_TABLE = [asdict(control) for control in CONTROLS.values()]
# Visitors are told nothing of files, devices or faults.
PUBLIC_STATUS = "playing", "preset", "open", "opens", "stopping", "speakerless", "latency", "dead_microphone"


def encoded(kind: str, **fields: Any) -> str:
    return json.dumps({"type": kind, **fields}, separators=(",", ":"))


def describe(preset: Preset) -> dict[str, Any]:
    return {
        "about": preset.about,
        "choirs": {name: choir.pitches for name, choir in preset.choirs.items()},
        "people": [person.name for person in preset.people.members],
        "voiced": preset.people.voice is not None,
    }
