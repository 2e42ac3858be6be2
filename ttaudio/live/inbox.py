"""What reaches the engine's process, taken in by a thread of its own so that the callback only finds it waiting."""

import threading
from collections import deque
from collections.abc import Iterable
from queue import SimpleQueue

from ttaudio.devices.drift import Delivery
from ttaudio.live.channel import Parent
from ttaudio.live.plan import Job

MAX_ORDERS = 4096
MAX_DELIVERIES = 256  # from a separate microphone


class Inbox:
    def __init__(self, orders: Iterable[tuple] = ()) -> None:
        self.orders: deque[tuple] = deque(orders, MAX_ORDERS)
        self.microphone: deque[Delivery] = deque(maxlen=MAX_DELIVERIES)
        self.jobs: SimpleQueue[Job | None] = SimpleQueue()
        self.playing = False  # between pieces, what comes by wire would be stale by the time it was heard
        self.error: Exception | None = None

    def listen(self, parent: Parent) -> None:
        threading.Thread(target=self._take_in, args=[parent], daemon=True).start()

    def _take_in(self, parent: Parent) -> None:
        try:
            while True:
                for order in parent.read(None, or_wire=True):
                    self._next_job(order[1]) if order[0] == "job" else self.orders.append(order)
                for order in parent.wire.receive():
                    if self.playing:
                        self.microphone.append(order[1:]) if order[0] == "microphone" else self.orders.append(order)
        except Exception as error:
            self.error = error
            self.jobs.put(None)

    def _next_job(self, job: Job | None) -> None:
        """The parent's answer to `finished`. Its orders meanwhile are kept, but for those that ended the last piece."""
        for stop in [order for order in self.orders if order[0] == "stop"]:
            self.orders.remove(stop)
        self.jobs.put(job)
