"""The sound in any file that FFmpeg reads, as a stream of samples."""

from collections.abc import Generator, Iterator
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from ttaudio.errors import UserError
from ttaudio.settings.venue import MAX_CHANNELS

CHUNK_FRAMES = 16_384
MOST_KEPT = 2**22  # samples, or 44 s of stereo. A longer file is decoded again, so that memory stays level
RATES = range(1000, 768_001)
LOUDEST = 1e5  # some programs write floats on the scale of 16-bit integers
STRAY_PACKETS = 3  # a tag, or the torn end of a stream, is no sound and no damage
SHORTFALL = 0.06  # seconds: more than an encoder's padding, and less than one lost frame of FLAC
GUESSED_LENGTH = "mp3", "aac"  # FFmpeg works theirs out from the first frames' bit rate
ONLY_THIS_FILE = {"protocol_whitelist": "none"}  # a playlist would otherwise open whatever it names
LARGE_PACKETS = {"max_size": "131072"}  # bytes of a WAV file at once, which is then read in half the time


class Decoder:
    """Headers often give a wrong length or none, so it counts `frames` by decoding. That also finds damage early."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._file = path, file
        self.frames = self.rate = self.channels = 0
        self._kept: list[av.AudioFrame] = []
        for frame in self._frames():
            if not self.rate:
                self.rate, self.channels, self._layout = frame.sample_rate, frame.layout.nb_channels, frame.layout
                self._check_shape()
            self.frames += round(frame.samples * self.rate / frame.sample_rate)
            self._kept.append(frame)
            if self.frames * self.channels > MOST_KEPT:
                self._kept.clear()
        if not self.frames:
            raise UserError(f"{path} has no sound in it. Record or export it again.")

    def chunks(self) -> Generator[np.ndarray, None, None]:
        """From the start, as float32 of shape (frames, channels). Files that were joined may change shape midway."""
        frames, self._kept = self._kept or self._frames(), []
        for _, alike in groupby(frames, lambda f: (f.format.name, f.layout.name, f.sample_rate)):
            converter = av.AudioResampler("flt", self._layout, self.rate, CHUNK_FRAMES)
            for frame in alike:
                frame.pts = None
                yield from map(self._samples, converter.resample(frame))
            yield from map(self._samples, converter.resample(None))

    def _samples(self, frame: av.AudioFrame) -> np.ndarray:
        samples = frame.to_ndarray().reshape(-1, self.channels)
        if samples.max() <= LOUDEST and samples.min() >= -LOUDEST:
            return samples
        return np.where(np.abs(samples) <= LOUDEST, samples, 0)  # a resampler would smear one NaN over many samples

    def _check_shape(self) -> None:
        if self.rate not in RATES:
            raise UserError(f"{self._path} gives its sample rate as {self.rate} Hz. Export it again, at 48000 Hz.")
        if self.channels > MAX_CHANNELS:
            raise UserError(f"{self._path} has {self.channels} audio channels. Export at most {MAX_CHANNELS}.")

    def _frames(self) -> Iterator[av.AudioFrame]:
        self._file.seek(0)
        options = ONLY_THIS_FILE | LARGE_PACKETS
        try:
            with av.open(self._file, "r", container_options=options, metadata_errors="replace") as container:
                if stream := container.streams.best("audio"):
                    assert isinstance(stream, av.AudioStream)
                    yield from self._decoded(container, stream)
        except av.FFmpegError as error:
            raise UserError(
                f"{self._path} is damaged, or neither audio nor MIDI. Export it again, as WAV or MIDI."
            ) from error

    def _decoded(self, container: av.container.InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
        strays, seconds = 0, 0.0
        for packet in container.demux(stream):
            try:
                frames = stream.decode(packet)
            except av.InvalidDataError:
                strays += 1
                continue
            for frame in frames:
                seconds += frame.samples / frame.sample_rate
                yield frame
        promised = 0 if container.format.name in GUESSED_LENGTH else (stream.duration or 0) * (stream.time_base or 0)
        if strays > STRAY_PACKETS or (strays and seconds < promised - SHORTFALL):
            raise UserError(f"{self._path} is damaged or incomplete. Export or copy it again.")
