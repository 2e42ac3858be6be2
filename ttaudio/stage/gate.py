"""Who may talk to the page's server."""

import ipaddress
import secrets
import socket
from contextlib import suppress

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

LOOPBACK_NAMES = {"localhost", "127.0.0.1", "::1"}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def gate(host: str, token: str | None) -> Middleware:
    """Refuses foreign hosts (a rebound DNS name), foreign origins, and anyone without the token if there is one."""
    names = LOOPBACK_NAMES | {host.lower()}
    if not is_loopback(host):
        machine = socket.gethostname().lower()
        names |= {machine, f"{machine.partition('.')[0]}.local"}

    @web.middleware
    async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
        address, port = request.get_extra_info("sockname", ("", 0))[:2]
        if _host_name(request) not in names | {address}:
            raise web.HTTPForbidden(text="This is not the page's host name. Use the address that ttaudio printed.")
        if request.headers.get("Origin", own := f"http://{request.host}") != own:
            raise web.HTTPForbidden(text="Other sites may not use this page. Open the address that ttaudio printed.")
        if token is None:
            return await handler(request)
        cookie = f"ttaudio-{port}"  # ports share their cookies
        offers = request.query.get("token", ""), request.cookies.get(cookie, "")
        if not any(secrets.compare_digest(offer.encode(errors="replace"), token.encode()) for offer in offers):
            raise web.HTTPForbidden(text="The page needs its token. Use the whole address that ttaudio printed.")
        response = await handler(request)
        if request.path == "/":
            response.set_cookie(cookie, token, httponly=True, samesite="Strict")
        return response

    return admit


def _host_name(request: web.Request) -> str | None:
    with suppress(ValueError):
        return request.url.host
    return None
