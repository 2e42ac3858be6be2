"""What the performer has changed, so that a new engine can be set the same way."""

from typing import Any

from ttaudio.controls import CONTROLS
from ttaudio.files.cues import Cue


class Choices:
    def __init__(self) -> None:
        self.values: dict[str, float] = {}
        self._muted: list[int] = []
        self._added = 0

    def note(self, name: str, value: float | None) -> None:
        if name in ("add", "remove"):
            self._added += 1 if name == "add" else -1
        elif name in ("panic", "start"):
            self.values["pause"] = float(name == "panic")
        elif value is not None and CONTROLS[name].kind in ("switch", "number"):
            self.values[name] = value

    def observe(self, state: dict[str, Any]) -> None:
        self._muted = [member["number"] for member in state["members"] if not member["human"] and member["muted"]]

    def change_preset(self) -> None:
        """The agents were the old piece's."""
        self._added, self._muted = 0, []

    def cues(self, fade_in: float = 0, **values: float) -> list[Cue]:
        """What sets a new engine the same way, but for these `values`."""
        resized = [("add" if self._added > 0 else "remove", None)] * abs(self._added)
        moves = [*(self.values | values).items(), *resized, *(("mute", number) for number in self._muted)]
        cues: list[Cue] = [("control", name, value) for name, value in moves]
        if cues or fade_in:  # a volume that was set must hold from the first sample
            cues += [("fade", 0, 0), ("fade", 1, fade_in)]
        return cues
