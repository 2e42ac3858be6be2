"""Serves the page, its WebSocket and `/status`. Visitors have all but `/status` again, under `/visit/KEY/`."""

import asyncio
import errno
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NoReturn

from aiohttp import web

from ttaudio.errors import UserError
from ttaudio.live.performance import Performance
from ttaudio.stage import identity
from ttaudio.stage.addresses import VisitorsLink, operators_address, visitors_link
from ttaudio.stage.broadcast import Broadcast
from ttaudio.stage.connections import Connections
from ttaudio.stage.gate import gate, is_loopback, token_for, visitors_key
from ttaudio.stage.pads import Pads

DEFAULT_PORT = 8765
PAGE = Path(__file__).with_name("page")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@asynccontextmanager
async def serve(
    performance: Performance,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    token: str | None = None,
    certificate: Path | None = None,
    key: Path | None = None,
    qr: bool = False,
) -> AsyncIterator[str]:
    """Yields the page's address. Beyond loopback it holds a token, which is made up if none is given."""
    if qr and is_loopback(host):
        raise UserError("--qr shows a link for visitors' phones, and they cannot reach this host. Add --host 0.0.0.0.")
    encryption = encryption_from(certificate, key)
    token = token_for(host, token)
    visit = visitors_key(token)
    with listening(host, port) as listener:
        place = "https" if encryption else "http", host, listener.getsockname()[1]
        link, pads = visitors_link(*place, visit, shown=qr), Pads(performance)
        broadcast = Broadcast(performance, pads, link)
        connections = Connections(performance, broadcast, pads)
        app = _application(performance, connections, link, visit)
        app.middlewares.append(gate(host, token, visit))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        sending = asyncio.create_task(broadcast.run())
        try:
            await web.SockSite(runner, listener, ssl_context=encryption).start()
            yield operators_address(*place, token)
        finally:
            sending.cancel()
            await connections.close()
            await runner.cleanup()


def _application(performance: Performance, connections: Connections, link: VisitorsLink, visit: str) -> web.Application:
    async def page(request: web.Request) -> web.StreamResponse:
        response = web.FileResponse(PAGE / "index.html")
        identity.recognise_later(request, response)
        return response

    async def code(_: web.Request) -> web.StreamResponse:
        return web.Response(body=link.code(), content_type="image/svg+xml")

    async def status(_: web.Request) -> web.StreamResponse:
        return web.json_response(performance.status())

    async def add_slash(request: web.Request) -> NoReturn:
        raise web.HTTPFound(f"{request.path}/")

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)
        if request.path.endswith(".js") and response.status == 200:
            response.content_type = "text/javascript"  # Windows' registry may say otherwise, and modules then fail

    app = web.Application()
    app.add_routes([web.get("/status", status), web.get(f"/visit/{visit}", add_slash)])
    for root in "/", f"/visit/{visit}/":
        app.add_routes(
            [
                web.get(root, page),
                web.get(f"{root}live", connections.seat),
                web.get(f"{root}code.svg", code),
                web.static(f"{root}page", PAGE),
            ]
        )
    app.on_response_prepare.append(add_headers)
    return app


def encryption_from(certificate: Path | None, key: Path | None) -> ssl.SSLContext | None:
    def refuse_password() -> NoReturn:
        raise UserError(f"The key in {key or certificate} has a password. Save it without one, with `openssl pkey`.")

    if certificate is None:
        if key:
            raise UserError("--certificate-key is the key of a certificate. Name that with --certificate.")
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    files = f"{certificate} and {key}" if key else certificate
    try:
        context.load_cert_chain(certificate, key, refuse_password)
    except ssl.SSLError as error:
        raise UserError(
            f"There is no PEM certificate with its own private key in {files}. "
            "If the key is in another file, name that with --certificate-key."
        ) from error
    except OSError as error:
        raise UserError(f"Cannot read {files}: {error.strerror}. Check --certificate and its key.") from error
    return context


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
