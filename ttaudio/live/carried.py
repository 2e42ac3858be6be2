"""What the performer has changed, carried from one engine to the next."""

from collections.abc import Mapping

from ttaudio.commands import Command
from ttaudio.gallery.levels import LEVELS
from ttaudio.settings.preset import Preset
from ttaudio.settings.standing import Standing

LASTING = *LEVELS, "pause", "freeze", "input_mute", "reference"  # all else belongs to the piece in which it was set


class Carried:
    def __init__(self, values: Mapping[str, float], *, volume_set_in: str | None = None) -> None:
        self.values = dict(values)  # of lasting controls
        self.standing: Standing | None = None  # the engine's own account of this piece
        self._volume_set_in = volume_set_in

    def note(self, name: str, value: float | None, piece: str) -> None:
        if name in ("panic", "start"):
            self.values["pause"] = float(name == "panic")
        elif name in LASTING and value is not None:
            self.values[name] = value
        if name == "volume":
            self._volume_set_in = piece

    def new_day(self) -> None:
        self.values = {name: value for name, value in self.values.items() if name in LEVELS}

    def commands(self, preset: Preset, fade_in: float = 0, *, own_tempo: bool = True) -> list[Command]:
        """What sets a new engine the same way. Without `own_tempo`, an outside clock has the tempo."""
        commands: list[Command] = []
        values = dict(self.values)
        if "volume" in values and "volume" in preset.controls.model_fields_set and preset.name != self._volume_set_in:
            values["volume"] = min(values["volume"], preset.controls.volume)  # louder than neither of them asked
        if self.standing:
            controls = self.standing.get("controls", {})
            own = {name: controls[name] for name in controls if name not in values and (own_tempo or name != "tempo")}
            commands.append(("restore", self.standing | {"controls": own}))
        commands += [("control", name, value) for name, value in values.items()]
        if commands or fade_in:  # a volume that was set must hold from the first sample
            commands += [("fade", 0, 0), ("fade", 1, fade_in)]
        return commands
