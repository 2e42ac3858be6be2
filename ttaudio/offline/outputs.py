"""The files of a render. Each is streamed to a draft, and none replaces anything until all are whole."""

import re
import shutil
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ttaudio.errors import UserError
from ttaudio.events import Record
from ttaudio.files.event_log import event_line
from ttaudio.files.memory import write_memory
from ttaudio.files.output_checks import refuse_misnamed, refuse_outputs, refuse_unless_png
from ttaudio.files.sound_writing import SAMPLE_BYTES, container, sound_file
from ttaudio.offline.rendition import Block, Rendition
from ttaudio.paths import replacing
from ttaudio.settings.venue import Midi

PLOTTED = "call", "release", "section"
LONGEST_PLOT = 4 * 3600


@dataclass(frozen=True)
class Label:
    """What the files need to know beside the blocks."""

    title: str
    rate: int
    channels: int
    frames: int  # or the most that there may be, if that is not yet known
    choirs: list[str]
    stems: list[str]
    midi: Midi
    read: list[Path]  # the files and folders that it was made from, which must survive

    @classmethod
    def of(cls, rendition: Rendition, read: list[Path]) -> Self:
        preset, studio, midi = rendition.engine.preset, rendition.studio, rendition.setup.venue.midi
        sizes = studio.rate, studio.space.count, rendition.most_frames
        return cls(
            preset.name, *sizes, list(preset.choirs), list(studio.stems), midi, [path.resolve() for path in read]
        )


@dataclass(frozen=True)
class Outputs:
    sound: Path | None = None
    events: Path | None = None
    midi: Path | None = None
    plot: Path | None = None
    memory: Path | None = None

    def sounds(self, label: Label) -> list[Path]:
        return [self.sound, *stem_paths(self.sound, label.stems).values()] if self.sound else []

    def paths(self, label: Label) -> list[Path]:
        return list(filter(None, [*self.sounds(label), self.events, self.midi, self.plot, self.memory]))

    def refuse(self, label: Label) -> None:
        """Whatever must not or cannot be written, before any work is done."""
        refuse_outputs(self.paths(label), label.read)
        for path in self.paths(label):
            if folder := next((folder for folder in path.resolve().parents if folder in label.read), None):
                raise UserError(f"{path} would change the piece, which reads all of {folder}. Choose another folder.")
        if self.sound:
            container(self.sound, label.frames, label.channels)
        refuse_misnamed({".wav": self.sounds(label), ".jsonl": self.events, ".mid": self.midi, ".json": self.memory})
        refuse_unless_png(self.plot)
        if self.plot and label.frames > LONGEST_PLOT * label.rate:
            raise UserError("A plot can show up to 4 hours. Render less, or leave out --plot.")


def stem_paths(sound: Path, names: Iterable[str]) -> dict[str, Path]:
    """Numbered, so that no two choirs' names can become one file's."""
    safe = {name: re.sub(r"[^\w-]+", "_", name)[:40] for name in names}
    return {name: sound.with_stem(f"{sound.stem}.{i}-{safe[name]}") for i, name in enumerate(safe, 1)}


def write(
    label: Label,
    blocks: Iterable[Block],
    outputs: Outputs,
    learned: Callable[[], dict[str, Any]],
    done: Callable[[int], None] = lambda frames: None,
) -> None:
    """`learned` gives the memory, once the last block has come. `done` is told each block's frames."""
    outputs.refuse(label)
    sounds = outputs.sounds(label)
    with ExitStack() as drafts:
        draft = {path: drafts.enter_context(replacing(path)) for path in outputs.paths(label)}
        frames, plotted = 0, list[Record]()
        if outputs.midi:
            from ttaudio.files.midi_score import Score

            score = Score(label.title, label.choirs, label.midi)
        with ExitStack() as files:
            tracks = []
            for path in sounds:
                kind = container(path, label.frames, label.channels)
                if kind != "FLAC":
                    _need_room(draft[path], label.frames * label.channels * SAMPLE_BYTES * len(sounds))
                tracks.append(files.enter_context(sound_file(draft[path], kind, label.rate, label.channels)))
            log = files.enter_context(draft[outputs.events].open("w", encoding="utf-8")) if outputs.events else None
            for block in blocks:
                frames += block.frames
                done(block.frames)
                for append, sound in zip(tracks, block.sounds, strict=False):
                    append(sound)
                if log:
                    log.writelines(map(event_line, block.events))
                if outputs.midi:
                    score.add(block.events)
                if outputs.plot:
                    plotted += (event for event in block.events if event["type"] in PLOTTED)
        if outputs.midi:
            score.write(draft[outputs.midi], frames / label.rate)
        if outputs.plot:
            from ttaudio.files.plot import picture_of_take, save_picture  # matplotlib is slow to import

            audio = draft[outputs.sound] if outputs.sound and draft[outputs.sound].is_file() else None
            title = outputs.sound.stem if outputs.sound else label.title
            save_picture(picture_of_take(audio, plotted, frames / label.rate, title), draft[outputs.plot])
        if outputs.memory:
            write_memory(draft[outputs.memory], learned())


def _need_room(path: Path, size: int) -> None:
    if path.is_file() and size > (free := shutil.disk_usage(path).free):
        raise UserError(f"This needs {size / 1e9:.1f} GB and the disk has {free / 1e9:.1f}. Render less, or to FLAC.")
