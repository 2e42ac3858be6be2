"""Where the page can be reached: the operator's address, and the visitors' link with its QR code."""

import io
import ipaddress
import socket
from dataclasses import dataclass
from urllib.parse import urlencode

from ttaudio.stage.gate import is_loopback

ANY_ADDRESS = {"", "0.0.0.0", "::"}
VIRTUAL = "docker", "br-", "virbr", "veth", "vmnet", "vboxnet", "tun", "utun", "tailscale", "wg"  # adapters' names
INK, PAPER = "#050912", "#f3ecdc"


@dataclass
class VisitorsLink:
    address: str
    reachable: bool  # from other devices
    shown: bool  # on the wall

    def code(self) -> bytes:
        """As SVG."""
        import segno

        picture = io.BytesIO()
        segno.make_qr(self.address, error="m").save(picture, kind="svg", dark=INK, light=PAPER, omitsize=True)
        return picture.getvalue()


def operators_address(scheme: str, host: str, port: int, token: str | None) -> str:
    name = socket.gethostname() if host in ANY_ADDRESS else host
    return _root(scheme, name, port) + (f"?{urlencode({'token': token})}" if token else "")


def visitors_link(scheme: str, host: str, port: int, key: str, *, shown: bool) -> VisitorsLink:
    """By number, since a phone seldom knows this machine's name."""
    name = _own_address(host) if host in ANY_ADDRESS else host
    return VisitorsLink(f"{_root(scheme, name, port)}visit/{key}/", not is_loopback(name), shown)


def _root(scheme: str, name: str, port: int) -> str:
    return f"{scheme}://[{name}]:{port}/" if ":" in name else f"{scheme}://{name}:{port}/"


def _own_address(host: str) -> str:
    import ifaddr

    found = [
        (adapter.nice_name, ip.ip if isinstance(ip.ip, str) else ip.ip[0])
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if ip.is_IPv6 == (host == "::")
    ]
    return likeliest(found)


def likeliest(found: list[tuple[str, str]]) -> str:
    """Of adapters' names and addresses, the address that a phone on the venue's network would use."""

    def doubts(each: tuple[str, str]) -> tuple[bool, ...]:
        address = ipaddress.ip_address(each[1])
        return address.is_loopback, address.is_link_local, each[0].lower().startswith(VIRTUAL), not address.is_private

    return min(found, key=doubts, default=("", "127.0.0.1"))[1]
