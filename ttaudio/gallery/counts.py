"""A daily count of visits and of people's turns. Nothing else about them is kept."""

import csv
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from ttaudio.paths import replacing

REST = 2.0  # seconds without a call after which a person's next one is a new turn
COLUMNS = ("date", "visits", "turns")


class Counts:
    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.days: dict[str, dict[str, int]] = {}
        self._caller, self._called = "", 0.0
        if path:
            with suppress(OSError, csv.Error), path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
                for row in csv.reader(file):
                    with suppress(ValueError):  # the heading, or a damaged line
                        day, visits, turns = row
                        self.days[day] = {"visits": int(visits), "turns": int(turns)}

    @property
    def today(self) -> dict[str, int]:
        return self.days.setdefault(date.today().isoformat(), {"visits": 0, "turns": 0})

    def hear(self, event: dict[str, Any]) -> None:
        if event["type"] == "join" and event["human"]:
            self.today["visits"] += 1
        elif event["type"] == "call" and event["human"]:
            self.today["turns"] += event["member"] != self._caller or event["time"] > self._called + REST
            self._caller, self._called = event["member"], event["time"]

    def save(self) -> None:
        if self.path:
            with replacing(self.path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
                rows = [(day, counts["visits"], counts["turns"]) for day, counts in sorted(self.days.copy().items())]
                csv.writer(file).writerows([COLUMNS, *rows])
