"""Seats each browser that opens the WebSocket, and does what it asks."""

import asyncio

from aiohttp import WSCloseCode, WSMessage, WSMsgType, web
from pydantic import ValidationError

from ttaudio.errors import UserError
from ttaudio.files.as_played import as_played
from ttaudio.live.performance import Performance
from ttaudio.live.singer_process import CHANNELS, FRAMES
from ttaudio.stage import identity
from ttaudio.stage.broadcast import Broadcast
from ttaudio.stage.browser import BURST, MESSAGES_A_SECOND, Allowance, Browser
from ttaudio.stage.gate import is_visitor
from ttaudio.stage.messages import REQUEST, Listen, Newcomer, Play, Request, Save, ShowCode, Sing, Steer
from ttaudio.stage.pads import Pads
from ttaudio.stage.saving import save_preset
from ttaudio.stage.singing import Singers

MAX_BROWSERS = 64
MAX_VISITORS = 56  # so that a crowd cannot keep the operator out
PACKET_BYTES = 2 * FRAMES * CHANNELS
LONGEST_TEXT = 2048
PING_INTERVAL = 10
BUSY_BROWSERS = 4  # all visitors together may say as much as this many, and so may all operators
GOODBYE = b"The performance is over."
MALFORMED, FLOOD = "The message is malformed.", "Too many messages."


class Connections:
    def __init__(self, performance: Performance, broadcast: Broadcast, pads: Pads) -> None:
        self._performance, self._broadcast, self._pads = performance, broadcast, pads
        self._singers = Singers(performance)
        self._allowances = {
            visitor: Allowance(BUSY_BROWSERS * MESSAGES_A_SECOND, BUSY_BROWSERS * BURST) for visitor in (False, True)
        }

    async def seat(self, request: web.Request) -> web.StreamResponse:
        socket = web.WebSocketResponse(
            heartbeat=PING_INTERVAL, max_msg_size=2 * PACKET_BYTES, compress=False, timeout=1
        )
        await socket.prepare(request)
        visitor = is_visitor(request)
        if len(self._broadcast.browsers) >= (MAX_VISITORS if visitor else MAX_BROWSERS) or request.transport is None:
            await socket.close(code=WSCloseCode.TRY_AGAIN_LATER, message=b"Too many browsers are connected.")
            return socket
        browser = Browser(socket, request.transport, identity.port_of(request), visitor)
        self._broadcast.add(browser)
        delivery = asyncio.create_task(browser.deliver())
        try:
            async for message in socket:
                if refusal := await self._receive(browser, message):
                    await socket.close(code=WSCloseCode.POLICY_VIOLATION, message=refusal.encode(), drain=False)
        finally:
            delivery.cancel()
            self._broadcast.remove(browser)
            await self._silence(browser)
        return socket

    async def close(self) -> None:
        """Says goodbye, so that the end does not look like a crash."""
        browsers = list(self._broadcast.browsers)
        closing = [
            asyncio.create_task(browser.socket.close(code=WSCloseCode.GOING_AWAY, message=GOODBYE, drain=False))
            for browser in browsers
        ]
        if closing:
            await asyncio.wait(closing, timeout=0.2)
        for browser in browsers:
            browser.drop()
            await self._silence(browser)

    async def _receive(self, browser: Browser, message: WSMessage) -> str | None:
        """Returns the reason to hang up, if there is one."""
        if message.type is WSMsgType.BINARY and len(message.data) == PACKET_BYTES:
            if not browser.packet_allowance.spend(1):
                return FLOOD
            self._singers.hear(browser, message.data)
            return None
        if message.type is not WSMsgType.TEXT or len(message.data) > LONGEST_TEXT:
            return MALFORMED
        try:
            request = REQUEST.validate_json(message.data)
        except ValidationError:
            return MALFORMED
        if not (browser.allowance.spend(request.cost) and self._allowances[browser.visitor].spend(request.cost)):
            return FLOOD
        try:
            if browser.visitor and not request.for_visitors:
                raise UserError("Visitors can listen, sing and play, and nothing else.")
            await self._obey(browser, request)
        except UserError as error:
            browser.tell("refused", request=request.model_dump(), reason=str(error))
        return None

    async def _obey(self, browser: Browser, request: Request) -> None:
        performance = self._performance
        match request:
            case Steer():
                performance.control(request.name, request.value, request.target)
            case Save():
                preset = as_played(performance.preset, performance.state)
                path = await asyncio.to_thread(save_preset, preset, request.name.strip() or performance.preset_name)
                await self._broadcast.list_pieces()
                browser.tell("saved", name=path.stem, path=str(path))
            case ShowCode():
                self._broadcast.show_code(request.on)
            case Play():
                (self._pads.press if request.down else self._pads.lift)(browser, request.pad)
            case Listen():
                self._broadcast.listen(browser, request.on)
            case Sing(on=True):
                self._singers.open(browser)
            case Sing():
                await self._singers.close(browser)
            case Newcomer():
                await self._silence(browser)
                browser.port = identity.new_port()
                browser.tell("port", port=browser.port)

    async def _silence(self, browser: Browser) -> None:
        self._pads.let_go(browser)
        await self._singers.close(browser)
