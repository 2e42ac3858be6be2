"""What `listen` prints: a line for each call, then who was heard."""

import os
import sys
from collections import Counter
from dataclasses import dataclass
from math import inf
from typing import Any

from ttaudio.percepts.beat import CONFIDENT
from ttaudio.settings.tuning import note_name

HEADING = "     time  member     pitch      strength"
METER = 10


@dataclass
class _Tally:
    calls: int = 0
    unpitched: int = 0
    low: float = inf
    high: float = -inf

    def __str__(self) -> str:
        parts = [f"{self.calls} call{'s' * (self.calls > 1)}"]
        if self.unpitched:
            parts.append(f"{self.unpitched} unpitched")
        if self.unpitched < self.calls:
            parts.append(" to ".join(dict.fromkeys(map(note_name, (self.low, self.high)))))
        return ", ".join(parts)


class Transcript:
    def __init__(self) -> None:
        self._members: dict[str, _Tally] = {}
        self._tempi: Counter[int] = Counter()  # of the beats that were sure
        self._beats = 0

    def add(self, event: dict[str, Any]) -> None:
        if event["type"] == "beat":
            self._beats += 1
            if event["confidence"] >= CONFIDENT:
                self._tempi[round(event["tempo"])] += 1
        elif event["type"] == "call":
            if not self._members:
                _say(HEADING)
            tally = self._members.setdefault(event["member"], _Tally())
            tally.calls += 1
            tally.unpitched += event["pitch"] is None
            if (pitch := event["pitch"]) is not None:
                tally.low, tally.high = min(tally.low, pitch), max(tally.high, pitch)
            minutes, milliseconds = divmod(round(max(event["time"], 0) * 1000), 60_000)
            meter = "#" * max(1, round(event["strength"] * METER))
            _say(f"{minutes:2}:{milliseconds / 1000:06.3f}  {event['member']:10} {_sound(event):10} {meter}")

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


def _sound(call: dict[str, Any]) -> str:
    pitch = call["pitch"]
    if pitch is None:
        return f"drum {call['key']}" if "key" in call else "unpitched"
    return note_name(pitch) if "key" in call else f"{note_name(pitch):3} {round(100 * (pitch - round(pitch))):+3}c"
