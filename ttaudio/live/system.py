"""What a performance asks of the operating system: priority, signals, and staying awake."""

import asyncio
import ctypes
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

log = logging.getLogger(__name__)

PRIORITY = 1  # below JACK's client threads, which have 5 by default
SWITCH_INTERVAL = 0.0002  # the longest that a callback waits for another thread to let go of the interpreter
WINDOWS_HIGH_PRIORITY = 0x80
ENDINGS = "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"  # Windows lacks the third, and only Windows has the fourth


def hurry() -> None:
    """Ask for real-time scheduling where it is allowed. Threads started later inherit it."""
    sys.setswitchinterval(SWITCH_INTERVAL)
    if sys.platform == "win32":
        ctypes.windll.winmm.timeBeginPeriod(1)  # otherwise the shortest wait is 16 ms
        ctypes.windll.kernel32.SetPriorityClass(ctypes.c_void_p(-1), WINDOWS_HIGH_PRIORITY)  # -1 is this process
    with suppress(AttributeError, OSError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(PRIORITY))


def stop_on_signals(stop: Callable[[], None]) -> None:
    """Call `stop` on the running loop at Ctrl-C, at shutdown, and when the terminal closes, unless under nohup."""
    loop = asyncio.get_running_loop()

    def handle(*_: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(stop)

    for number in signal.Signals:
        if number.name in ENDINGS and (number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):
            signal.signal(number, handle)


@contextmanager
def kept_awake() -> Iterator[bool]:
    """Neither the computer nor its screen goes to sleep. Yields whether a desktop agreed to that."""
    from wakepy import keep

    with keep.presenting(on_fail="pass") as mode:
        if mode.active:
            log.debug("Kept awake by %s.", mode.active_method)
        yield bool(mode.active)
