"""A render's events as a type 1 MIDI file: the grid and the markers, then a track for each choir and each person."""

import heapq
import struct
from array import array
from collections import defaultdict
from collections.abc import Iterable
from math import inf
from pathlib import Path

import numpy as np

from ttaudio.devices.midi_out import BEND, CHANGE, NOTE_OFF, NOTE_ON, STRAIGHT
from ttaudio.events import Record
from ttaudio.files.midi_channels import Channel, Channels
from ttaudio.files.midi_tempo import QUARTER, TempoMap
from ttaudio.files.midi_writing import END_OF_TRACK, meta, waiting
from ttaudio.settings.venue import Midi

TEXT, NAME, MARKER, PORT, TEMPO, METRE = 0x01, 0x03, 0x06, 0x21, 0x51, 0x58
DRUMS, CLAP = Channel(port=0, number=9), 39  # as General MIDI has them
STROKE_SECONDS = 0.1
START, END, COLUMNS = 0, 1, 7  # a note is start, end, pitch, strength, part, owner, and whether it is a stroke


class Score:
    """Takes events as they come. `settings` gives the channels and the range of a bend."""

    def __init__(self, title: str, choirs: Iterable[str], settings: Midi) -> None:
        self._title, self._settings, self._map = title, settings, TempoMap()
        self._parts = {(name, False): index for index, name in enumerate(choirs)}  # by name, and whether a person's
        self._choirs = len(self._parts)
        self._notes = array("d")
        self._ringing: dict[str, list[int]] = defaultdict(list)  # where each agent's latest notes are
        self._unsettled: dict[str, Record] = {}  # the call that each person still holds
        self._marks: list[tuple[float, int, str]] = []

    def add(self, events: Iterable[Record]) -> None:
        for event in events:
            time = event["time"]
            match event["type"]:
                case "call" if not event["human"]:
                    self._agents_call(event)
                case "call" if event["pitch"] is None:
                    self._persons_note(event, time + STROKE_SECONDS, event.get("key", CLAP), stroke=True)
                case "call":
                    self._unsettled[event["member"]] = event
                case "note" if event["pitch"] is not None:
                    for pitch in event.get("pitches") or [event["pitch"]]:
                        self._persons_note(event, time + event["duration"], pitch)
                    if self._unsettled.get(event["member"], event)["time"] < time + event["duration"]:
                        self._unsettled.pop(event["member"], None)
                case "release":
                    self._unsettled.pop(event["member"], None)
                    self._cut(time, [event["member"]])
                case "control" if event["name"] == "panic":
                    self._cut(time, list(self._ringing))
                case "section":
                    self._marks.append((time, MARKER, event["name"]))
                case "metre" if len(event["groups"]) > 1:  # a time signature cannot show groups
                    self._marks.append((time, TEXT, "+".join(map(str, event["groups"]))))
            self._map.add(event)

    def _agents_call(self, call: Record) -> None:
        notes, start, part = self._notes, call["time"], self._parts[call["choir"], False]
        ringing = self._ringing[call["member"]]
        ringing[:] = [*(at for at in ringing if notes[at + END] > start), len(notes)]
        owner = call["number"] - 1 if self._settings.channel_per == "agent" else part
        notes.extend((start, start + call["duration"], call["pitch"], call["strength"], part, owner, False))

    def _persons_note(self, event: Record, end: float, pitch: float, *, stroke: bool = False) -> None:
        part = self._parts.setdefault((event["member"], True), len(self._parts))
        owner = self._choirs - part - 1  # people take channels from the last, and agents from the first
        self._notes.extend((event["time"], end, pitch, event["strength"], part, owner, stroke))

    def _cut(self, time: float, members: Iterable[str]) -> None:
        for member in members:
            for at in self._ringing.pop(member, ()):
                self._notes[at + END] = min(self._notes[at + END], time)

    def write(self, path: Path, end: float) -> None:
        """`end` is the length of the sound."""
        for call in self._unsettled.values():
            self._persons_note(call, end, call["pitch"])
        self._map.close(end)
        tracks = [self._grid(), *self._played(end)]
        with path.open("wb") as file:
            file.write(struct.pack(">4sIHHH", b"MThd", 6, 1, len(tracks), QUARTER))
            for track in tracks:
                body = track.closed(int(self._map.ticks(end)))
                file.write(struct.pack(">4sI", b"MTrk", len(body)) + body)

    def _grid(self) -> "Track":
        metres = (
            (tick, meta(METRE, bytes([beats, unit.bit_length() - 1, 96 // unit, 8])))
            for tick, beats, unit in self._map.metres()
        )
        tempos = ((tick, meta(TEMPO, period.to_bytes(3))) for tick, period in self._map.tempos())
        marks = [(self._map.nearest_beat(time), meta(kind, _bytes(text))) for time, kind, text in self._marks]
        track = Track(self._title, 0, 0)
        for tick, data in heapq.merge(metres, tempos, marks, key=lambda timed: timed[0]):
            track.put(tick, data)
        return track

    def _played(self, end: float) -> list["Track"]:
        notes = np.array(self._notes).reshape(-1, COLUMNS)
        notes = notes[notes[:, START].argsort(kind="stable")]
        firsts = self._map.ticks(notes[:, START])
        lasts = np.maximum(self._map.ticks(notes[:, END].clip(max=end)), firsts + 1)
        names, reach = [name for name, _ in self._parts], self._settings.bend
        channels = Channels(self._settings.channels)
        tracks: dict[tuple[int, int], Track] = {}
        for note, first, last in zip(notes, map(int, firsts), map(int, lasts), strict=True):
            start, stop, pitch, strength, part, owner, stroke = note.tolist()
            key = min(max(round(pitch), 0), 127)
            bend = min(max(round(STRAIGHT * (1 + (pitch - key) / reach)), 0), 2 * STRAIGHT - 1) if reach else STRAIGHT
            channel = DRUMS if stroke else channels.take(start, stop, key, bend, int(owner))
            if (place := (int(part), channel.port)) not in tracks:
                name = names[int(part)] + (f" (port {channel.port + 1})" if channel.port else "")
                tracks[place] = Track(name, channel.port, reach)
            tracks[place].play(first, last, channel, key, min(max(round(strength * 127), 1), 127))
        return [tracks[place] for place in sorted(tracks)]


class Track:
    """It states its own bends, since a DAW gives each track an instrument, and a plain player gives them all one."""

    def __init__(self, name: str, port: int, reach: float) -> None:
        self._head = bytearray(b"\0" + meta(NAME, _bytes(name)) + b"\0" + meta(PORT, bytes([port % 256])))
        self._body, self._tick, self._reach = bytearray(), 0, reach
        self._ends: dict[tuple[int, int], int] = {}  # by channel and key
        self._ranged: set[int] = set()

    def put(self, tick: int, data: bytes) -> None:
        self._body += waiting(tick - self._tick) + data
        self._tick = tick

    def play(self, first: int, last: int, channel: Channel, key: int, velocity: int) -> None:
        number = channel.number
        if (number, key) in self._ends:
            self._ends[number, key] = min(self._ends[number, key], first)
        self._end_notes(first)
        if self._reach and channel is not DRUMS:
            if number not in self._ranged:
                self._state_range(number)
            self.put(first, bytes([BEND | number, channel.bend & 0x7F, channel.bend >> 7]))
        self.put(first, bytes([NOTE_ON | number, key, velocity]))
        self._ends[number, key] = last

    def closed(self, tick: int) -> bytes:
        self._end_notes(inf)
        return bytes(self._head + self._body + waiting(max(tick - self._tick, 0)) + END_OF_TRACK[1:])

    def _end_notes(self, until: float) -> None:
        for tick, (number, key) in sorted((tick, place) for place, tick in self._ends.items() if tick <= until):
            del self._ends[number, key]
            self.put(tick, bytes([NOTE_OFF | number, key, 0]))

    def _state_range(self, number: int) -> None:
        """Registered parameter 0, in semitones and cents; then no parameter, so that a stray knob cannot move it."""
        semitones, cents = divmod(round(100 * self._reach), 100)
        for control, value in (101, 0), (100, 0), (6, semitones), (38, cents), (101, 127), (100, 127):
            self._head += bytes([0, CHANGE | number, control, value])
        self._ranged.add(number)


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
