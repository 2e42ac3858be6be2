"""A render's sound files, all of 24 bits."""

import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ttaudio.errors import UserError

SAMPLE_BYTES = 3
WAV_LIMIT = 2**32 - 2**16
FLAC_CHANNELS = 8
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
        with path.open("wb") as raw, wave.open(raw, "wb") as plain:
            plain.setparams((channels, SAMPLE_BYTES, rate, 0, "NONE", ""))
            yield lambda sound: _append(plain, sound.ravel())
        return
    import soundfile

    try:
        with soundfile.SoundFile(path, "w", rate, channels, "PCM_24", format=kind) as file:
            yield file.write
    except (soundfile.SoundFileError, AssertionError) as error:  # soundfile asserts that a write was whole
        raise OSError(0, "the file was cut short") from error


def _append(file: wave.Wave_write, samples: np.ndarray) -> None:
    """Rounded as libsndfile rounds, so that a replay is its recording to the bit."""
    for start in range(0, len(samples), AT_ONCE):
        scaled = (samples[start : start + AT_ONCE] * np.float32(2**31)).clip(-(2**31), 2**31 - 128)
        whole = np.rint(scaled, out=scaled).astype("<i4") >> 8
        packed = np.empty(SAMPLE_BYTES * len(whole) + 1, np.uint8)
        np.ndarray(len(whole), "<i4", packed, strides=SAMPLE_BYTES)[:] = whole  # each covers the top byte of the last
        file.writeframesraw(packed[:-1].data)
