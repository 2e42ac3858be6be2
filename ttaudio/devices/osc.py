"""Open Sound Control: events out; controls and people's calls in."""

import asyncio
import math
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Any

from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import OscMessageBuilder

from ttaudio.errors import UserError
from ttaudio.events import EVENTS
from ttaudio.settings.venue import host_and_port

PREFIX = "/ttaudio/"
FLOATS = {"pitch", "strength", "duration", "tempo", "value"}
BUNDLE = b"#bundle\0"
MAX_BYTES = 2048
MAX_DEPTH = 4
SLICE, BUDGET = 0.02, 20  # at most 1,000 packets or messages a second; the rest are dropped


def encode(event: dict[str, Any]) -> bytes:
    """Only strings, ints and floats, which every receiver reads. What an event lacks is -1."""
    builder = OscMessageBuilder(PREFIX + event["type"])
    for name in EVENTS[event["type"]].osc:
        value = -1 if event.get(name) is None else event[name]
        for item in value if isinstance(value, list | tuple) else [value]:
            builder.add_arg(item if isinstance(item, str) else float(item) if name in FLOATS else int(item))
    return builder.build().dgram


def decode(packet: bytes, depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    """Each well-formed message for us, without its prefix. python-osc's bundle reader can loop for ever."""
    if packet.startswith(BUNDLE):
        rest = packet[16:]
        while len(rest) > 4 and depth < MAX_DEPTH:
            end = 4 + int.from_bytes(rest[:4], "big")
            yield from decode(rest[4:end], depth + 1)
            rest = rest[end:]
    elif packet.startswith(PREFIX.encode()):
        try:
            message = OscMessage(packet)
        except Exception:  # its parser lets several kinds through
            return
        if all(math.isfinite(value) for value in message.params if isinstance(value, float)):
            yield message.address.removeprefix(PREFIX), message.params


def _socket(address: str) -> tuple[socket.socket, Any]:
    try:
        found = socket.getaddrinfo(*host_and_port(address), type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError) as error:
        raise UserError(f"The OSC address {address} is unknown. Give one like 127.0.0.1:9000.") from error
    family, kind, _, _, place = min(found)  # IPv4 first: most OSC programs know no other
    made = socket.socket(family, kind)
    made.setblocking(False)
    return made, place


def check_senders(address: str, allow: Sequence[str]) -> None:
    """Beyond loopback, they must be named."""
    probe, place = _socket(address)
    probe.close()
    if not allow and not ip_address(place[0]).is_loopback:
        raise UserError(f"Anyone on the network could send to {address}. Name the senders: --osc-allow 192.168.1.20")


class OscOut:
    def __init__(self, address: str) -> None:
        self._socket, self._place = _socket(address)

    def send(self, event: dict[str, Any]) -> None:
        with suppress(OSError):  # the receiver or the network is away
            self._socket.sendto(encode(event), self._place)

    def close(self) -> None:
        self._socket.close()


class OscIn:
    """Calls `handle(name, arguments)` on the running loop."""

    def __init__(self, address: str, allow: Sequence[str], handle: Callable[[str, list[Any]], None]) -> None:
        check_senders(address, allow)
        self._socket, place = _socket(address)
        self._allowed, self._handle = [ip_network(network) for network in allow], handle
        try:
            self._socket.bind(place)
        except OSError as error:
            self._socket.close()
            raise UserError(f"Cannot receive OSC on {address}: {error.strerror}. Choose another --osc-in.") from error
        self._reading = asyncio.create_task(self._read())

    def allows(self, sender: str) -> bool:
        address = ip_address(sender)
        return address.is_loopback or any(address in network for network in self._allowed)

    def close(self) -> None:
        self._reading.add_done_callback(lambda _: self._socket.close())
        self._reading.cancel()

    async def _read(self) -> None:
        loop, budget = asyncio.get_running_loop(), BUDGET
        while True:
            messages = []
            with suppress(OSError):  # such as a packet that is too long, on Windows
                packet, sender = await loop.sock_recvfrom(self._socket, MAX_BYTES)
                messages = list(decode(packet)) if self.allows(sender[0]) else []
            for message in messages[:BUDGET]:
                loop.call_soon(self._handle, *message)
            budget -= max(len(messages), 1)
            if budget <= 0:
                await asyncio.sleep(SLICE)
                budget = BUDGET
