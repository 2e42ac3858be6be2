"""Serves the page, its WebSocket and `/status`."""

import asyncio
import errno
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlencode

from aiohttp import web

from ttaudio.errors import UserError
from ttaudio.live.performance import Performance
from ttaudio.stage.broadcast import Broadcast
from ttaudio.stage.connections import House
from ttaudio.stage.gate import gate, is_loopback

DEFAULT_PORT = 8765
ANY_ADDRESS = {"", "0.0.0.0", "::"}
PAGE = Path(__file__).with_name("page")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@asynccontextmanager
async def serve(
    performance: Performance, *, host: str = "127.0.0.1", port: int | None = None, token: str | None = None
) -> AsyncIterator[str]:
    """Yields the page's address. Beyond loopback it holds a token, which is made up if none is given."""
    token = token or (None if is_loopback(host) else secrets.token_urlsafe(16))
    broadcast = Broadcast(performance)
    with listening(host, port) as listener:
        app = _application(performance, broadcast)
        app.middlewares.append(gate(host, token))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        sending = asyncio.create_task(broadcast.run())
        try:
            await web.SockSite(runner, listener).start()
            yield _address(host, listener.getsockname()[1], token)
        finally:
            sending.cancel()
            for browser in broadcast.browsers:
                browser.drop()
            await runner.cleanup()


def _application(performance: Performance, broadcast: Broadcast) -> web.Application:
    async def page(_: web.Request) -> web.StreamResponse:
        return web.FileResponse(PAGE / "index.html")

    async def status(_: web.Request) -> web.StreamResponse:
        return web.json_response(performance.status())

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)

    app = web.Application()
    seat = House(performance, broadcast).seat
    app.add_routes([web.get("/", page), web.get("/status", status), web.get("/live", seat), web.static("/page", PAGE)])
    app.on_response_prepare.append(add_headers)
    return app


def listening(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    number = DEFAULT_PORT if port is None else port
    try:
        return socket.create_server((host, number), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE and port is None:
            return listening(host, 0)
        cause = (error.strerror or "").partition(" (")[0]
        raise UserError(
            f"Cannot serve the page on {host}, port {number}: {cause}. Choose another --port or --host."
        ) from error


def _address(host: str, port: int, token: str | None) -> str:
    name = socket.gethostname() if host in ANY_ADDRESS else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?{urlencode({'token': token})}" if token else "")
