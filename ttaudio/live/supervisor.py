"""Runs a child process, watches that it is really working, and paces its restarts."""

import asyncio
import logging
import os
import pickle
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ttaudio.errors import UserError
from ttaudio.live.channel import HEADER, framed

log = logging.getLogger(__name__)

LOOK = 0.25  # seconds between looks at a child
SILENCE = 1.5  # a working child that says nothing for this long has hung, or lost its device
PREPARATION = 25  # the same before it has started
STEADY = 10  # seconds of work after which earlier failures are forgiven
LONGEST_PAUSE = 30
MAX_UNREAD = 1_000_000
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "JACK_NO_START_SERVER": "1"}


def pause_after(failures: int) -> float:
    """None after the first failure in a row, then doubling."""
    return 0 if failures < 2 else min(0.25 * 2 ** min(failures - 2, 10), LONGEST_PAUSE)


@dataclass
class Outcome:
    failure: str | None = None  # a crash or a hang
    hung: bool = False
    refusal: UserError | None = None  # what the child said it could not do


class Child:
    """One of the `*_process` modules. It says `started` when at work, and keeps talking for as long as that is so."""

    def __init__(self, name: str, on_message: Callable[..., None], wires: Sequence[socket.socket]) -> None:
        self.name = name
        self.working = False
        self.pid: int | None = None
        self._on_message = on_message
        self._wires = [wire.fileno() for wire in wires]
        self._writer: asyncio.StreamWriter | None = None
        self._failures = 0
        self._quiet = self._worked = 0.0

    def send(self, *message: Any) -> None:
        writer = self._writer
        if writer and not writer.is_closing() and writer.transport.get_write_buffer_size() < MAX_UNREAD:
            writer.write(framed(message))

    async def run(self, job: Any) -> Outcome:
        """One life of the child. Cancelling this hangs up on it, which it takes as the order to tidy up and go."""
        ours, theirs = socket.socketpair()
        reader, self._writer = await asyncio.open_connection(sock=ours)
        self.send("job", job)
        descriptors = [theirs.fileno(), *self._wires]
        with theirs:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", f"ttaudio.live.{self.name}_process", *map(str, descriptors)),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                pass_fds=descriptors,
                env=os.environ | ENVIRONMENT,
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )
        assert process.stdout
        self.pid, self._quiet, self._worked = process.pid, 0, 0
        outcome = Outcome()
        output = asyncio.create_task(_last_words(process.stdout))
        reading = asyncio.create_task(self._read(reader, outcome))
        try:
            if await self._hangs(reading):
                outcome.failure, outcome.hung = "stopped answering, or lost its device", True
        finally:
            self.working, self.pid = False, None
            reading.cancel()
            self._writer.transport.abort()
            await _end(process, grace=0 if outcome.failure else 2)
        if process.returncode and not outcome.failure:
            last = (await output).strip().rpartition("\n")[2] if process.returncode > 0 else ""
            outcome.failure = f"crashed ({last or f'status {process.returncode}'})"
        if outcome.failure:
            log.warning("The %s process %s.", self.name, outcome.failure)
            log.debug("Its last output:\n%s", await output)
        forgiven = self._worked > STEADY or not (outcome.failure or outcome.refusal)
        self._failures = (0 if forgiven else self._failures) + bool(outcome.failure or outcome.refusal)
        return outcome

    @property
    def pause(self) -> float:
        """Seconds to wait before the next life."""
        return pause_after(self._failures)

    async def _hangs(self, reading: asyncio.Task) -> bool:
        # Looks are counted, not seconds, so that a parent which was itself stalled blames nobody.
        while not (await asyncio.wait([reading], timeout=LOOK))[0]:
            self._quiet += LOOK
            self._worked += LOOK * self.working
            if self._quiet > (SILENCE if self.working else PREPARATION):
                return True
        reading.result()
        return False

    async def _read(self, reader: asyncio.StreamReader, outcome: Outcome) -> None:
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
            elif kind != "alive":
                self._on_message(kind, *details)


async def _last_words(output: asyncio.StreamReader) -> str:
    """Audio libraries print without end, so only the tail is kept."""
    tail = b""
    while chunk := await output.read(65_536):
        tail = (tail + chunk)[-4000:]
    return tail.decode(errors="replace")


async def _end(process: asyncio.subprocess.Process, grace: float) -> None:
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), grace)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    await process.wait()
