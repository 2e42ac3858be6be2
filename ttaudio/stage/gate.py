"""Who may talk to the page's server."""

import base64
import hashlib
import ipaddress
import secrets
import socket
from contextlib import suppress

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

LOOPBACK_NAMES = {"localhost", "127.0.0.1", "::1"}
ROUNDS = 100_000  # of hashing, so that a weak token cannot quickly be guessed from the public link


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def token_for(host: str, given: str | None) -> str | None:
    """Beyond loopback there is always one."""
    return given or (None if is_loopback(host) else secrets.token_urlsafe(16))


def visitors_key(token: str | None) -> str:
    """The same for the same token, so that a printed QR code outlasts a restart."""
    if token is None:
        return "here"
    digest = hashlib.pbkdf2_hmac("sha256", token.encode(errors="replace"), b"ttaudio visitors", ROUNDS, 10)
    return base64.b32encode(digest).decode().lower()


def is_visitor(request: web.Request) -> bool:
    return request.path.startswith("/visit/")


def gate(host: str, token: str | None, key: str) -> Middleware:
    """Refuses foreign hosts (a rebound DNS name), foreign origins, and anyone without the token if there is one.

    Under `/visit/KEY/` the visitors' key is enough.
    """
    names = LOOPBACK_NAMES | {host.lower()}
    if not is_loopback(host):
        machine = socket.gethostname().lower()
        names |= {machine, f"{machine.partition('.')[0]}.local"}

    @web.middleware
    async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
        address, port = request.get_extra_info("sockname", ("", 0))[:2]
        if _host_name(request) not in names | {address}:
            raise web.HTTPForbidden(text="This is not the page's host name. Use the address that ttaudio printed.")
        if request.headers.get("Origin", own := f"{request.scheme}://{request.host}") != own:
            raise web.HTTPForbidden(text="Other sites may not use this page. Open the address that ttaudio printed.")
        if is_visitor(request):
            if not _matches(request.path.split("/")[2], key):
                raise web.HTTPForbidden(text="This visitors' link is out of date. Scan the code again.")
            return await handler(request)
        if token is None:
            return await handler(request)
        cookie = f"ttaudio-{port}"  # ports share their cookies
        offers = request.query.get("token", ""), request.cookies.get(cookie, "")
        if not any(_matches(offer, token) for offer in offers):
            raise web.HTTPForbidden(
                text="The page's token is missing or wrong. Use the whole address that ttaudio printed."
            )
        response = await handler(request)
        if request.path == "/":
            response.set_cookie(cookie, token, httponly=True, samesite="Strict", secure=request.secure)
        return response

    return admit


def _matches(offer: str, secret: str) -> bool:
    return secrets.compare_digest(offer.encode(errors="replace"), secret.encode(errors="replace"))


def _host_name(request: web.Request) -> str | None:
    with suppress(ValueError):
        return request.url.host
    return None
