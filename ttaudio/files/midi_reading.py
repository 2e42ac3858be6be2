"""Standard MIDI files, read message by message.

mido refuses files that players accept (foreign chunks, running status across SysEx, odd key signatures, independent
tracks) and holds every message as an object, so the few things needed here are read from the bytes.
"""

import heapq
import struct
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

from ttaudio.errors import UserError
from ttaudio.hearing.heard import Message

MAX_BYTES = 20_000_000
MAX_SECONDS = 7 * 86_400
META, END_OF_TRACK, SET_TEMPO = 0xFF, b"\xff\x2f", b"\xff\x51"
DEFAULT_QUARTER = 0.5
INDEPENDENT_TRACKS = 2
Timed = tuple[int, bytes]  # tick, message


def is_midi(head: bytes) -> bool:
    return head.startswith(b"MThd") or (head.startswith(b"RIFF") and head[8:12] == b"RMID")


class MidiFile:
    """Yields the channel messages in time order, as if from `port`."""

    def __init__(self, path: Path, content: bytes, port: str) -> None:
        if len(content) > MAX_BYTES:
            raise UserError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for a MIDI take. Export a part of it.")
        self._port = port
        try:
            header, *chunks = _chunks(content[content.index(b"MThd") :])
            self._format, count, self._division = struct.unpack_from(">HHh", header[1])
            self._tracks = [body for name, body in chunks if name == b"MTrk"]
            if len(self._tracks) < count:
                raise ValueError("a track is missing")
            self.duration = max((time for time, _ in self._timed()), default=0.0)
        except (ValueError, IndexError, ZeroDivisionError, struct.error) as error:
            raise UserError(f"{path} is a damaged or incomplete MIDI file. Export or copy it again.") from error
        if self.duration > MAX_SECONDS:
            raise UserError(f"{path} lasts over a week, so its timing is probably damaged. Export it again.")

    def __iter__(self) -> Iterator[Message]:
        return (Message(time, data, self._port) for time, data in self._timed() if data[0] != META)

    def _timed(self) -> Iterator[tuple[float, bytes]]:
        tracks = [_track(body) for body in self._tracks]
        independent = self._format == INDEPENDENT_TRACKS
        sequences = tracks if independent else [heapq.merge(*tracks, key=itemgetter(0))]
        time = 0.0
        for sequence in sequences:
            last, tick_seconds = 0, self._tick_seconds(DEFAULT_QUARTER)
            for tick, data in sequence:
                time, last = time + (tick - last) * tick_seconds, tick
                if data.startswith(SET_TEMPO):
                    tick_seconds = self._tick_seconds(int.from_bytes(data[2:5]) / 1e6)
                yield time, data

    def _tick_seconds(self, quarter: float) -> float:
        if self._division >= 0:
            return quarter / self._division
        frames = -(self._division >> 8)  # SMPTE time, where 29 stands for 29.97
        return 1 / ((29.97 if frames == 29 else frames) * (self._division & 0xFF))


def _chunks(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    start = 0
    while start + 8 <= len(content):
        name, size = struct.unpack_from(">4sI", content, start)
        body = content[start + 8 : start + 8 + size]
        if name == b"MTrk" and len(body) < size and not body.endswith(END_OF_TRACK + b"\0"):
            raise ValueError("a track is cut short")
        yield name, body
        start += 8 + size


def _track(body: bytes) -> Iterator[Timed]:
    """Channel messages, and meta events as their first two bytes and their data."""
    at = tick = running = 0
    while at < len(body):
        delta, at = _quantity(body, at)
        tick += delta
        status = body[at] if body[at] >= 0x80 else running
        at += body[at] >= 0x80
        if status == META:
            size, start = _quantity(body, at + 1)
            data = bytes([META, body[at]]) + body[start : start + size]
            yield tick, data
            at = len(body) if data.startswith(END_OF_TRACK) else start + size
        elif status in (0xF0, 0xF7):
            size, start = _quantity(body, at)
            at = start + size
        elif 0x80 <= status < 0xF0:
            running, size = status, 1 if 0xC0 <= status < 0xE0 else 2
            yield tick, bytes([status]) + body[at : at + size]
            at += size
        else:
            raise ValueError(f"status {status:#x}")


def _quantity(body: bytes, start: int) -> tuple[int, int]:
    """A variable-length number, and where the next thing begins."""
    value = 0
    for at in range(start, start + 4):
        value = value << 7 | body[at] & 0x7F
        if body[at] < 0x80:
            return value, at + 1
    raise ValueError("a number is too long")
