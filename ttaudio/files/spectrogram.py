"""A spectrogram on a pitch axis, streamed from a file into a picture of fixed size."""

from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ttaudio.files.takes import open_take
from ttaudio.settings.tuning import hertz

RATE = 16_000
WINDOW = 1536
PADDED = 4096
COLUMNS = 1800
PITCHES = np.arange(24, 116, 0.2)
FRAMES_AT_ONCE = 32


class Spectrogram(NamedTuple):
    decibels: np.ndarray  # (PITCHES, COLUMNS); 0 is a sine at full scale
    duration: float


def spectrogram(path: Path) -> Spectrogram:
    """Each column is the mean power of its stretch of the file, summed over the channels."""
    window = np.hanning(WINDOW).astype(np.float32)
    window *= 2 / window.sum()
    power = np.zeros((COLUMNS, PADDED // 2 + 1), np.float32)
    with open_take([path], RATE) as take:
        frames = ceil(take.duration * RATE / COLUMNS / (WINDOW / 2)) or 1
        centres = take.duration * RATE / COLUMNS * (np.arange(frames) + 0.5) / frames
        audio, read = np.zeros((take.channels, WINDOW), np.float32), 0
        for column in range(COLUMNS):
            ends = (column * take.duration * RATE / COLUMNS + centres + WINDOW / 2).astype(int)
            for some in np.array_split(ends, ceil(frames / FRAMES_AT_ONCE)):
                fresh, _ = take.read(some[-1] - read)
                audio, read = np.hstack([audio[:, -WINDOW:], np.asarray(fresh).T]), some[-1]
                windows = np.lib.stride_tricks.sliding_window_view(audio, WINDOW, axis=1)[:, some - read - 1]
                spectra = np.fft.rfft((windows * window).reshape(-1, WINDOW), PADDED)
                power[column] += np.square(abs(spectra)).sum(axis=0)
        return Spectrogram(10 * np.log10(_rows() @ power.T / frames + 1e-14), take.duration)


def _rows() -> np.ndarray:
    """Triangles that interpolate between the low bins and gather the high ones."""
    bins = np.fft.rfftfreq(PADDED, 1 / RATE)
    centres = np.array([hertz(pitch) for pitch in PITCHES])
    widths = np.maximum(np.gradient(centres), bins[1])
    weights = np.maximum(1 - abs(bins - centres[:, None]) / widths[:, None], 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
