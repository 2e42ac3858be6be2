"""The agents' calls and beats as MIDI messages, each at its time. Times are those of `time.perf_counter`."""

import heapq
import math
from collections.abc import Iterator
from itertools import count
from typing import Any

from ttaudio.devices.midi_clock import START, STOP, TICK, TICKS
from ttaudio.settings.venue import Latency, Midi

NOTE_OFF, NOTE_ON, CHANGE, BEND = 0x80, 0x90, 0xB0, 0xE0
ALL_NOTES_OFF = 123
STRAIGHT = 8192


class MidiOut:
    """A note's end is scheduled with its start, so it comes whatever happens to the engine."""

    def __init__(self, settings: Midi, latency: Latency) -> None:
        self._settings, self._latency = settings, latency
        self._queue: list[tuple[float, int, str, Any]] = []
        self._order = count()
        self._sounding: dict[tuple[int, int], dict[str, Any]] = {}  # the call that holds each channel and key
        self._bends: dict[int, int] = {}
        self._choirs: dict[str, int] = {}
        self._running = self._paused = False

    @property
    def next_time(self) -> float:
        return self._queue[0][0] if self._queue else math.inf

    def begin(self, choirs: list[str], paused: bool) -> None:
        self._choirs, self._paused = {name: index for index, name in enumerate(choirs)}, paused

    def schedule(self, origin: float, event: dict[str, Any]) -> None:
        """`origin` is when the stream's time 0 was heard."""
        heard = origin + event["time"]
        match event:
            case {"type": "call", "human": False, "pitch": float() | int()}:
                self._at(heard + self._latency.midi, "start", event)
                self._at(heard + self._latency.midi + event["duration"], "end", event)
            case {"type": "release"}:
                self._at(heard + self._latency.midi, "release", event["member"])
            case {"type": "beat"} if self._settings.clock_out:
                for tick in range(TICKS):
                    when = heard + self._latency.clock + tick * 60 / event["tempo"] / TICKS
                    self._at(when, "tick", event["bar"] and not tick)
            case {"type": "control", "name": "pause"}:
                self._at(heard, "pause", bool(event["value"]))
            case {"type": "control", "name": "start"}:  # the count-in begins a new bar, and the clock with it
                self._queue = sorted(entry for entry in self._queue if entry[2] != "tick")
                self._at(heard, "pause", True)
                self._at(heard, "pause", False)
            case {"type": "control", "name": "panic"}:
                self._at(-math.inf, "panic", None)

    def due(self, now: float) -> Iterator[bytes]:
        while self.next_time <= now:
            _, _, kind, detail = heapq.heappop(self._queue)
            if kind == "start":
                yield from self._start(detail)
            elif kind == "end":
                yield from self._end([place for place, call in self._sounding.items() if call is detail])
            elif kind == "release":
                yield from self._end([place for place, call in self._sounding.items() if call["member"] == detail])
            elif kind == "tick":
                yield from self._transport(self._running or (detail and not self._paused))
                yield bytes([TICK])
            elif kind == "pause":
                self._paused = detail
                yield from self._transport(self._running and not detail)
            else:
                self._paused = True
                yield from self.silence()

    def silence(self) -> Iterator[bytes]:
        """End every note, straighten every bend and stop the clock."""
        self._queue.clear()
        yield from self._end(list(self._sounding))
        for channel in list(self._bends):
            yield from self._bend(channel, STRAIGHT)
        yield from self._transport(False)

    def greeting(self) -> Iterator[bytes]:
        """For a port just opened, whose notes a broken cable or a killed process may have left on."""
        self._bends.clear()
        for channel in self._settings.channels:
            yield bytes([CHANGE | channel - 1, ALL_NOTES_OFF, 0])

    def _at(self, when: float, kind: str, detail: Any) -> None:
        heapq.heappush(self._queue, (when, next(self._order), kind, detail))

    def _start(self, call: dict[str, Any]) -> Iterator[bytes]:
        settings = self._settings
        owner = call["number"] - 1 if settings.channel_per == "agent" else self._choirs.get(call["choir"], 0)
        channel, key = settings.channels[owner % len(settings.channels)] - 1, min(max(round(call["pitch"]), 0), 127)
        if (channel, key) in self._sounding:
            yield from self._end([(channel, key)])
        if settings.bend:
            bend = STRAIGHT + round((call["pitch"] - key) / settings.bend * STRAIGHT)
            yield from self._bend(channel, min(max(bend, 0), 2 * STRAIGHT - 1))
        self._sounding[channel, key] = call
        yield bytes([NOTE_ON | channel, key, min(max(round(call["strength"] * 127), 1), 127)])

    def _end(self, places: list[tuple[int, int]]) -> Iterator[bytes]:
        for channel, key in places:
            del self._sounding[channel, key]
            yield bytes([NOTE_OFF | channel, key, 0])

    def _bend(self, channel: int, bend: int) -> Iterator[bytes]:
        if self._bends.get(channel) != bend:
            self._bends[channel] = bend
            yield bytes([BEND | channel, bend & 0x7F, bend >> 7])

    def _transport(self, running: bool) -> Iterator[bytes]:
        if running != self._running:
            self._running = running
            yield bytes([START if running else STOP])
