"""What a browser may say over the WebSocket, and what it is told about the piece."""

from dataclasses import asdict
from math import log2
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from ttaudio.controls import CONTROLS
from ttaudio.settings.preset import Preset
from ttaudio.settings.tuning import KEYS, SCALES

LOWEST_PAD = 57  # the home note is the first at or above it
SevenBits = Annotated[int, Field(ge=0, le=127)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
    cost: ClassVar[int] = 1  # from the browser's allowance


class Steer(_Request):
    type: Literal["control"]
    name: str
    value: float | None = None


class Note(_Request):
    type: Literal["note"]
    key: SevenBits
    velocity: SevenBits  # 0 ends the note


class Listen(_Request):
    type: Literal["listen"]
    on: bool


class Save(_Request):
    cost: ClassVar[int] = 50
    type: Literal["save"]
    name: str


Request = Steer | Note | Listen | Save
REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="type")])
VOCABULARY = {"controls": [asdict(control) for control in CONTROLS.values()], "keys": KEYS}


def describe(preset: Preset, state: dict[str, Any]) -> dict[str, Any]:
    """The piece. Its pads are one octave of the scale that is sounding, which keeps their player one member."""
    controls = state["controls"]
    key = round(controls.get("key", KEYS.index(preset.harmony.key)))
    key += next((section.transpose for section in preset.sections if section.name == state["section"]), 0)
    home = LOWEST_PAD + (key - LOWEST_PAD) % 12
    sharp = 12 * log2(controls.get("reference", preset.harmony.reference) / 440)
    return {
        "about": preset.about,
        "choirs": {name: choir.pitches for name, choir in preset.choirs.items()},
        "pads": [
            {"key": round(home + step), "pitch": home + step + sharp} for step in (*SCALES[preset.harmony.scale], 12)
        ],
        "voiced": preset.people.voice is not None,
    }
