"""One browser's connection. Nothing that it does, or fails to do, can make anybody else wait."""

import asyncio
import time
from contextlib import suppress

from aiohttp import web

MOST_WAITING = 2_000_000  # bytes, about eight seconds of sound
MESSAGES_A_SECOND, BURST = 100, 300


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
    def __init__(self, socket: web.WebSocketResponse, transport: asyncio.Transport, port: str) -> None:
        self.socket = socket
        self.port = port  # the MIDI port that its pads play on
        self.allowance = Allowance()
        self.held: set[int] = set()
        self.listening = False
        self._transport = transport
        self._outbox: asyncio.Queue[str | bytes] = asyncio.Queue()
        self._waiting = 0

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
