"""Blocks made ahead of the sound card by another thread, so that the audio callback has only to hand them over."""

import threading
from collections import deque
from collections.abc import Callable
from math import ceil, inf
from queue import SimpleQueue

import numpy as np

from ttaudio.live.plan import Job

LISTENING = 0.01  # seconds; a block in which a person is heard and several calls begin can take nearly this long
ALONE = 0.02  # where nobody is waiting for an answer. It is enough for the clashes of the largest choirs
ECHO = 0.0008  # for each loudspeaker past two: the block in which its path to the microphone is learned
AMPLE = 0.02  # a card that asks for this much at once leaves time for any block
BURSTS = 3  # blocks a second asked for too soon to be ready, that show a card's habit and not an accident
EVEN = 1.0  # seconds without a pause between bursts, after which the card has given them up

# From a block of the microphone, the block that played meanwhile and the time. It gives None once the piece is over.
Make = Callable[[np.ndarray | None, np.ndarray, float], np.ndarray | None]


def cushion_blocks(job: Job, period: float, latency: float | None, loudspeakers: int) -> int:
    """`latency` is the card's, or None if it has a buffer to spare."""
    audio, midi = job.venue.audio, job.venue.midi.input is not None
    if audio.cushion is not None:
        seconds = audio.cushion
    elif latency is None or latency >= max(AMPLE, 3.5 * period) or (midi and job.preset.people.voice):
        seconds = 0  # fingers that hear their own keys feel every millisecond
    elif audio.input is not None:
        seconds = LISTENING + ECHO * max(loudspeakers - 2, 0) * audio.echo
    else:
        seconds = LISTENING if midi else ALONE
    return ceil(seconds / period - 1e-9) if seconds > period else 0  # the callback has one block's time itself


class Cushion:
    """Each block is heard `held` blocks after it was asked for. Unless it is made `ahead`, the callback makes it.

    A block that is not ready leaves a silence, and the piece goes on that much later, as after a card's own dropout.
    """

    def __init__(self, make: Make, silence: np.ndarray, period: float, *, held: int, ahead: bool) -> None:
        self.missed = 0
        self.done = False  # the last block has gone to the card
        self._make, self._silence, self._period, self._held = make, silence, period, held
        self._in_callback_until = -inf if ahead else inf
        self._ready: deque[np.ndarray | None] = deque([silence] * held)
        self._wanted: SimpleQueue[tuple | None] = SimpleQueue()
        self._played, self._stamp = silence, 0.0
        self._too_soon: deque[float] = deque(maxlen=BURSTS)
        self._thread = threading.Thread(target=self._keep_ahead, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._wanted.put(None)
        self._thread.join()

    def exchange(self, captured: np.ndarray | None, stamp: float) -> np.ndarray:
        """The callback's whole work. It never waits."""
        before, self._stamp = self._stamp, stamp
        if self.done:
            return self._silence
        ahead = stamp > self._in_callback_until
        if not ahead and stamp - before > 1.5 * self._period:
            self._in_callback_until = max(self._in_callback_until, stamp + EVEN)
        if len(self._ready) < (1 if ahead else self._held):  # the callback takes over only from an idle thread
            self._miss(stamp, stamp - before)
            return self._silence
        wanted = captured, self._played, stamp
        self._wanted.put(wanted) if ahead else self._ready.append(self._make(*wanted))
        block = self._ready.popleft()
        self._played, self.done = self._silence if block is None else block, block is None
        return self._played

    def _miss(self, stamp: float, gap: float) -> None:
        """No thread can keep ahead of a card that takes more blocks at once than are held."""
        self.missed += 1
        if gap < self._period / 4:
            self._too_soon.append(stamp)
            if len(self._too_soon) == BURSTS and stamp < self._too_soon[0] + 1:
                self._in_callback_until = max(self._in_callback_until, stamp + EVEN)

    def _keep_ahead(self) -> None:
        while wanted := self._wanted.get():
            self._ready.append(self._make(*wanted))
