"""How the processes talk. A message is a tuple that starts with its kind; no sender ever waits for a reader.

It all runs on loopback sockets, which every system has. Any program could send to those, so nothing is unpickled
until it has shown a secret. A time in a message is a `time.perf_counter()`, which is fine-grained on Windows too.
"""

import faulthandler
import os
import pickle
import secrets
import select
import signal
import socket
import struct
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NoReturn

from ttaudio.errors import UserError

LOOPBACK = "127.0.0.1"
INVITATION = "TTAUDIO_PARENT"  # the variable in which a child finds its parent's port, its own secret and the parent's
SECRET = 16  # bytes
HEADER = struct.Struct("!I")
MAX_BACKLOG = 32_000_000  # bytes kept for a stalled parent
READ_AT_ONCE = 65_536  # bytes
MAX_DATAGRAM = 65_000  # bytes; UDP takes no more
WIRE_BUFFER = 1_000_000  # bytes; by default macOS refuses a datagram over 9 kB
DEADMAN = 30  # seconds after which a child that is stuck, even inside a library, ends itself
LAST_WORDS = 5  # seconds that a leaving child waits to be heard out
Address = tuple[int, bytes]  # a wire's port and secret


def framed(message: Any) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(body)) + body


class Orphaned(Exception):
    """The parent has gone."""


class Wire:
    """Datagrams between children, past the parent, which tells each where the others are. What nobody reads is lost."""

    def __init__(self) -> None:
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind((LOOPBACK, 0))
        self._socket.setblocking(False)
        for option in socket.SO_SNDBUF, socket.SO_RCVBUF:
            self._socket.setsockopt(socket.SOL_SOCKET, option, WIRE_BUFFER)
        self._buffer = memoryview(bytearray(MAX_DATAGRAM))
        self.address: Address = self._socket.getsockname()[1], secrets.token_bytes(SECRET)
        self.peers: dict[str, Address] = {}

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, peer: str, *message: Any) -> None:
        if address := self.peers.get(peer):
            port, secret = address
            with suppress(OSError):
                self._socket.sendto(secret + pickle.dumps(message, pickle.HIGHEST_PROTOCOL), (LOOPBACK, port))

    def receive(self, most: int = 64) -> Iterator[tuple]:
        for _ in range(most):
            try:
                packet = self._buffer[: self._socket.recv_into(self._buffer)]
            except BlockingIOError:
                return
            except OSError:  # this is where Windows reports that an earlier datagram found nobody
                continue
            if secrets.compare_digest(packet[:SECRET], self.address[1]):
                yield pickle.loads(packet[SECRET:])

    def clear(self) -> None:
        """Forget what was sent while nobody listened."""
        list(self.receive(10_000))

    def close(self) -> None:
        self._socket.close()


class Parent:
    """A child's end of its line to the supervisor. One thread may `send` and `push` while another does `read`."""

    def __init__(self, invitation: str) -> None:
        port, ours, theirs = invitation.split()
        self._socket = socket.create_connection((LOOPBACK, int(port)), DEADMAN)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._socket.sendall(bytes.fromhex(ours))
        if self._socket.recv(SECRET) != bytes.fromhex(theirs):
            raise Orphaned
        self._socket.setblocking(False)
        self._incoming, self._outgoing = bytearray(), bytearray()
        self._armed = 0.0
        self.wire = Wire()
        self.send("wire", self.wire.address)

    def send(self, *message: Any) -> None:
        if len(self._outgoing) < MAX_BACKLOG:
            self._outgoing += framed(message)

    def push(self) -> None:
        """Send what can be sent without waiting. A child that stops calling this is ended."""
        if time.monotonic() > self._armed + 1:
            faulthandler.dump_traceback_later(DEADMAN, exit=True)
            self._armed = time.monotonic()
        try:
            with suppress(BlockingIOError):
                while self._outgoing:
                    del self._outgoing[: self._socket.send(self._outgoing)]
        except ConnectionError as error:
            raise Orphaned from error

    def read(self, timeout: float | None, *, or_wire: bool = False) -> Iterator[tuple]:
        """What arrives within `timeout`. Word on the wire can cut the wait short."""
        watched: list[Any] = [self._socket, self.wire] if or_wire else [self._socket]
        if self._socket in select.select(watched, [], [], 0 if self._whole() else timeout)[0]:
            try:
                data = self._socket.recv(READ_AT_ONCE)
            except ConnectionError as error:
                raise Orphaned from error
            if not data:
                raise Orphaned
            self._incoming += data
        while end := self._whole():
            body, self._incoming[:end] = self._incoming[HEADER.size : end], b""
            message = pickle.loads(body)
            if message[0] == "peers":
                self.wire.peers = message[1]
            else:
                yield message

    def receive(self, timeout: float, *, or_wire: bool = False) -> Iterator[tuple]:
        self.push()
        return self.read(timeout, or_wire=or_wire)

    def hang_up(self) -> None:
        """Closing with something unread would reset the line, and lose our last messages."""
        with suppress(OSError):
            self._socket.settimeout(LAST_WORDS)
            self._socket.sendall(self._outgoing)
            self._socket.shutdown(socket.SHUT_WR)
            while self._socket.recv(READ_AT_ONCE):
                pass

    def _whole(self) -> int:
        """The length of the first message, or 0 until all of it has come."""
        end = HEADER.size + HEADER.unpack_from(self._incoming)[0] if len(self._incoming) >= HEADER.size else 0
        return end if end <= len(self._incoming) else 0


def run_child(work: Callable[[Parent, Any], None]) -> NoReturn:
    """A child's whole life: `work(parent, job)`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle, and Windows sends it to all
    status, parent = 0, Parent(os.environ.pop(INVITATION))
    try:
        while not (first := next(parent.receive(1), None)):
            pass
        work(parent, first[1])
    except Orphaned:
        pass
    except UserError as error:
        parent.send("refused", error)
    except BaseException:
        traceback.print_exc()
        status = 1
    finally:
        parent.send("leaving")
        parent.hang_up()
        os._exit(status)  # a normal exit hangs for good once a device has gone
