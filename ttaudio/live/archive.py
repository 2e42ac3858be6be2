"""What a performance keeps: its memory and its event log, and a gallery's counts and levels."""

import time
from contextlib import ExitStack
from typing import Any

from ttaudio.errors import UserError
from ttaudio.files.event_log import event_line
from ttaudio.files.memory import ONE_AT_A_TIME
from ttaudio.files.memory_copies import MemoryCopies
from ttaudio.gallery.counts import Counts
from ttaudio.gallery.levels import read_levels, write_levels
from ttaudio.live.disk import Disk, Report
from ttaudio.live.plan import COUNTS, LEVELS, Plan
from ttaudio.paths import exclusive

SAVE_INTERVAL = 30  # seconds
SECOND_GALLERY = "Two galleries would mix their memories and counts. Stop it, or give this one its own --state FOLDER."


class Archive:
    def __init__(self, plan: Plan, report: Report) -> None:
        self._plan, self._report, memory = plan, report, plan.memory_path
        with ExitStack() as locks:
            if plan.unattended:
                locks.enter_context(exclusive(plan.state / COUNTS, SECOND_GALLERY))
            if memory:
                locks.enter_context(exclusive(memory, ONE_AT_A_TIME))
            self._copies = MemoryCopies(memory, unattended=plan.unattended) if memory else None
            self.memory = self._copies.load() if self._copies else None
            self._locks = locks.pop_all()
        self.disk = Disk(report)
        self.counts = Counts(plan.state / COUNTS if plan.unattended else None)
        self.levels = read_levels(plan.state / LEVELS, plan.venue) if plan.unattended else {}
        self._saved_levels = dict(self.levels)
        self._unsaved = False
        self._lines: list[str] = []
        self._log_mode = "a" if plan.unattended else "w"
        self._next_save = 0.0

    def reject(self, error: UserError) -> None:
        """The engine could not use the memory."""
        self.memory, self._unsaved = None, False
        if self._copies:
            self._copies.set_aside(error)
            self.memory = self._copies.load()

    def remember(self, memory: dict[str, Any]) -> None:
        self.memory, self._unsaved = memory, True

    def keep_level(self, name: str, value: float) -> None:
        if self._plan.unattended:
            self.levels[name] = value

    def log(self, event: dict[str, Any]) -> None:
        self.counts.hear(event)
        if self._plan.events:
            self._lines.append(event_line(event))

    def write(self, *, everything: bool = False) -> None:
        if self._lines:
            self.disk.write("the events", self._append, self._lines)
            self._lines = []
        if self.levels != self._saved_levels or "the levels" in self.disk.failing:
            self._saved_levels = dict(self.levels)
            self.disk.write("the levels", write_levels, self._plan.state / LEVELS, self._plan.venue, self._saved_levels)
        self._report("counts", self.counts.problem)
        if everything or (self._unsaved and time.monotonic() > self._next_save):
            self._next_save = time.monotonic() + SAVE_INTERVAL
            if self._unsaved and self._copies:
                self.disk.write("the memory", self._copies.save, self.memory)
            self._unsaved = False
            self.disk.write("the daily counts", self.counts.save)

    async def close(self) -> None:
        self.write(everything=True)
        await self.disk.close()
        self._locks.close()

    def _append(self, lines: list[str]) -> None:
        assert self._plan.events
        with self._plan.events.open(self._log_mode, encoding="utf-8") as file:
            self._log_mode = "a"
            file.writelines(lines)
