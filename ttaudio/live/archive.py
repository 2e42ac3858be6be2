"""What a performance keeps: its memories, its event log and its daily counts."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from ttaudio.errors import UserError
from ttaudio.io.events import event_line
from ttaudio.live.counts import Counts
from ttaudio.live.disk import Disk, Report
from ttaudio.live.keeper import Keeper
from ttaudio.live.plan import Plan, state_folder

SAVE_INTERVAL = 30


class Archive:
    """Each preset has its own memory. `--memory` is the first preset's."""

    def __init__(self, plan: Plan, report: Report) -> None:
        self.disk = Disk(report)
        self.counts = Counts(state_folder() / "counts.csv" if plan.unattended else None)
        self._plan = plan
        self._keepers: dict[str, Keeper] = {}
        self._memories: dict[str, dict[str, Any] | None] = {}
        self._unsaved: set[str] = set()
        self._lines: list[str] = []
        self._log_mode = "a" if plan.unattended else "w"
        self._next_save = 0.0

    def recall(self, name: str) -> dict[str, Any] | None:
        if name not in self._memories:
            path = self._plan.memory if name == self._plan.set_list[0] else None
            if path is None and self._plan.unattended:
                path = state_folder() / "memory" / f"{Path(name).stem}.json"
                with suppress(OSError):  # reported when it is saved
                    path.parent.mkdir(parents=True, exist_ok=True)
            if path and name not in self._keepers:
                self._keepers[name] = Keeper(path, unattended=self._plan.unattended)
            self._memories[name] = self._keepers[name].load() if path else None
        return self._memories[name]

    def reject(self, name: str, error: UserError) -> None:
        """The engine could not use what `recall` gave."""
        del self._memories[name]
        self._unsaved.discard(name)
        if name in self._keepers:
            self._keepers[name].set_aside(error)

    def remember(self, name: str, memory: dict[str, Any]) -> None:
        self._memories[name] = memory
        self._unsaved.add(name)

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
            for name in self._unsaved & self._keepers.keys():
                self.disk.write("the memory", self._keepers[name].save, self._memories[name])
            self._unsaved.clear()
            self.disk.write("the daily counts", self.counts.save)

    async def close(self) -> None:
        self.write(everything=True)
        await self.disk.close()

    def _append(self, lines: list[str]) -> None:
        assert self._plan.events
        with self._plan.events.open(self._log_mode, encoding="utf-8") as file:
            self._log_mode = "a"
            file.writelines(lines)
