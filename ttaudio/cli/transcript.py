"""What `listen` prints: a line for each note, then who was heard."""

import os
import sys
from collections import Counter
from dataclasses import dataclass
from math import inf
from typing import Any

from ttaudio.percepts.beat import CONFIDENT
from ttaudio.settings.tuning import note_name

HEADING = "     time seconds  member     strength   pitch"
METER = 10


@dataclass
class _Tally:
    notes: int = 0
    unpitched: int = 0
    low: float = inf
    high: float = -inf

    def __str__(self) -> str:
        parts = [f"{self.notes} note{'s' * (self.notes > 1)}"]
        if self.unpitched:
            parts.append(f"{self.unpitched} unpitched")
        if self.unpitched < self.notes:
            parts.append(" to ".join(dict.fromkeys(map(note_name, (self.low, self.high)))))
        return ", ".join(parts)


class Transcript:
    def __init__(self) -> None:
        self._members: dict[str, _Tally] = {}
        self._tempi: Counter[int] = Counter()  # of the beats that were sure
        self._keys: dict[str, int | None] = {}  # of each member's last call
        self._beats = 0

    def add(self, event: dict[str, Any]) -> None:
        if event["type"] == "beat":
            self._beats += 1
            if event["confidence"] >= CONFIDENT:
                self._tempi[round(event["tempo"])] += 1
        elif event["type"] == "call":
            self._keys[event["member"]] = event.get("key")
        elif event["type"] == "note":
            self._add_note(event)

    def _add_note(self, note: dict[str, Any]) -> None:
        if not self._members:
            _say(HEADING)
        tally = self._members.setdefault(note["member"], _Tally())
        tally.notes += 1
        tally.unpitched += note["pitch"] is None
        if (pitch := note["pitch"]) is not None:
            tally.low, tally.high = min(tally.low, pitch), max(tally.high, pitch)
        minutes, milliseconds = divmod(round(max(note["time"], 0) * 1000), 60_000)
        meter = "#" * max(1, round(note["strength"] * METER))
        when = f"{minutes:2}:{milliseconds / 1000:06.3f} {note['duration']:7.2f}"
        _say(f"{when}  {note['member']:10} {meter:{METER}} {_sound(note, self._keys.get(note['member']))}")

    def close(self) -> None:
        if not self._members:
            _say("Nobody was heard.")
            return
        _say()
        for member, tally in self._members.items():
            _say(f"{member}: {tally}")
        tempi = sorted(self._tempi.elements())
        if 4 * len(tempi) > self._beats:
            _say(f"A beat of about {tempi[len(tempi) // 2]} a minute, clear for {len(tempi) / self._beats:.0%} of it.")
        else:
            _say("No steady beat.")


def _say(line: str = "") -> None:
    try:
        print(line, flush=True)
    except BrokenPipeError:  # as after `| head`: the files that were asked for are still written
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _sound(note: dict[str, Any], key: int | None) -> str:
    pitch = note["pitch"]
    if pitch is None:
        return "unpitched" if key is None else f"drum {key}"
    if "pitches" in note:
        return " ".join(map(note_name, note["pitches"]))
    cents = round(100 * (pitch - round(pitch)))
    return f"{note_name(pitch):3} {cents:+3}c" if cents else note_name(pitch)
