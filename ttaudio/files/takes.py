"""A person's take: audio and MIDI files, streamed together at the engine's rate."""

import heapq
from collections.abc import Sequence
from contextlib import ExitStack
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np
import soundfile
import soxr

from ttaudio.errors import UserError
from ttaudio.files import midi_reading
from ttaudio.hearing.heard import Message
from ttaudio.settings.venue import MAX_CHANNELS

CHUNK_FRAMES = 16_384
RATES = range(1000, 768_001)
UNKNOWN_LENGTH = 2**63 - 1
HEADER_BYTES = 10_000
LOUDEST = 1e5  # some programs write floats on the scale of 16-bit integers


class _Stream(soundfile.SoundFile):
    def seekable(self) -> bool:
        """Otherwise soundfile seeks after every read, which leaves a click in an MP3."""
        return False


class AudioFile:
    """Any format that libsndfile reads, resampled as it goes. After its end come zeros."""

    def __init__(self, path: Path, file: BinaryIO, rate: int) -> None:
        self._path = path
        try:
            self._sound = _Stream(file.fileno(), closefd=False)
        except soundfile.SoundFileError as error:
            raise UserError(
                f"{path} is damaged, or neither audio nor MIDI. Export it as WAV, FLAC, AIFF, Ogg, MP3 or MIDI."
            ) from error
        own_rate = self._sound.samplerate
        if own_rate not in RATES:
            raise UserError(f"{path} gives its sample rate as {own_rate} Hz. Export it again, at 48000 Hz.")
        if self._sound.frames == UNKNOWN_LENGTH or (not self._sound.frames and path.stat().st_size > HEADER_BYTES):
            raise UserError(f"{path} does not give its length: its recording was not finished. Export it again.")
        self.channels: int = self._sound.channels
        self.duration: float = self._sound.frames / own_rate
        self._resampler = soxr.ResampleStream(own_rate, rate, self.channels) if rate != own_rate else None
        self._ready = np.zeros((0, self.channels), np.float32)
        self._ended = False

    def read(self, frames: int) -> np.ndarray:
        parts, have = [self._ready], len(self._ready)
        while have < frames:
            parts.append(np.zeros((frames - have, self.channels), np.float32) if self._ended else self._chunk())
            have += len(parts[-1])
        ready = np.concatenate(parts) if len(parts) > 1 else self._ready
        self._ready = ready[frames:]
        return ready[:frames]

    def close(self) -> None:
        self._sound.close()

    def _chunk(self) -> np.ndarray:
        try:
            chunk = self._sound.read(CHUNK_FRAMES, dtype="float32", always_2d=True)
        except soundfile.SoundFileError as error:
            raise UserError(f"{self._path} is damaged or incomplete. Export or copy it again.") from error
        chunk[~(np.abs(chunk) <= LOUDEST)] = 0  # the resampler would smear one NaN over many samples
        self._ended = len(chunk) < CHUNK_FRAMES
        return self._resampler.resample_chunk(chunk, last=self._ended) if self._resampler else chunk


class Take:
    """`channels` counts the audio files' channels side by side. `duration` is that of the longest file."""

    def __init__(
        self, audio: Sequence[AudioFile], midi: Sequence[midi_reading.MidiFile], rate: int, files: ExitStack
    ) -> None:
        self.channels = sum(file.channels for file in audio)
        self.duration = max([0.0, *(file.duration for file in audio), *(file.duration for file in midi)])
        self._audio, self._rate, self._files = audio, rate, files
        self._messages = heapq.merge(*midi, key=attrgetter("time"))
        self._next = next(self._messages, None)
        self._position = 0

    def read(self, frames: int) -> tuple[np.ndarray | None, list[Message]]:
        """The next block, (frames, channels), and the messages that fall in it. After the end, silence."""
        self._position += frames
        messages = []
        while self._next and self._next.time < self._position / self._rate:
            messages.append(self._next)
            self._next = next(self._messages, None)
        blocks = [file.read(frames) for file in self._audio]
        return (np.hstack(blocks) if blocks else None), messages

    def close(self) -> None:
        self._files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_take(paths: Sequence[Path], rate: int) -> Take:
    """A file is audio or MIDI by its content, whatever its name. MIDI files are the ports `file 1`, `file 2`..."""
    audio: list[AudioFile] = []
    midi: list[midi_reading.MidiFile] = []
    with ExitStack() as files:
        for path in paths:
            try:
                if path.exists() and not path.is_file():
                    raise UserError(f"{path} is not a file. Give an audio or MIDI file.")
                file = files.enter_context(path.open("rb", buffering=0))
                head = file.read(12)
                file.seek(0)
                if not head:
                    raise UserError(f"{path} is empty. Record or export it again.")
                if midi_reading.is_midi(head):
                    midi.append(
                        midi_reading.MidiFile(path, file.read(midi_reading.MAX_BYTES + 1), f"file {len(midi) + 1}")
                    )
                else:
                    audio.append(AudioFile(path, file, rate))
                    files.callback(audio[-1].close)
            except OSError as error:
                raise UserError(f"Cannot read {path}: {error.strerror}. Check its name and permissions.") from error
        if (channels := sum(each.channels for each in audio)) > MAX_CHANNELS:
            raise UserError(f"The take has {channels} audio channels. Export at most {MAX_CHANNELS}.")
        return Take(audio, midi, rate, files.pop_all())
