"""Every live control, defined once. MIDI, OSC, the terminal's keys and the page all derive from this table."""

import math
from dataclasses import dataclass
from typing import Literal

from ttaudio.errors import UserError
from ttaudio.settings.preset import MAX_AGENTS


@dataclass(frozen=True)
class Control:
    """A trigger takes no value, a switch is 0 or 1, a number lies in its range, and `agent` takes an agent's number."""

    name: str
    kind: Literal["trigger", "switch", "number", "agent"]
    about: str
    keys: str = ""  # in the terminal: one key, or for a number its down and up keys
    low: float = 0
    high: float = 1
    step: float = 1
    unit: str = ""


CONTROLS = {
    control.name: control
    for control in (
        Control("start", "trigger", "Count in one bar, then play", "s"),
        Control("pause", "switch", "Stop calling and let the sound ring out", " "),
        Control("panic", "trigger", "Silence everything at once, and pause", "!"),
        Control("end", "trigger", "Bring the piece to its ending", "E"),
        Control("volume", "number", "Volume", "-+", -60, 6, 1, "dB"),
        Control("tempo", "number", "Tempo", "[]", 20, 300, 1, "BPM"),
        Control("tap", "trigger", "Tap the tempo", "t"),
        Control("follow", "switch", "Follow a person's beat", "b"),
        Control("density", "number", "How closely calls follow each other", "dD", 0.1, 2, 0.1),
        Control("key", "number", "Key, in semitones above C", "kK", 0, 11),
        Control("reference", "number", "Pitch of A", "<>", 400, 480, 1, "Hz"),
        Control("add", "trigger", "Add an agent", "a"),
        Control("remove", "trigger", "Remove an agent", "x"),
        Control("mute", "agent", "Mute an agent, or let it sing again", "", 1, MAX_AGENTS),
        Control("freeze", "switch", "Freeze the learning", "f"),
        Control("forget", "trigger", "Forget what has been learned", "F"),
        Control("input_mute", "switch", "Ignore the microphone", "m"),
        Control("sensitivity", "number", "Microphone sensitivity", "iI", -20, 20, 1, "dB"),
        Control("next", "trigger", "Go to the next preset", "n"),
        Control("record", "switch", "Record a take", "r"),
    )
}


def checked(name: str, value: object = None) -> float | None:
    """A control's value, brought into its range. None fires a trigger and flips a switch."""
    control = CONTROLS.get(name)
    if control is None:
        raise UserError(f"There is no control called {name!r:.40}. Use one of: {', '.join(CONTROLS)}.")
    if control.kind == "trigger" or (control.kind == "switch" and value is None):
        return None
    if not isinstance(value, int | float) or (isinstance(value, float) and not math.isfinite(value)):
        raise UserError(f"{name} needs a number from {control.low:g} to {control.high:g}.")
    return float(min(max(value, control.low), control.high))
