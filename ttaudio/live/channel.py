"""How the processes talk. A message is a tuple that starts with its kind; no sender ever waits for a reader."""

import faulthandler
import os
import pickle
import select
import socket
import struct
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NoReturn

from ttaudio.errors import UserError

HEADER = struct.Struct("!I")
MAX_BACKLOG = 32_000_000  # bytes kept for a stalled parent
MAX_DATAGRAM = 200_000
DEADMAN = 30  # seconds after which a child that is stuck, even inside a library, ends itself
PRIORITY = 1  # below JACK's client threads, which have 5 by default
SWITCH_INTERVAL = 0.0002  # the longest that a callback waits for another thread to let go of the interpreter


def framed(message: Any) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(body)) + body


class Orphaned(Exception):
    """The parent has gone."""


class Parent:
    """A child's end of its line to the supervisor."""

    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.setblocking(False)
        self._incoming, self._outgoing = bytearray(), bytearray()
        self._armed = 0.0

    def send(self, *message: Any) -> None:
        if len(self._outgoing) < MAX_BACKLOG:
            self._outgoing += framed(message)

    def receive(self, timeout: float, also: "Wire | None" = None) -> Iterator[tuple]:
        """Send what can be sent, and yield what arrives within `timeout`. Word on the wire cuts the wait short."""
        if time.monotonic() > self._armed + 1:
            faulthandler.dump_traceback_later(DEADMAN, exit=True)
            self._armed = time.monotonic()
        try:
            with suppress(BlockingIOError):
                while self._outgoing:
                    del self._outgoing[: self._socket.send(self._outgoing)]
            watched: list[Any] = [self._socket, also] if also else [self._socket]
            if self._socket in select.select(watched, [], [], timeout)[0]:
                if not (data := self._socket.recv(65_536)):
                    raise Orphaned
                self._incoming += data
        except ConnectionError as error:
            raise Orphaned from error
        while len(self._incoming) >= HEADER.size:
            end = HEADER.size + HEADER.unpack_from(self._incoming)[0]
            if len(self._incoming) < end:
                return
            body, self._incoming[:end] = self._incoming[HEADER.size : end], b""
            yield pickle.loads(body)

    def flush(self) -> None:
        with suppress(OSError):
            self._socket.settimeout(5)
            self._socket.sendall(self._outgoing)


class Wire:
    """Datagrams between two children, past the parent. It outlasts either of them, and drops what nobody reads."""

    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.setblocking(False)
        for option in socket.SO_SNDBUF, socket.SO_RCVBUF:
            self._socket.setsockopt(socket.SOL_SOCKET, option, MAX_DATAGRAM)
        self._buffer = memoryview(bytearray(MAX_DATAGRAM))

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, *message: Any) -> None:
        with suppress(OSError):
            self._socket.send(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))

    def receive(self, most: int = 64) -> Iterator[tuple]:
        with suppress(BlockingIOError):
            for _ in range(most):
                yield pickle.loads(self._buffer[: self._socket.recv_into(self._buffer)])

    def clear(self) -> None:
        """Forget what was sent while nobody listened."""
        list(self.receive(10_000))


def hurry() -> None:
    """Ask for real-time scheduling where it is allowed. Threads started later inherit it."""
    sys.setswitchinterval(SWITCH_INTERVAL)
    with suppress(AttributeError, OSError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(PRIORITY))


def run_child(work: Callable[..., None]) -> NoReturn:
    """A child's whole life: `work(parent, job, *wires)`."""
    status = 0
    parent, wires = Parent(int(sys.argv[1])), [Wire(int(word)) for word in sys.argv[2:]]
    try:
        while not (first := next(parent.receive(1), None)):
            pass
        work(parent, first[1], *wires)
    except Orphaned:
        pass
    except UserError as error:
        parent.send("refused", error)
    except BaseException:
        traceback.print_exc()
        status = 1
    finally:
        parent.flush()
        os._exit(status)  # a normal exit hangs for good once a device has gone
