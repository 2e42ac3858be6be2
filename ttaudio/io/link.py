"""Ableton Link."""

import time

import aalink


class Link:
    """A peer in the session on the local network. Make it on a running event loop."""

    def __init__(self, tempo: float) -> None:
        self._link = aalink.Link(tempo)
        self._link.enabled = True

    def position(self, bar: int) -> tuple[float, float, float]:
        """The time, the beat then, and the tempo. Every multiple of `bar` is a bar line for all peers."""
        self._link.quantum = bar
        return time.monotonic(), self._link.beat, self._link.tempo

    def propose(self, tempo: float) -> None:
        self._link.tempo = tempo

    def close(self) -> None:
        self._link.enabled = False
