"""Every live control, defined once. MIDI, OSC, the terminal's keys and the page all derive from this table."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, get_args

from ttaudio.errors import UserError
from ttaudio.settings.preset import MAX_AGENTS
from ttaudio.settings.values import MannerName

MANNERS: tuple[str, ...] = get_args(MannerName)
LONGEST_TARGET = 1000


@dataclass(frozen=True)
class Control:
    """A trigger takes no value, a switch is 0 or 1, a number lies in its range, and `agent` takes an agent's number.

    A choice takes one of its `choices`, or that one's place among them, from 0.
    """

    name: str
    kind: Literal["trigger", "switch", "number", "agent", "choice"]
    about: str
    keys: str = ""  # in the terminal: one key, or for a number its down and up keys
    low: float = 0
    high: float = 1
    step: float = 1
    unit: str = ""
    target: Literal["", "section", "preset", "choir"] = ""  # what it takes the name of
    choices: tuple[str, ...] = ()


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
        Control("reference", "number", "Pitch of A", "<>", 380, 480, 1, "Hz"),
        Control("add", "trigger", "Add an agent", "a"),
        Control("remove", "trigger", "Remove an agent", "x"),
        Control("mute", "agent", "Mute an agent, or let it sing again", "", 1, MAX_AGENTS),
        Control("choir_level", "number", "A choir's level", "", -40, 12, 1, "dB", target="choir"),
        Control("choir_mute", "switch", "Mute a choir", target="choir"),
        Control("manner", "choice", "A choir's manner", high=len(MANNERS) - 1, target="choir", choices=MANNERS),
        Control("freeze", "switch", "Freeze the learning", "f"),
        Control("forget", "trigger", "Forget what has been learned", "F"),
        Control("forget_tunes", "trigger", "Forget the tunes that people have played", "T"),
        Control("input_mute", "switch", "Ignore the microphone", "m"),
        Control("sensitivity", "number", "Microphone sensitivity", "iI", -20, 20, 1, "dB"),
        Control("section", "trigger", "Go to the next section, or a named one", "j", target="section"),
        Control("next", "trigger", "Go to the next preset", "n"),
        Control("piece", "trigger", "Go to a named preset", target="preset"),
        Control("record", "switch", "Record a take", "r"),
    )
}
OUTSIDE_THE_ENGINE = "next", "piece", "record"


def checked(name: str, value: object = None) -> float | None:
    """A control's value, brought into its range. None fires a trigger and flips a switch."""
    control = CONTROLS.get(name)
    if control is None:
        raise UserError(f"There is no control called {name!r:.40}. Use one of: {', '.join(CONTROLS)}.")
    if control.kind == "trigger" or (control.kind == "switch" and value is None):
        return None
    if control.kind == "choice":
        if value in control.choices:
            return float(control.choices.index(str(value)))
        if not isinstance(value, int | float) or not control.low <= value <= control.high:
            raise UserError(f"{name} needs one of: {', '.join(control.choices)}.")
        return float(round(value))
    if not isinstance(value, int | float) or (isinstance(value, float) and not math.isfinite(value)):
        raise UserError(f"{name} needs a number from {control.low:g} to {control.high:g}.")
    return within(name, value)


def within(name: str, value: float) -> float:
    """Brought into a control's range."""
    return float(min(max(value, CONTROLS[name].low), CONTROLS[name].high))


def checked_target(name: str, target: object = None, known: Collection[str] | None = None) -> str | None:
    """The section, preset or choir that a control is meant for. With `known`, it must be one of those."""
    kind = CONTROLS[name].target
    if not kind or (kind == "section" and target in (None, "")):
        return None
    if isinstance(target, str) and 0 < len(target) <= LONGEST_TARGET and (known is None or target in known):
        return target
    remedy = "" if known is None else f" Use one of: {', '.join(known)}." if known else " This piece names none."
    if target is None:
        raise UserError(f"{name} needs the name of a {kind}.{remedy}")
    raise UserError(f"There is no {kind} called {target!r:.60}.{remedy}")
