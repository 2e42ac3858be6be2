"""Serves the page, its WebSocket and `/status`."""

import errno
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from yarl import URL

from ttaudio.errors import UserError
from ttaudio.live.performance import Performance
from ttaudio.stage.gate import gate, is_loopback

DEFAULT_PORT = 8765
ANY_ADDRESS = {"0.0.0.0", "::"}


@asynccontextmanager
async def serve(
    performance: Performance, *, host: str = "127.0.0.1", port: int | None = None, token: str | None = None
) -> AsyncIterator[str]:
    """Yields the page's address. Beyond loopback it holds a token, which is made up if none is given."""
    token = token or (None if is_loopback(host) else secrets.token_urlsafe(16))

    async def status(_: web.Request) -> web.Response:
        return web.json_response(performance.status())

    app = web.Application(middlewares=[gate(host, token)])
    app.router.add_get("/status", status)
    with _listening(host, port) as listener:
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            name = socket.gethostname() if host in ANY_ADDRESS else host
            address = URL.build(scheme="http", host=name, port=listener.getsockname()[1], path="/")
            yield str(address.with_query(token=token) if token else address)
        finally:
            await runner.cleanup()


def _listening(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE and port is None:
            return _listening(host, 0)
        raise UserError(
            f"Cannot serve the page on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from error
