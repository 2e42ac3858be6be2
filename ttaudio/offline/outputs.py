"""The files of a render. Each is streamed to a draft, and none replaces anything until all are whole."""

import math
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from ttaudio.devices.midi_out import MidiOut
from ttaudio.errors import UserError
from ttaudio.files.event_log import event_line
from ttaudio.files.memory import write_memory
from ttaudio.files.midi_writing import NoteFile
from ttaudio.files.output_checks import refuse_outputs
from ttaudio.hearing.heard import Message
from ttaudio.offline.rendition import Block, Rendition
from ttaudio.paths import replacing
from ttaudio.settings.venue import Latency

SAMPLE_BYTES = 3
WAV_LIMIT = 2**32 - 2**16
FLAC_CHANNELS = 8
PLOTTED = "call", "release", "section"
LONGEST_PLOT = 4 * 3600


@dataclass(frozen=True)
class Outputs:
    sound: Path
    events: Path | None = None
    midi: Path | None = None
    plot: Path | None = None
    memory: Path | None = None


def container(path: Path, frames: int, channels: int) -> str:
    suffix = path.suffix.lower()
    if suffix == ".flac":
        if channels > FLAC_CHANNELS:
            raise UserError(f"FLAC holds {FLAC_CHANNELS} channels, not {channels}. Use {path.with_suffix('.wav')}.")
        return "FLAC"
    if suffix not in (".wav", ""):
        raise UserError(f"Cannot write a {suffix} file. Use {path.with_suffix('.wav')} or {path.with_suffix('.flac')}.")
    return "RF64" if frames * channels * SAMPLE_BYTES > WAV_LIMIT else "WAV"


def stem_paths(sound: Path, names: Iterable[str]) -> dict[str, Path]:
    """Numbered, so that no two choirs' names can become one file's."""
    safe = {name: re.sub(r"[^\w-]+", "_", name)[:40] for name in names}
    return {name: sound.with_stem(f"{sound.stem}.{i}-{safe[name]}") for i, name in enumerate(safe, 1)}


def write(
    rendition: Rendition, outputs: Outputs, *, inputs: Iterable[Path | None], done: Callable[[int], None]
) -> None:
    """`inputs` are the files that must survive. `done` is told each block's frames."""
    setup, channels = rendition.setup, rendition.setup.venue.space.count
    stems = stem_paths(outputs.sound, rendition.engine.stems)
    paths = [outputs.sound, *stems.values(), outputs.events, outputs.midi, outputs.plot, outputs.memory]
    refuse_outputs(paths, inputs)
    if outputs.plot and rendition.frames > LONGEST_PLOT * setup.rate:
        raise UserError("A plot can show up to 4 hours. Render less, or leave out --plot.")
    kind = container(outputs.sound, rendition.frames, channels)
    with ExitStack() as drafts:
        draft = {path: drafts.enter_context(replacing(path)) for path in filter(None, paths)}
        if kind != "FLAC":
            _need_room(draft[outputs.sound], rendition.frames * channels * SAMPLE_BYTES * (1 + len(stems)))
        plotted: list[dict[str, Any]] = []
        with ExitStack() as files:
            takes = [draft[path] for path in (outputs.sound, *stems.values())]
            record = files.enter_context(_recorder(takes, outputs.sound, setup.rate, channels, kind))
            log = files.enter_context(draft[outputs.events].open("w", encoding="utf-8")) if outputs.events else None
            score = _Score(draft[outputs.midi], rendition) if outputs.midi else None
            for block in rendition:
                record([block.sound, *block.stems.values()])
                if log:
                    log.writelines(map(event_line, block.events))
                if score:
                    score.add(block)
                if outputs.plot:
                    plotted += (event for event in block.events if event["type"] in PLOTTED)
                done(len(block.sound))
        if outputs.plot:
            from ttaudio.files.plot import plot_take  # matplotlib is slow to import

            plot_take(draft[outputs.sound], plotted, draft[outputs.plot], outputs.sound.stem)
        if outputs.memory:
            write_memory(draft[outputs.memory], rendition.engine.memory())


@contextmanager
def _recorder(
    paths: list[Path], name: Path, rate: int, channels: int, kind: str
) -> Iterator[Callable[[list[np.ndarray]], None]]:
    """Yields a function that appends a block to each file. They are encoded while the next block is computed."""
    pending: list[Future] = []

    def record(sounds: list[np.ndarray]) -> None:
        while pending:
            pending.pop().result()
        pending.extend(worker.submit(file.write, sound.copy()) for file, sound in zip(files, sounds, strict=False))

    try:
        with ExitStack() as stack:
            files = [
                stack.enter_context(soundfile.SoundFile(p, "w", rate, channels, "PCM_24", format=kind)) for p in paths
            ]
            worker = stack.enter_context(ThreadPoolExecutor(1))
            yield record
            record([])
    except (soundfile.SoundFileError, AssertionError) as error:  # soundfile asserts that a write was whole
        raise UserError(f"Cannot write {name}. Choose an ordinary file on a disk with room.") from error


def _need_room(path: Path, size: int) -> None:
    if path.is_file() and size > (free := shutil.disk_usage(path).free):
        raise UserError(f"This needs {size / 1e9:.1f} GB and the disk has {free / 1e9:.1f}. Render less, or to FLAC.")


class _Score:
    """The agents' calls as a MIDI file, on the channels and with the bends that a MIDI port would get."""

    def __init__(self, path: Path, rendition: Rendition) -> None:
        self._file, self._rendition = NoteFile(path), rendition
        self._midi = MidiOut(rendition.setup.venue.midi.model_copy(update={"clock_out": False}), Latency())
        self._midi.begin(list(rendition.engine.preset.choirs), paused=False)

    def add(self, block: Block) -> None:
        for event in block.events:
            self._midi.schedule(0, event)
        engine, notes = self._rendition.engine, []
        until = math.inf if engine.position >= self._rendition.frames else engine.now
        while (time := self._midi.next_time) < until:
            notes += [Message(time, data) for data in self._midi.due(time)]
        self._file.append(notes)
