"""Runs a child process, watches that it is really working, and paces its restarts."""

import asyncio
import logging
import os
import pickle
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ttaudio.errors import UserError
from ttaudio.live.channel import HEADER, INVITATION, LOOPBACK, SECRET, Address, framed

log = logging.getLogger(__name__)

LOOK = 0.25  # seconds between looks at a child
SILENCE = 1.5  # a working child that says nothing for this long has hung, or lost its device
PREPARATION = 25  # the same before it has started
LOADING = 120  # and before it has even called, which is slow on a first run under a virus scanner
STEADY = 10  # seconds of work after which earlier failures are forgiven
LONGEST_PAUSE = 30
MAX_UNREAD = 1_000_000  # bytes kept for a stalled child
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "JACK_NO_START_SERVER": "1"}


def pause_after(failures: int) -> float:
    """None after the first failure in a row, then doubling."""
    return 0 if failures < 2 else min(0.25 * 2 ** min(failures - 2, 10), LONGEST_PAUSE)


@dataclass
class Outcome:
    failure: str | None = None  # a crash or a hang
    hung: bool = False
    left: bool = False  # by itself; on Windows a killed process may have any status
    refusal: UserError | None = None  # what the child said it could not do


class Wires:
    """Where each living child takes datagrams. Every child is told of each change."""

    def __init__(self) -> None:
        self._addresses: dict[Child, Address] = {}

    def place(self, child: "Child", address: Address | None) -> None:
        self._addresses.pop(child, None)
        if address:
            self._addresses[child] = address
        peers = {each.name: address for each, address in self._addresses.items()}
        for each in self._addresses:
            each.send("peers", peers)


class Line:
    """The parent's end of the line to one life of a child. What is sent before the child calls is kept for it."""

    def __init__(self) -> None:
        self.reader: asyncio.Future[asyncio.StreamReader] = asyncio.Future()
        self._theirs, self._ours = secrets.token_bytes(SECRET), secrets.token_bytes(SECRET)
        self._early = bytearray(self._ours)
        self._room = MAX_UNREAD
        self._writer: asyncio.StreamWriter | None = None

    @property
    def answered(self) -> bool:
        return self._writer is not None

    async def open(self) -> str:
        """Returns the child's invitation."""
        self._server = await asyncio.start_server(self._answer, LOOPBACK, 0)
        return f"{self._server.sockets[0].getsockname()[1]} {self._theirs.hex()} {self._ours.hex()}"

    def send(self, message: tuple) -> None:
        data = framed(message)
        if message[0] == "job":  # with its recordings it can be large, and must not crowd out what follows it
            self._room = MAX_UNREAD + len(data)
        if not self._writer:
            self._early += data if len(self._early) < self._room else b""
        elif not self._writer.is_closing() and self._writer.transport.get_write_buffer_size() < self._room:
            self._writer.write(data)

    def close(self) -> None:
        self._server.close()
        self.reader.cancel()
        if self._writer:
            self._writer.transport.abort()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, OSError):
            shown = await asyncio.wait_for(reader.readexactly(SECRET), PREPARATION)
            if secrets.compare_digest(shown, self._theirs) and not self.reader.done():
                self._server.close()
                self._writer = writer
                writer.write(self._early)
                return self.reader.set_result(reader)
        return writer.transport.abort()


class Child:
    """One of the `*_process` modules. It says `started` when at work, and keeps talking for as long as that is so."""

    def __init__(self, name: str, on_message: Callable[..., None], wires: Wires | None = None) -> None:
        self.name = name
        self.working = False
        self.pid: int | None = None
        self._on_message, self._wires = on_message, wires or Wires()
        self._line: Line | None = None
        self._failures = 0
        self._quiet = self._worked = 0.0

    def send(self, *message: Any) -> None:
        if self._line:
            self._line.send(message)

    async def run(self, job: Any) -> Outcome:
        """One life of the child. Cancelling this hangs up on it, which it takes as the order to tidy up and go."""
        line = self._line = Line()
        self.send("job", job)
        invitation = await line.open()
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", f"ttaudio.live.{self.name}_process"),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                env=os.environ | ENVIRONMENT | {INVITATION: invitation},
                start_new_session=True,  # so that a closing terminal's signal reaches only the parent
            )
        except BaseException:
            line.close()
            raise
        assert process.stdout
        self.pid, self._quiet, self._worked = process.pid, 0, 0
        outcome = Outcome()
        tail = bytearray()
        output = asyncio.create_task(_keep_tail(process.stdout, tail))
        reading = asyncio.create_task(self._read(line, output, outcome))
        try:
            if await self._hangs(line, reading):
                outcome.failure, outcome.hung = "stopped answering, or lost its device", True
        finally:
            self.working, self.pid, self._line = False, None, None
            reading.cancel()
            self._wires.place(self, None)
            line.close()
            await _end(process, grace=2 if not outcome.failure and (line.answered or output.done()) else 0)
        await asyncio.wait([output], timeout=LOOK)  # a program that the child started may hold its output open
        output.cancel()
        printed = tail.decode(errors="replace")
        if (process.returncode or not outcome.left) and not outcome.failure:
            last = printed.strip().rpartition("\n")[2] if (process.returncode or 0) > 0 else ""
            outcome.failure = f"crashed ({last or f'status {process.returncode}'})"
        if outcome.failure:
            log.warning("The %s process %s.", self.name, outcome.failure)
            log.debug("Its last output:\n%s", printed)
        forgiven = self._worked > STEADY or not (outcome.failure or outcome.refusal)
        self._failures = (0 if forgiven else self._failures) + bool(outcome.failure or outcome.refusal)
        return outcome

    @property
    def pause(self) -> float:
        """Seconds to wait before the next life."""
        return pause_after(self._failures)

    async def _hangs(self, line: Line, reading: asyncio.Task) -> bool:
        # Looks are counted, not seconds, so that a parent which was itself stalled blames nobody.
        while not (await asyncio.wait([reading], timeout=LOOK))[0]:
            self._quiet += LOOK
            self._worked += LOOK * self.working
            if self._quiet > (SILENCE if self.working else PREPARATION if line.answered else LOADING):
                return True
        reading.result()
        return False

    async def _read(self, line: Line, ended: asyncio.Future, outcome: Outcome) -> None:
        await asyncio.wait([line.reader, ended], return_when=asyncio.FIRST_COMPLETED)
        if not line.answered:
            return
        reader = line.reader.result()
        while True:
            try:
                (size,) = HEADER.unpack(await reader.readexactly(HEADER.size))
                kind, *details = pickle.loads(await reader.readexactly(size))
            except (asyncio.IncompleteReadError, ConnectionError):
                return
            self._quiet = 0
            self.working = kind == "started" or (self.working and kind != "finished")
            if kind == "waiting":
                self._failures = 0  # it was the device
            if kind == "refused":
                outcome.refusal = details[0]
            elif kind == "leaving":
                outcome.left = True
            elif kind == "wire":
                self._wires.place(self, details[0])
            elif kind != "alive":
                self._on_message(kind, *details)


async def _keep_tail(output: asyncio.StreamReader, tail: bytearray) -> None:
    """Audio libraries print without end, so only the tail is kept."""
    while chunk := await output.read(65_536):
        tail[:] = (tail + chunk)[-4000:]


async def _end(process: asyncio.subprocess.Process, grace: float) -> None:
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), grace)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    with suppress(TimeoutError):  # asyncio waits for the output to close as well
        await asyncio.wait_for(process.wait(), SILENCE)
