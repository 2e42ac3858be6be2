"""Disk writes, off the event loop. A slow, full or read-only disk is reported, and nothing else stops."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from soundfile import SoundFileError

from ttaudio.errors import UserError

MAX_WAITING = 100
Report = Callable[[str, str | None], None]  # a topic, and its problem or None once it is over


class Disk:
    def __init__(self, report: Report) -> None:
        self.failing: dict[str, str] = {}  # the problem of each topic whose last write failed
        self._tell = report
        self._thread = ThreadPoolExecutor(1)
        self._waiting: set[asyncio.Task] = set()

    def write(self, topic: str, job: Callable[..., object], *arguments: Any) -> None:
        """Jobs run in order. `topic` names what is written, such as "the memory"."""
        if len(self._waiting) >= MAX_WAITING:
            self._report(topic, f"The disk is too slow for {topic}, and some of it is lost. Use a faster one.")
            return
        task = asyncio.create_task(self._watch(topic, asyncio.wrap_future(self._thread.submit(job, *arguments))))
        self._waiting.add(task)
        task.add_done_callback(self._waiting.discard)

    async def close(self) -> None:
        await asyncio.gather(*self._waiting)
        self._thread.shutdown()

    def _report(self, topic: str, problem: str | None) -> None:
        self.failing.pop(topic, None)
        if problem:
            self.failing[topic] = problem
        self._tell(topic, problem)

    async def _watch(self, topic: str, written: asyncio.Future) -> None:
        try:
            await written
        except UserError as error:
            self._report(topic, str(error))
        except (OSError, SoundFileError) as error:
            cause = getattr(error, "strerror", None) or "the write failed"
            self._report(topic, f"Cannot save {topic}: {cause}. Check that the disk is writable and has room.")
        else:
            self._report(topic, None)
