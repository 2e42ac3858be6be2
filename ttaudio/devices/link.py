"""Ableton Link."""

import time

import aalink

HEARING = 0.05  # seconds that word from a peer may take


class Link:
    """A peer in the session on the local network. Make it on a running event loop."""

    def __init__(self, tempo: float, *, start_stop: bool, playing: bool) -> None:
        """Joining neither starts nor stops anybody: only later changes of `playing` are shared."""
        self._link = aalink.Link(tempo)
        self._link.start_stop_sync_enabled, self._link.playing = start_stop, playing
        self._link.enabled = True

    @property
    def playing(self) -> bool:
        return self._link.playing

    @playing.setter
    def playing(self, playing: bool) -> None:
        self._link.playing = playing

    def until_bar(self) -> float:
        """Seconds to the next bar line, or since one so recent that a peer may have started on it."""
        beat = 60 / self._link.tempo
        return (HEARING - self._link.beat * beat) % (self._link.quantum * beat) - HEARING

    def position(self, bar: int) -> tuple[float, float, float]:
        """The time, the beat then, and the tempo. Every multiple of `bar` is a bar line for all peers."""
        self._link.quantum = bar
        return time.perf_counter(), self._link.beat, self._link.tempo

    def propose(self, tempo: float) -> None:
        self._link.tempo = tempo

    def close(self) -> None:
        self._link.enabled = False
