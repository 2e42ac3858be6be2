"""The live view: a lane for each member, in which turn-taking shows as a weave."""

import colorsys
import textwrap
import time
from collections import deque
from typing import Any

from rich import get_console
from rich.text import Text

from ttaudio.controls import CONTROLS, Control
from ttaudio.devices.controllers import as_typed
from ttaudio.live.performance import Performance
from ttaudio.settings.tuning import KEYS, note_name

COLUMN = 1 / 8  # seconds
LABEL = 23
KEY_WIDTH = 5
FAINT, PERSON, CLASH, GOOD = "grey42", "bold bright_white", "#ff6b5e", "#7fd6a4"
NOTICE = 8  # seconds on show
HINT = "space pause   - + volume   [ ] tempo   n next   r record   ? all keys   q quit"
PAUSED_HINT = "s count in and play   space play at once   ? all keys   q quit"
OTHER_KEYS = (
    ("1-9", CONTROLS["mute"].about),
    ("L", "Map a MIDI controller to a key"),
    ("?", "Back to the agents"),
    ("q", "Fade out and quit"),
)


def _colour(member: dict[str, Any]) -> str:
    if member["human"]:
        return PERSON
    hue = (0.08 + 0.382 * member["number"]) % 1  # the golden angle keeps neighbours apart
    return "#" + "".join(f"{round(255 * part):02x}" for part in colorsys.hsv_to_rgb(hue, 0.45, 0.95))


def _note(pitch: float | None) -> str:
    return "" if pitch is None else note_name(pitch)


def _meter(share: float, width: int, style: str) -> Text:
    filled = round(min(max(share, 0), 1) * width)
    return Text.assemble(("━" * filled, style), ("─" * (width - filled), FAINT))


def _keys(control: Control) -> str:
    return "space" if control.keys == " " else " ".join(control.keys)


class View:
    def __init__(self, performance: Performance, address: str) -> None:
        self.helping = self.choosing = False
        self._performance, self._address = performance, address
        self._calls: deque[dict[str, Any]] = deque(maxlen=4000)
        self._held: dict[str, dict[str, Any]] = {}  # people's calls that have not ended
        self._notice, self._noticed = "", 0.0

    def say(self, notice: str) -> None:
        self._notice, self._noticed = notice, time.monotonic()

    def hear(self, event: dict[str, Any]) -> None:
        if event["type"] in ("call", "release", "leave") and (held := self._held.pop(event["member"], None)):
            held["duration"] = event["time"] - held["time"]
        if event["type"] == "call":
            self._calls.append(dict(event))
            if event["human"]:
                self._held[event["member"]] = self._calls[-1]

    def draw(self, width: int, height: int) -> Text:
        state, status = self._performance.state, self._performance.status()
        top = [self._title(state, status, width)]
        bottom = [line for text in self._messages(state, status) for line in text.wrap(get_console(), width - 2)]
        if not self.helping:  # the keys need all of a small window
            hint = Text(PAUSED_HINT if state["controls"].get("pause") else HINT, FAINT)
            top += [Text()]
            bottom = [
                Text(),
                self._learning(state),
                self._settings(state),
                self._machine(status),
                *bottom,
                Text(),
                hint,
            ]
        rows = max(height - len(top) - len(bottom), 1)
        middle = self._help(width, rows) if self.helping else self._lanes(state, max(width - LABEL - 3, 1), rows)
        if not self.helping and 2 * len(middle) <= rows:
            middle = [line for lane in middle for line in (lane, Text())]
        lines = [*top, *middle, *[Text()] * (rows - len(middle)), *bottom]
        return Text("\n", no_wrap=True, overflow="crop").join(Text(" ") + line for line in lines)

    def _title(self, state: dict[str, Any], status: dict[str, Any], width: int) -> Text:
        minutes, seconds = divmod(int(state["time"]), 60)
        title = Text.assemble((self._performance.preset_name, "bold"), f"  {minutes}:{seconds:02}")
        title.append(f"  {state['section'] or ''}", "italic")
        if chord := state.get("chord"):
            title.append(f"  {chord}", GOOD)
        if not status["sounding"]:
            why = "paused" if state["controls"].get("pause") else "silent" if status["playing"] else "starting"
            title.append(f"  {why if status['open'] else 'closed'}", "bold yellow")
        if state["controls"]["record"] and (take := status["recording"]):
            clock = "{}:{:02}".format(*divmod(int(take["seconds"]), 60))
            title.append(f"  ● recording {clock}" if take["writing"] else "  ○ not recording", CLASH)
        return title.append(self._address.rjust(width - 2 - len(title)), FAINT)

    def _lanes(self, state: dict[str, Any], columns: int, rows: int) -> list[Text]:
        """People come first. With more members than rows, neighbours share a lane."""
        members = sorted(state["members"], key=lambda member: not member["human"])
        people = min(sum(member["human"] for member in members), rows // 2)
        share = max(-(-(len(members) - people) // (rows - people)), 1)
        groups = [members[n : n + 1] for n in range(people)]
        groups += [members[n : n + share] for n in range(people, len(members), share)]
        lanes = [[("·" if column % 8 == 0 else " ", FAINT) for column in range(columns)] for _ in groups]
        places = {m["name"]: (lane, _colour(m)) for lane, group in zip(lanes, groups, strict=True) for m in group}
        first = int(state["time"] / COLUMN) - columns + 1
        while self._calls and self._calls[0]["time"] < first * COLUMN - 30:
            self._calls.popleft()
        for call in self._calls:
            lane, colour = places.get(call["member"], ([], ""))
            start = int(call["time"] / COLUMN) - first
            end = start + round(call["duration"] / COLUMN) if "duration" in call else columns
            for column in range(max(start + 1, 0), min(end, len(lane))):
                if lane[column][0] not in "●✕":
                    lane[column] = "─", colour
            if 0 <= start < len(lane):
                lane[start] = ("✕", CLASH) if call.get("clash") else ("●", colour)
        return [
            Text.assemble(self._label(group, state), *(cell if cell[0] != " " else " " for cell in lane))
            for group, lane in zip(groups, lanes, strict=True)
        ]

    def _label(self, group: list[dict[str, Any]], state: dict[str, Any]) -> Text:
        member = group[0]
        due = "▸" if any(one["name"] in state["expected"] for one in group) else " "
        detail = f"+{len(group) - 1}" if len(group) > 1 else "mute" if member["muted"] else _note(member["pitch"])
        name = Text(member["name"], FAINT if member["muted"] else _colour(member))
        name.truncate(LABEL - 11, overflow="ellipsis", pad=True)
        number = "" if member["human"] else member["number"]  # as `mute` knows it
        return Text.assemble(due, (f"{number:>3} ", FAINT), name, (f" {detail:<5}", FAINT))

    def _learning(self, state: dict[str, Any]) -> Text:
        line = Text.assemble("taking turns ", _meter(state["order"], 20, GOOD), f" {state['order']:4.0%}")
        if (level := state["input"]["level"]) is not None:
            line += Text.assemble("    microphone ", _meter(1 + level / 60, 16, PERSON if level < -3 else CLASH))
            line.append(f" {_note(state['input']['pitch'])}")
        return line

    def _settings(self, state: dict[str, Any]) -> Text:
        line = Text()
        for name, value in state["controls"].items():
            control = CONTROLS[name]
            if control.kind == "number" and (name != "sensitivity" or value):
                shown = KEYS[round(value) % 12] if name == "key" else f"{round(value, 1):g} {control.unit}".strip()
                line += Text.assemble((f"{name} ", FAINT), f"{shown}  ")
        on = [name for name in ("follow", "freeze", "input_mute") if state["controls"].get(name)]
        return line.append("  ".join(on), "yellow")

    def _machine(self, status: dict[str, Any]) -> Text:
        devices = status["devices"]
        parts = [
            "the page is the loudspeaker" if status["speakerless"] else devices["output"],
            f"{status['latency'] * 1000:.0f} ms",
            f"load {status['load']:.0%}",
            f"dropouts {status['dropouts']}",
            status["restarts"] and f"restarts {status['restarts']}",
            *devices["midi"],
        ]
        return Text("  ·  ".join(filter(None, parts)), FAINT)

    def _messages(self, state: dict[str, Any], status: dict[str, Any]) -> list[Text]:
        findings = [f"{name}: {line}" for name, lines in state["grounded"].items() for line in lines]
        messages = [Text(finding, GOOD) for finding in findings[-2:]]
        messages += [Text(problem, CLASH) for problem in status["problems"]]
        if self.choosing:
            messages.append(Text("Press the key of the control to map.", "bold yellow"))
        elif lessons := self._performance.rig.lessons:
            messages.append(Text(f"Move the controller for {as_typed(*lessons[0])}. L gives up.", "bold yellow"))
        elif time.monotonic() < self._noticed + NOTICE and self._notice not in status["problems"]:
            messages.append(Text(self._notice, "yellow"))
        return messages

    def _help(self, width: int, rows: int) -> list[Text]:
        entries = [(_keys(control), control.about) for control in CONTROLS.values() if control.keys]
        entries += OTHER_KEYS
        columns = -(-len(entries) // rows)
        room = max((width - 2) // columns, 1)
        wrapped = [
            ("" if number else keys, line)
            for keys, about in entries
            for number, line in enumerate(textwrap.wrap(about, max(room - KEY_WIDTH - 3, 1)))
        ]
        fitting = wrapped if len(wrapped) <= rows * columns else entries
        cells = [Text.assemble((f"{keys:>{KEY_WIDTH}}  ", "bold"), about) for keys, about in fitting]
        for cell in cells:
            cell.truncate(room, overflow="ellipsis", pad=True)
        height = -(-len(cells) // columns)
        return [Text().join(cells[row::height]) for row in range(height)]
