"""Who a browser is. A random cookie gives it the same port, and so the same member, after a reload."""

import hashlib
import secrets

from aiohttp import web

COOKIE = "ttaudio-browser"
LIFETIME = 30 * 86_400  # seconds since the page was last opened
LETTERS = 8


def recognise_later(request: web.Request, response: web.StreamResponse) -> None:
    secret = request.cookies.get(COOKIE, "")
    kept = secret if secret.isascii() and secret.isalnum() else secrets.token_hex(16)
    response.set_cookie(COOKIE, kept, max_age=LIFETIME, httponly=True, samesite="Lax")


def port_of(request: web.Request) -> str:
    """Other browsers see the port, and cannot work back from it to the cookie."""
    secret = request.cookies.get(COOKIE)
    return _port(hashlib.sha256(secret.encode(errors="replace")).digest()) if secret else new_port()


def new_port() -> str:
    return _port(secrets.token_bytes(LETTERS))


def _port(digest: bytes) -> str:
    return "page " + "".join(chr(ord("a") + byte % 26) for byte in digest[:LETTERS])
