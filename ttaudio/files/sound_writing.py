"""A render's sound files, all of 24 bits."""

import os
import wave
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ttaudio.errors import UserError

SAMPLE_BYTES = 3
WAV_LIMIT = 2**32 - 2**16
FLAC_CHANNELS = 8
UNSETTLED = 16_000_000  # bytes
AT_ONCE = 2**16  # samples, which stay in the processor's cache while they are packed


def container(path: Path, frames: int, channels: int) -> str:
    suffix = path.suffix.lower()
    if suffix == ".flac":
        if channels > FLAC_CHANNELS:
            raise UserError(f"FLAC holds {FLAC_CHANNELS} channels, not {channels}. Use {path.with_suffix('.wav')}.")
        return "FLAC"
    if suffix not in (".wav", ""):
        raise UserError(f"Cannot write a {suffix} file. Use {path.with_suffix('.wav')} or {path.with_suffix('.flac')}.")
    return "RF64" if frames * channels * SAMPLE_BYTES > WAV_LIMIT else "WAV"


@contextmanager
def sound_file(path: Path, kind: str, rate: int, channels: int) -> Iterator[Callable[[np.ndarray], None]]:
    """Yields a function that appends (frames, channels). A failed write is an OSError."""
    if kind == "WAV":  # libsndfile packs and writes 24 bits five times slower, which is a tenth of a render
        with path.open("wb") as raw, _settling(raw) as settle, wave.open(raw, "wb") as plain:
            plain.setparams((channels, SAMPLE_BYTES, rate, 0, "NONE", ""))
            yield lambda sound: settle(_append(plain, sound.ravel()))
        return
    import soundfile

    try:
        with soundfile.SoundFile(path, "w", rate, channels, "PCM_24", format=kind) as file:
            yield file.write
    except (soundfile.SoundFileError, AssertionError) as error:  # soundfile asserts that a write was whole
        raise OSError(0, "the file was cut short") from error


@contextmanager
def _settling(file: BinaryIO) -> Iterator[Callable[[int], None]]:
    """Yields a function that is told the bytes written. They reach the disk meanwhile, not in a wait at the end."""
    waiting, flushes = 0, list[Future]()

    def settle(size: int) -> None:
        nonlocal waiting
        waiting += size
        if waiting > UNSETTLED and all(flush.done() for flush in flushes[-1:]) and Path(file.name).is_file():
            waiting = 0
            flushes.append(disk.submit(os.fsync, file.fileno()))

    with ThreadPoolExecutor(1) as disk:
        yield settle
    for flush in flushes:
        flush.result()


def _append(file: wave.Wave_write, samples: np.ndarray) -> int:
    """Rounded as libsndfile rounds, so that a replay is its recording to the bit."""
    for start in range(0, len(samples), AT_ONCE):
        scaled = (samples[start : start + AT_ONCE] * np.float32(2**31)).clip(-(2**31), 2**31 - 128)
        whole = np.rint(scaled, out=scaled).astype("<i4") >> 8
        packed = np.empty(SAMPLE_BYTES * len(whole) + 1, np.uint8)
        np.ndarray(len(whole), "<i4", packed, strides=SAMPLE_BYTES)[:] = whole  # each covers the top byte of the last
        file.writeframesraw(packed[:-1].data)
    return SAMPLE_BYTES * len(samples)
