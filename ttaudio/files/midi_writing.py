"""A MIDI file that grows, and is whole after every append."""

import os
import struct
from collections.abc import Sequence
from pathlib import Path

from mido.midifiles.meta import encode_variable_int

from ttaudio.hearing.heard import Message

TICKS = 9600  # a second, at a MIDI file's default tempo
LONGEST_WAIT = 2**28 - 1  # that one event can carry
NOTHING = b"\xff\x01\x00"  # an empty text
END_OF_TRACK = b"\x00\xff\x2f\x00"
HEADER = struct.pack(">4sIHHH4s", b"MThd", 6, 0, 1, TICKS // 2, b"MTrk")


class NoteFile:
    """Nothing is written before the first `append`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tick = 0

    def append(self, notes: Sequence[Message]) -> None:
        track, tick = bytearray(), self._tick
        for note in notes:
            wait = max(round(note.time * TICKS) - tick, 0)
            track += (bytes(encode_variable_int(LONGEST_WAIT)) + NOTHING) * (wait // LONGEST_WAIT)
            track += bytes(encode_variable_int(wait % LONGEST_WAIT)) + note.data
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
