"""Browsers' microphones. Each is heard in a process of its own, and what is heard goes to the engine."""

import asyncio
import time
from contextlib import ExitStack
from typing import Any

from ttaudio.errors import UserError
from ttaudio.live.performance import Performance
from ttaudio.live.singer_process import RELEASE, SingerJob
from ttaudio.live.supervisor import Child
from ttaudio.stage.browser import Browser
from ttaudio.stage.mix import stereo

MAX_SINGERS = 4  # each costs about as much as the sound card's microphone
UNHEARD = 120  # seconds, after which a visitor's microphone is closed, in case the phone is in a pocket
LOOK = 0.25  # seconds between looks for a reason to close it


class Singers:
    def __init__(self, performance: Performance) -> None:
        self._performance = performance
        self._singers: dict[Browser, _Singer] = {}

    def open(self, browser: Browser) -> None:
        """The browser is told `singing` when it may begin to send, and again with the reason if it must stop."""
        if browser in self._singers:
            return
        if not self._performance.status()["open"]:
            raise UserError("The voices are asleep, so no microphone can open.")
        if len(self._singers) >= MAX_SINGERS:
            raise UserError(f"{MAX_SINGERS} people are singing already. Try again soon, or play the pads.")
        singer = self._singers[browser] = _Singer(self._performance, browser)
        singer.task.add_done_callback(lambda _: self._singers.get(browser) is singer and self._singers.pop(browser))

    def hear(self, browser: Browser, packet: bytes) -> None:
        if singer := self._singers.get(browser):
            singer.hear(packet)

    async def close(self, browser: Browser) -> None:
        if singer := self._singers.pop(browser, None):
            singer.task.cancel()
            await asyncio.wait([singer.task])


class _Singer:
    def __init__(self, performance: Performance, browser: Browser) -> None:
        self._performance, self._browser, self._port = performance, browser, browser.port
        self._child = Child("singer", self._from_child)
        self._heard_at = time.monotonic()
        self.task = asyncio.create_task(self._run())

    def hear(self, packet: bytes) -> None:
        sensitivity = self._performance.state["controls"].get("sensitivity", 0)
        self._child.send("packet", packet, time.perf_counter(), sensitivity)

    async def _run(self) -> None:
        performance = self._performance
        job = SingerJob(performance.rate, performance.preset.people.patience, not performance.status()["speakerless"])
        hearing = asyncio.create_task(self._child.run(job))
        with ExitStack() as stack:
            stack.callback(performance.heard, self._port, RELEASE)
            if job.room:
                stack.callback(
                    performance.listen(lambda mix: self._child.send("room", stereo(mix), time.perf_counter()))
                )
            try:
                while not (reason := self._reason_to_close(job, hearing)):
                    await asyncio.wait([hearing], timeout=LOOK)
                self._browser.tell("singing", on=False, reason=reason)
            finally:
                hearing.cancel()
                await asyncio.wait([hearing])

    def _reason_to_close(self, job: SingerJob, hearing: asyncio.Task) -> str | None:
        status = self._performance.status()
        if not status["open"]:
            return "The voices have gone to sleep, so your microphone is closed."
        if hearing.done() or (job.rate, job.room) != (self._performance.rate, not status["speakerless"]):
            return "The listening was interrupted. Press Sing again."
        if self._browser.visitor and time.monotonic() > self._heard_at + UNHEARD:
            return "Nobody has sung for a while, so your microphone is closed."
        return None

    def _from_child(self, *message: Any) -> None:
        match message:
            case ("started",):
                self._browser.tell("singing", on=True)
            case "heard", fields:
                if fields["kind"] == "call":
                    self._heard_at = time.monotonic()
                self._performance.heard(self._port, fields)
