"""The bytes of a MIDI file, and a file that grows and is whole after every append."""

import os
import struct
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from ttaudio.hearing.heard import Message

TICKS = 9600  # a second, at a MIDI file's default tempo
LONGEST_WAIT = 2**28 - 1  # that one event can carry
NOTHING = b"\xff\x01\x00"  # an empty text
END_OF_TRACK = b"\x00\xff\x2f\x00"
HEADER = struct.pack(">4sIHHH4s", b"MThd", 6, 0, 1, TICKS // 2, b"MTrk")


def waiting(ticks: int) -> bytes:
    """What goes before an event that comes this long after the last."""
    whole, rest = divmod(ticks, LONGEST_WAIT)
    return (_quantity(LONGEST_WAIT) + NOTHING) * whole + _quantity(rest)


def meta(kind: int, data: bytes) -> bytes:
    return bytes([0xFF, kind]) + _quantity(len(data)) + data


@lru_cache(maxsize=4096)
def _quantity(number: int) -> bytes:
    from mido.midifiles.meta import encode_variable_int  # most renders write no MIDI

    return bytes(encode_variable_int(number))


class NoteFile:
    """Nothing is written before the first `append`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tick = 0

    def append(self, notes: Sequence[Message]) -> None:
        track, tick = bytearray(), self._tick
        for note in notes:
            wait = max(round(note.time * TICKS) - tick, 0)
            track += waiting(wait) + note.data
            tick += wait
        if not self._path.exists() or not self._path.stat().st_size:
            self._path.write_bytes(HEADER + struct.pack(">I", len(END_OF_TRACK)) + END_OF_TRACK)
        with self._path.open("rb+") as file:
            file.seek(-len(END_OF_TRACK), os.SEEK_END)
            file.write(track + END_OF_TRACK)
            length = file.tell() - len(HEADER) - 4
            file.seek(len(HEADER))
            file.write(struct.pack(">I", length))
        self._tick = tick
