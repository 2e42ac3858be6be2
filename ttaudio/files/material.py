"""A choir's `material`: MIDI files and recordings, heard as a person's playing would be."""

from collections import defaultdict
from dataclasses import replace
from math import ceil, inf
from pathlib import Path

from ttaudio.errors import UserError
from ttaudio.events import Note
from ttaudio.files.takes import Take, open_take
from ttaudio.hearing.ears import Ears, event_of
from ttaudio.hearing.heard import Source
from ttaudio.hearing.midi import CHANNELS
from ttaudio.settings.preset import People, Person, Preset

RATE, BLOCK = 48_000, 24_000  # whatever the engine's, so that a piece learns the same notes everywhere
SETTLING = 1.0  # seconds after a file's end, in which its last note becomes known
# In all of a preset's material. Hearing it delays the first sound, by about a second for each minute of audio.
MOST_AUDIO_MINUTES, MOST_MINUTES, MOST_NOTES = 10, 240, 20_000


def load_material(preset: Preset) -> dict[str, list[list[Note]]]:
    """The lines that each choir learns from: one for each recording or MIDI channel, with its file as `member`."""
    hearer, material = _Hearer(), {}
    for name, choir in preset.choirs.items():
        try:
            paths = [path for named in choir.material for path in preset.files(named)]
            if lines := [line for path in paths for line in hearer.lines(path)]:
                material[name] = lines
            elif choir.material:
                raise UserError(f"{preset.file(choir.material[0])} is empty. Put MIDI files or recordings in it.")
        except UserError as error:
            raise UserError(f"choirs.{name}.material: {error}") from error
    return material


class _Hearer:
    """Hears each file once, and keeps count against the limits."""

    def __init__(self) -> None:
        self._heard: dict[Path, list[list[Note]]] = {}
        self._seconds = self._audio_seconds = self._notes = 0.0

    def lines(self, path: Path) -> list[list[Note]]:
        if path not in self._heard:
            with open_take([path], RATE) as take:
                self._seconds += take.duration
                self._audio_seconds += take.duration * bool(take.channels)
                _within(path, self._audio_seconds / 60, MOST_AUDIO_MINUTES, "minutes of recordings")
                _within(path, self._seconds / 60, MOST_MINUTES, "minutes")
                self._heard[path] = self._hear(path, take)
        return self._heard[path]

    def _hear(self, path: Path, take: Take) -> list[list[Note]]:
        players = tuple(Person(name=str(channel), midi_channel=channel) for channel in CHANNELS)
        people = People(members=players).model_copy(update={"patience": inf})  # none of it is background
        ears = Ears(RATE, people, channels=take.channels)
        lines: dict[Source, list[Note]] = defaultdict(list)
        for block in range(1, ceil((take.duration + SETTLING) * RATE / BLOCK) + 1):
            sound, messages = take.read(BLOCK)
            for heard in ears.hear(block * BLOCK / RATE, sound, None, messages):
                if isinstance(note := event_of(heard), Note) and note.pitch is not None:
                    lines[heard.source].append(replace(note, member=path.name))
                    self._notes += 1
            _within(path, self._notes, MOST_NOTES, "notes")
        if not lines:
            raise UserError(f"No pitched note was heard in {path}. Give a melody, or take the file away.")
        return list(lines.values())


def _within(path: Path, amount: float, most: int, unit: str) -> None:
    if amount > most:
        raise UserError(f"With {path}, the preset's material is over {most:,} {unit}. Use fewer or shorter files.")
