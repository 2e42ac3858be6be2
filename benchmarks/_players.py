"""Real drummers and pianists: `players/KIND/NAME.mid`, with its `beats`, `bars` and `chords` in `NAME.json`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np

from ttaudio.hearing.heard import Message


class Player(NamedTuple):
    messages: list[Message]
    beats: np.ndarray
    bars: np.ndarray
    chords: list[tuple[float, float, str]]
    path: Path | None = None

    @property
    def notes(self) -> np.ndarray:
        """Rows of time, key and velocity."""
        return np.array([(time, *data[1:]) for time, data, _ in self.messages if data[0] >> 4 == 9 and data[2]])

    def until(self, end: float) -> list[Message]:
        return [message for message in self.messages if message.time < end]


def players(recordings: Path, kind: str) -> Iterator[Player]:
    """Every second take in sorted order, from the second. The others were used for tuning."""
    for path in sorted(recordings.glob(f"players/{kind}/*.mid"))[1::2]:
        played = list(mido.MidiFile(path))
        timed = zip(np.cumsum([message.time for message in played]).tolist(), played, strict=True)
        messages = [Message(time, bytes(message.bytes())) for time, message in timed if not message.is_meta]
        labels = json.loads(path.with_suffix(".json").read_text())
        yield Player(messages, np.array(labels["beats"]), np.array(labels["bars"]), labels.get("chords", []), path)
