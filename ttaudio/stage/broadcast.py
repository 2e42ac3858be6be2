"""What every browser is sent: the state, the status, the events and, if it asks, the mix."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from ttaudio.live.performance import Performance
from ttaudio.stage.browser import Browser
from ttaudio.stage.messages import VOCABULARY, describe
from ttaudio.stage.mix import Packer

TICK = 1 / 30
STATUS_INTERVAL = 0.5  # also how the page knows that the line is alive
DRAWN = {"call", "release", "beat"}
RECENT_EVENTS = 1500  # so that a page opens on a picture
CURVE_SECONDS = 600


def encoded(kind: str, **fields: Any) -> str:
    return json.dumps({"type": kind, **fields}, separators=(",", ":"))


class Broadcast:
    def __init__(self, performance: Performance) -> None:
        self.browsers: list[Browser] = []
        self._performance = performance
        self._fresh: list[dict[str, Any]] = []
        self._recent: deque[dict[str, Any]] = deque(maxlen=RECENT_EVENTS)
        self._curve: deque[tuple[float, float]] = deque(maxlen=CURVE_SECONDS)
        self._called = False  # until then there is no share of solos to plot
        self._stop_listening: Callable[[], None] | None = None

    def add(self, browser: Browser) -> None:
        self._send_events()
        self.browsers.append(browser)
        browser.send(encoded("hello", **VOCABULARY, curve=list(self._curve), events=list(self._recent)))
        browser.send(self._status())
        browser.send(encoded("state", state=self._performance.state))

    def remove(self, browser: Browser) -> None:
        self.browsers.remove(browser)
        self.listen(browser, False)

    def listen(self, browser: Browser, on: bool) -> None:
        """The engine sends its mix only while somebody wants it."""
        browser.listening = on
        wanted = any(each.listening for each in self.browsers)
        if wanted and not self._stop_listening:
            self._stop_listening = self._performance.listen(Packer(self._performance, self._send_sound).take)
        elif self._stop_listening and not wanted:
            self._stop_listening()
            self._stop_listening = None

    async def run(self) -> None:
        state, status_due = None, 0.0
        with ExitStack() as stack:
            stack.callback(self._performance.subscribe(self._hear))
            while True:
                if state is not self._performance.state:
                    state = self._performance.state
                    if self._called and (not self._curve or int(state["time"]) > int(self._curve[-1][0])):
                        self._curve.append((round(state["time"], 2), state["order"]))
                    if self.browsers:
                        self._send(encoded("state", state=state))
                if self.browsers and time.monotonic() >= status_due:
                    status_due = time.monotonic() + STATUS_INTERVAL
                    self._send(self._status())
                await asyncio.sleep(TICK)

    def _status(self) -> str:
        performance = self._performance
        piece = describe(performance.preset, performance.state)
        return encoded("status", status=performance.status(), piece=piece, rate=performance.rate)

    def _hear(self, event: dict[str, Any]) -> None:
        self._called |= event["type"] == "call"
        if event["type"] in DRAWN:
            if not self._fresh:
                asyncio.get_running_loop().call_soon(self._send_events)  # the callers of one step travel together
            self._fresh.append(event)

    def _send_events(self) -> None:
        events, self._fresh = self._fresh, []
        self._recent += events
        if events and self.browsers:
            self._send(encoded("events", events=events))

    def _send_sound(self, packet: bytes) -> None:
        for browser in self.browsers:
            if browser.listening:
                browser.send(packet)

    def _send(self, message: str) -> None:
        for browser in self.browsers:
            browser.send(message)
