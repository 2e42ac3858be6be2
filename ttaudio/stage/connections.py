"""Seats each browser that opens the WebSocket, and does what it asks."""

import asyncio
from itertools import count

from aiohttp import WSCloseCode, WSMessage, WSMsgType, web
from pydantic import ValidationError

from ttaudio.errors import UserError
from ttaudio.hearing.midi import NOTE_ON
from ttaudio.live.performance import Performance
from ttaudio.stage.broadcast import Broadcast, encoded
from ttaudio.stage.browser import BURST, MESSAGES_A_SECOND, Allowance, Browser
from ttaudio.stage.messages import REQUEST, Listen, Note, Request, Save, Steer
from ttaudio.stage.saving import as_played, save_preset

MAX_BROWSERS = 64
LONGEST_MESSAGE = 1024
PING_INTERVAL = 10
BUSY_BROWSERS = 4  # all browsers together may say as much as this many


class House:
    def __init__(self, performance: Performance, broadcast: Broadcast) -> None:
        self._performance, self._broadcast = performance, broadcast
        self._allowance = Allowance(BUSY_BROWSERS * MESSAGES_A_SECOND, BUSY_BROWSERS * BURST)

    async def seat(self, request: web.Request) -> web.StreamResponse:
        socket = web.WebSocketResponse(heartbeat=PING_INTERVAL, max_msg_size=LONGEST_MESSAGE, compress=False, timeout=1)
        await socket.prepare(request)
        taken = {browser.port for browser in self._broadcast.browsers}
        if len(taken) >= MAX_BROWSERS or request.transport is None:
            await socket.close(code=WSCloseCode.TRY_AGAIN_LATER, message=b"Too many browsers are connected.")
            return socket
        port = next(name for number in count(1) if (name := f"page {number}") not in taken)
        browser = Browser(socket, request.transport, port)
        self._broadcast.add(browser)
        delivery = asyncio.create_task(browser.deliver())
        try:
            async for message in socket:
                if refusal := await self._receive(browser, message):
                    await socket.close(code=WSCloseCode.POLICY_VIOLATION, message=refusal.encode(), drain=False)
        finally:
            delivery.cancel()
            self._broadcast.remove(browser)
            for key in list(browser.held):
                self._play(browser, key, 0)
        return socket

    async def _receive(self, browser: Browser, message: WSMessage) -> str | None:
        """Returns the reason to hang up, if there is one."""
        try:
            request = REQUEST.validate_json(message.data if message.type is WSMsgType.TEXT else "")
        except ValidationError:
            return "The message is malformed."
        if not (browser.allowance.spend(request.cost) and self._allowance.spend(request.cost)):
            return "Too many messages."
        try:
            await self._obey(browser, request)
        except UserError as error:
            browser.send(encoded("notice", text=str(error)))
        return None

    async def _obey(self, browser: Browser, request: Request) -> None:
        performance = self._performance
        match request:
            case Steer():
                performance.control(request.name, request.value)
            case Note():
                self._play(browser, request.key, request.velocity)
            case Listen():
                self._broadcast.listen(browser, request.on)
            case Save():
                preset = as_played(performance.preset, performance.state)
                path = await asyncio.to_thread(save_preset, preset, request.name.strip() or performance.preset_name)
                browser.send(encoded("notice", text=f"Saved as {path}. To play it: ttaudio play {path.stem}"))

    def _play(self, browser: Browser, key: int, velocity: int) -> None:
        (browser.held.add if velocity else browser.held.discard)(key)
        self._performance.note(bytes([NOTE_ON, key, velocity]), browser.port)
