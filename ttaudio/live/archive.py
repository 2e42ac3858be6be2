"""What a performance keeps: its memory, its event log and its daily counts."""

import time
from typing import Any

from ttaudio.errors import UserError
from ttaudio.files.event_log import event_line
from ttaudio.files.memory_copies import MemoryCopies
from ttaudio.gallery.counts import Counts
from ttaudio.live.disk import Disk, Report
from ttaudio.live.plan import Plan, state_folder

SAVE_INTERVAL = 30


class Archive:
    def __init__(self, plan: Plan, report: Report) -> None:
        self.disk = Disk(report)
        self.counts = Counts(state_folder() / "counts.csv" if plan.unattended else None)
        self._plan = plan
        path = plan.memory or (state_folder() / "memory.json" if plan.unattended else None)
        self._keeper = MemoryCopies(path, unattended=plan.unattended) if path else None
        self.memory = self._keeper.load() if self._keeper else None
        self._unsaved = False
        self._lines: list[str] = []
        self._log_mode = "a" if plan.unattended else "w"
        self._next_save = 0.0

    def reject(self, error: UserError) -> None:
        """The engine could not use the memory."""
        self.memory, self._unsaved = None, False
        if self._keeper:
            self._keeper.set_aside(error)
            self.memory = self._keeper.load()

    def remember(self, memory: dict[str, Any]) -> None:
        self.memory, self._unsaved = memory, True

    def log(self, event: dict[str, Any]) -> None:
        self.counts.hear(event)
        if self._plan.events:
            self._lines.append(event_line(event))

    def write(self, *, everything: bool = False) -> None:
        if self._lines:
            self.disk.write("the events", self._append, self._lines)
            self._lines = []
        if everything or (self._unsaved and time.monotonic() > self._next_save):
            self._next_save = time.monotonic() + SAVE_INTERVAL
            if self._unsaved and self._keeper:
                self.disk.write("the memory", self._keeper.save, self.memory)
            self._unsaved = False
            self.disk.write("the daily counts", self.counts.save)

    async def close(self) -> None:
        self.write(everything=True)
        await self.disk.close()

    def _append(self, lines: list[str]) -> None:
        assert self._plan.events
        with self._plan.events.open(self._log_mode, encoding="utf-8") as file:
            self._log_mode = "a"
            file.writelines(lines)
