"""What every browser is sent: the state, the status, the pads, the events and, if it asks, the mix."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from typing import Any

from ttaudio.live.performance import Performance
from ttaudio.stage.addresses import VisitorsLink
from ttaudio.stage.browser import Browser
from ttaudio.stage.messages import CONTROL_TABLE, PUBLIC_STATUS, describe, encoded
from ttaudio.stage.mix import Packer
from ttaudio.stage.pads import Pads

TICK = 1 / 30
STATUS_INTERVAL = 0.5  # also how the page knows that the line is alive
PIECES_INTERVAL = 2
DRAWN = {"call", "release", "beat"}
MARKED = {"control", "section"}  # on the desk alone: the reason for a refusal may name a file
RECENT_EVENTS = 1500  # so that a page opens on a picture
RECENT_MARKS = 100
CURVE_SECONDS = 600


class Broadcast:
    def __init__(self, performance: Performance, pads: Pads, link: VisitorsLink) -> None:
        self.browsers: list[Browser] = []
        self._performance, self._pads, self._link = performance, pads, link
        self._fresh: list[dict[str, Any]] = []
        self._recent: deque[dict[str, Any]] = deque(maxlen=RECENT_EVENTS)
        self._marks: deque[dict[str, Any]] = deque(maxlen=RECENT_MARKS)
        self._curve: deque[tuple[float, float]] = deque(maxlen=CURVE_SECONDS)
        self._pieces: list[str] = []
        self._called = False  # until then there is no share of solos to plot
        self._stop_listening: Callable[[], None] | None = None

    def add(self, browser: Browser) -> None:
        self._send_events()
        self.browsers.append(browser)
        link = {"link": self._link.address, "reachable": self._link.reachable}
        desk = None if browser.visitor else {"controls": CONTROL_TABLE, "marks": list(self._marks), **link}
        browser.tell("hello", port=browser.port, desk=desk, curve=list(self._curve), events=list(self._recent))
        browser.send(self._tuning())
        self._send_status([browser])
        browser.tell("state", state=self._performance.state)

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

    def show_code(self, on: bool) -> None:
        self._link.shown = on
        self._send_status(self.browsers)

    async def list_pieces(self) -> None:
        self._pieces = await asyncio.to_thread(self._performance.pieces)

    async def run(self) -> None:
        state, status_due = None, 0.0
        with ExitStack() as stack:
            stack.callback(self._performance.subscribe(self._hear))
            stack.callback(asyncio.create_task(self._watch_pieces()).cancel)
            while True:
                if state is not self._performance.state:
                    state = self._performance.state
                    self._send_state(state)
                if self.browsers and time.monotonic() >= status_due:
                    status_due = time.monotonic() + STATUS_INTERVAL
                    self._send_status(self.browsers)
                await asyncio.sleep(TICK)

    async def _watch_pieces(self) -> None:
        while True:
            if not self._pieces or self._operators:
                await self.list_pieces()
            await asyncio.sleep(PIECES_INTERVAL)

    @property
    def _operators(self) -> list[Browser]:
        return [browser for browser in self.browsers if not browser.visitor]

    def _tuning(self) -> str:
        return encoded("pads", pads=[asdict(pad) for pad in self._pads.tuning])

    def _send_state(self, state: dict[str, Any]) -> None:
        if self._called and (not self._curve or int(state["time"]) > int(self._curve[-1][0])):
            self._curve.append((round(state["time"], 2), state["order"]))
        if self._pads.retune():
            _send(self.browsers, self._tuning())
        if self.browsers:
            _send(self.browsers, encoded("state", state=state))

    def _send_status(self, browsers: list[Browser]) -> None:
        performance = self._performance
        status = performance.status()
        shared = {"piece": describe(performance.preset), "rate": performance.rate, "code": self._link.shown}
        public = encoded("status", status={key: status.get(key) for key in PUBLIC_STATUS}, **shared)
        whole = encoded("status", status=status, pieces=self._pieces, gallery=performance.plan.unattended, **shared)
        for browser in browsers:
            browser.send(public if browser.visitor else whole)

    def _hear(self, event: dict[str, Any]) -> None:
        self._called |= event["type"] == "call"
        self._pads.hear(event)
        if event["type"] in DRAWN:
            if not self._fresh:
                asyncio.get_running_loop().call_soon(self._send_events)  # the callers of one step travel together
            self._fresh.append(event)
        elif event["type"] in MARKED:
            self._marks.append(event)
            _send(self._operators, encoded("mark", event=event))

    def _send_events(self) -> None:
        events, self._fresh = self._fresh, []
        self._recent += events
        if events and self.browsers:
            _send(self.browsers, encoded("events", events=events))

    def _send_sound(self, packet: bytes) -> None:
        _send([browser for browser in self.browsers if browser.listening], packet)


def _send(browsers: list[Browser], message: str | bytes) -> None:
    for browser in browsers:
        browser.send(message)
