"""The microphone's own process without a performance, so that a soundcheck hears by the very same path."""

import asyncio
import select
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from typing import Any

from ttaudio.devices.drift import Delivery
from ttaudio.devices.routes import DeviceError
from ttaudio.live.channel import Wire
from ttaudio.live.inbox import MAX_DELIVERIES
from ttaudio.live.supervisor import Child, Wires
from ttaudio.settings.venue import Audio

LOOK = 0.1  # seconds


@contextmanager
def borrowed_microphone(audio: Audio, rate: int) -> Iterator[deque[Delivery]]:
    """Once it is open, what it hears keeps arriving in the queue."""
    deliveries: deque[Delivery] = deque(maxlen=MAX_DELIVERIES)
    opened: Future[None] = Future()
    leaving = threading.Event()

    def hear(kind: str, detail: Any) -> None:
        if not opened.done():
            opened.set_result(None) if kind == "started" else opened.set_exception(detail)

    def take_in(wire: Wire) -> None:
        while not leaving.is_set():
            select.select([wire], [], [], LOOK)
            deliveries.extend(message[1:] for message in wire.receive())

    async def supervise(wire: Wire) -> None:
        wires = Wires()
        wires.place(Child("engine", print), wire.address)
        running = asyncio.create_task(Child("microphone", hear, wires).run((audio, rate)))
        taking = asyncio.create_task(asyncio.to_thread(take_in, wire))
        await asyncio.wait([running, taking], return_when=asyncio.FIRST_COMPLETED)
        refusal = running.result().refusal if running.done() else None
        hear("ended", refusal or DeviceError("The microphone would not open. Check it with `ttaudio devices`."))
        await taking

    with closing(Wire()) as wire:
        thread = threading.Thread(target=asyncio.run, args=[supervise(wire)])
        thread.start()
        try:
            opened.result()
            yield deliveries
        finally:
            leaving.set()
            thread.join()
