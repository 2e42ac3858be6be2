"""What a browser may say over the WebSocket, and what it is told about the piece."""

from dataclasses import asdict
from math import log2
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from ttaudio.controls import CONTROLS
from ttaudio.settings.preset import Preset
from ttaudio.settings.tuning import KEYS, SCALES

LOWEST_PAD = 57  # the home note is the first at or above it
SHARPS = ("C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B")
FLATS = ("C", "D♭", "D", "E♭", "E", "F", "G♭", "G", "A♭", "A", "B♭", "B")
SevenBits = Annotated[int, Field(ge=0, le=127)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @property
    def cost(self) -> int:
        """What it takes from the browser's allowance."""
        return 1


class Steer(_Request):
    type: Literal["control"]
    name: str
    value: float | None = None

    @property
    def cost(self) -> int:
        return 4 if self.value is None else 1  # a slider is dragged faster than a button is pressed


class Note(_Request):
    type: Literal["note"]
    key: SevenBits
    velocity: SevenBits  # 0 ends the note


class Listen(_Request):
    type: Literal["listen"]
    on: bool


class Save(_Request):
    type: Literal["save"]
    name: str

    @property
    def cost(self) -> int:
        return 50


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
    steps = (*SCALES[preset.harmony.scale], 12)
    keys = [round(home + step) for step in steps]
    names = max(SHARPS, FLATS, key=lambda names: len({names[key % 12][0] for key in keys}))  # each letter once
    return {
        "about": preset.about,
        "choirs": {name: choir.pitches for name, choir in preset.choirs.items()},
        "pads": [
            {"key": key, "pitch": home + step + sharp, "name": names[key % 12]}
            for key, step in zip(keys, steps, strict=True)
        ],
        "voiced": preset.people.voice is not None,
    }
