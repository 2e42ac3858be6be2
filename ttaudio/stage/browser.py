"""One browser's connection. Nothing that it does, or fails to do, can make anybody else wait."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from aiohttp import web

from ttaudio.stage.messages import encoded

MOST_WAITING = 2_000_000  # bytes, about eight seconds of sound
MESSAGES_A_SECOND, BURST = 100, 300
PACKETS_A_SECOND = 200  # from a microphone, which sends 47 at 48 kHz and 188 at 192 kHz


class Allowance:
    """A token bucket."""

    def __init__(self, rate: float = MESSAGES_A_SECOND, burst: float = BURST) -> None:
        self._rate, self._burst = rate, burst
        self._left, self._counted = burst, time.monotonic()

    def spend(self, cost: float) -> bool:
        now = time.monotonic()
        self._left, self._counted = min(self._left + (now - self._counted) * self._rate, self._burst), now
        if self._left < cost:
            return False
        self._left -= cost
        return True


class Browser:
    def __init__(self, socket: web.WebSocketResponse, transport: asyncio.Transport, port: str, visitor: bool) -> None:
        self.socket = socket
        self.port = port  # that its pads and its microphone play on
        self.visitor = visitor  # it came by the visitors' link
        self.allowance = Allowance()
        self.packet_allowance = Allowance(PACKETS_A_SECOND, 5 * PACKETS_A_SECOND)
        self.listening = False
        self._transport = transport
        self._outbox: asyncio.Queue[str | bytes] = asyncio.Queue()
        self._waiting = 0

    def tell(self, kind: str, **fields: Any) -> None:
        self.send(encoded(kind, **fields))

    def send(self, message: str | bytes) -> None:
        """Never waits. A browser that falls far behind is dropped, and starts afresh when it reconnects."""
        if self._waiting > MOST_WAITING:
            self.drop()
        else:
            self._waiting += len(message)
            self._outbox.put_nowait(message)

    def drop(self) -> None:
        self._transport.abort()

    async def deliver(self) -> None:
        with suppress(ConnectionError):
            while True:
                message = await self._outbox.get()
                await (self.socket.send_str(message) if isinstance(message, str) else self.socket.send_bytes(message))
                self._waiting -= len(message)
