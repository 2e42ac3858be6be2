"""Waiting for an audio device, inside a child."""

from collections.abc import Callable
from typing import TypeVar

from ttaudio.devices.cards import rescan
from ttaudio.devices.routes import DeviceError
from ttaudio.live.channel import Parent

RESCANS = 120  # then a fresh process takes over, so whatever a driver leaks is given back
INTERVAL = 0.5
T = TypeVar("T")


def wait_for(find: Callable[[], T], parent: Parent, orders: list[tuple]) -> T | None:
    """What `find` returns once it can; None when it is time to go. The parent's orders meanwhile are kept."""
    for _ in range(RESCANS):
        try:
            return find()
        except DeviceError as error:
            parent.send("waiting", error)
        orders += parent.receive(INTERVAL)
        if any(order[0] == "stop" for order in orders):
            break
        rescan()
    return None
