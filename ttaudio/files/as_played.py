"""A preset that sounds as the performer has left the one that is playing."""

from typing import Any

from ttaudio.controls import within
from ttaudio.errors import UserError
from ttaudio.settings.preset import Preset
from ttaudio.settings.schema import validate
from ttaudio.settings.standing import ChoirStanding, Standing
from ttaudio.settings.tuning import KEYS


def as_played(preset: Preset, state: dict[str, Any]) -> Preset:
    """`state` is the engine's. Sections' own tempos and levels move as far as the performer moved the present one's."""
    if "standing" not in state:
        raise UserError("Nothing has played yet, so there are no settings to save. Try again when it sounds.")
    standing: Standing = state["standing"]
    controls, data = state["controls"], preset.model_dump(mode="json")
    faster = controls["tempo"] / standing["written"]["tempo"]
    for table in (data["clock"], *data["sections"]):
        table["tempo"] = table["tempo"] and within("tempo", round(table["tempo"] * faster, 2))
    data["clock"]["follow"] = bool(controls["follow"])
    data["harmony"] |= {"key": KEYS[round(controls["key"])], "reference": controls["reference"]}
    data["controls"] = {"volume": controls["volume"], "density": controls["density"]}
    for name, choir in standing["choirs"].items():
        if name in data["choirs"]:
            _set_choir(data, name, choir, standing["place"]["section"])
    scales = {name: preset.scale(name) for setting, name in preset.file_names.items() if setting.endswith(".scale")}
    return validate(Preset, data, "The present settings").placed(name=preset.name, folder=preset.folder, scales=scales)


def _set_choir(data: dict[str, Any], name: str, was: ChoirStanding, section: int) -> None:
    choir, seats, louder = data["choirs"][name], was["seats"], was["level"] - was["written_level"]
    if len(seats) != choir["agents"]:
        choir |= {"agents": len(seats), "homes": [seat["home"] for seat in seats], "spacing": was["spacing"]}
    choir["muted"] = [count for count, seat in enumerate(seats, 1) if seat["muted"]]
    choir["mute"] = was["mute"]
    choir["level"] = within("choir_level", choir["level"] + louder)
    for levels in (each["level"] for each in data["sections"] if name in each["level"]):
        levels[name] = within("choir_level", levels[name] + louder)
    if was["manner"] != was["written_manner"]:
        manners: dict[str, str] = next((each["manner"] for each in data["sections"][section : section + 1]), {})
        if name in manners:
            manners[name] = was["manner"]
        else:
            choir["manner"] = was["manner"]
