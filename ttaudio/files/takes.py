"""A person's take: audio and MIDI files, streamed together at the engine's rate."""

import heapq
from collections.abc import Sequence
from contextlib import ExitStack
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np
import soxr

from ttaudio.errors import UserError
from ttaudio.files import midi_reading
from ttaudio.hearing.heard import Message
from ttaudio.settings.venue import MAX_CHANNELS


class AudioFile:
    """The sound of an audio or video file, resampled as it goes. After its end come zeros."""

    def __init__(self, path: Path, file: BinaryIO, rate: int | None) -> None:
        from ttaudio.files.decoding import Decoder  # FFmpeg is slow to load, and most renders have no audio input

        decoder = Decoder(path, file)
        self.channels, self.duration = decoder.channels, decoder.frames / decoder.rate
        self.rate = rate = rate or decoder.rate
        self._chunks = decoder.chunks()
        self._resampler = soxr.ResampleStream(decoder.rate, rate, self.channels) if rate != decoder.rate else None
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
        self._chunks.close()

    def _chunk(self) -> np.ndarray:
        chunk = next(self._chunks, self._ready[:0])
        self._ended = not len(chunk)
        return self._resampler.resample_chunk(chunk, last=self._ended) if self._resampler else chunk


class Take:
    """`channels` counts the audio files' channels side by side. `duration` is that of the longest file."""

    def __init__(
        self, audio: Sequence[AudioFile], midi: Sequence[midi_reading.MidiFile], rate: int, files: ExitStack
    ) -> None:
        self.channels = sum(file.channels for file in audio)
        self.duration = max([0.0, *(file.duration for file in audio), *(file.duration for file in midi)])
        self._audio, self.rate, self._files = audio, rate, files
        self._messages = heapq.merge(*midi, key=attrgetter("time"))
        self._next = next(self._messages, None)
        self._position = 0

    def read(self, frames: int) -> tuple[np.ndarray | None, list[Message]]:
        """The next block, (frames, channels), and the messages that fall in it. After the end, silence."""
        self._position += frames
        messages = []
        while self._next and self._next.time < self._position / self.rate:
            messages.append(self._next)
            self._next = next(self._messages, None)
        blocks = [file.read(frames) for file in self._audio]
        return (np.hstack(blocks) if len(blocks) > 1 else blocks[0] if blocks else None), messages

    def close(self) -> None:
        self._files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_take(paths: Sequence[Path], rate: int, *, resample: bool = True) -> Take:
    """A file is audio or MIDI by its content, whatever its name. MIDI files are the ports `file 1`, `file 2`...

    Without `resample`, the take has its first audio file's own rate.
    """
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
                    audio.append(AudioFile(path, file, rate if resample or audio else None))
                    rate = audio[0].rate
                    files.callback(audio[-1].close)
            except OSError as error:
                raise UserError(f"Cannot read {path}: {error.strerror}. Check its name and permissions.") from error
        if (channels := sum(each.channels for each in audio)) > MAX_CHANNELS:
            raise UserError(f"The take has {channels} audio channels. Export at most {MAX_CHANNELS}.")
        return Take(audio, midi, rate, files.pop_all())
