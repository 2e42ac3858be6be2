"""The pitch of each recording in a folder, from its sound and from its file's name."""

import re
from collections.abc import Sequence
from math import log2

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ttaudio.settings.tuning import hertz
from ttaudio.sound.sampler import RATE

WINDOW = 4096  # samples: two periods of a piano's lowest note, and more
FRAMES = 16
AFTER_ATTACK, HEARD = RATE // 25, 3 * RATE // 2  # a call is judged by its first second or so
LOWEST_HZ, HIGHEST_HZ = 26, 5000
CLEAR = 0.75  # likeness of a frame to itself one period later
FIRST_PEAK = 0.93  # of the best likeness: the shortest period this good is the note's, and the rest are its multiples
FEWEST_CYCLES = 14  # within 20 dB of the peak. A thump dies sooner, and is heard as a drum
AGREE = 0.75  # semitones
NOTE = re.compile(r"(?<![A-Za-z])([A-Ga-g])([#♯sb♭]?)(\d)(?!\d)")
NUMBER = re.compile(r"\d+")
LETTERS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}


def pitches(names: Sequence[str], sounds: Sequence[np.ndarray]) -> list[float | None]:
    """A name gives the note unless the sound is clearly another. The sound always gives the cents."""
    heard = [heard_pitch(sound) for sound in sounds]
    found = []
    for sound, own, named in zip(sounds, heard, _named(names, heard), strict=True):
        if named is None:
            found.append(own)
        elif own is None:
            found.append(_partial_near(sound, named))
        else:
            octaves = 12 * round((named - own) / 12)
            found.append(own + octaves if abs(own + octaves - named) < AGREE else own)
    return found


def heard_pitch(sound: np.ndarray) -> float | None:
    """By McLeod and Wyvill's normalised square difference (2005), over frames that must mostly agree."""
    part = sound[min(AFTER_ATTACK, len(sound) // 8) : HEARD]
    size = min(WINDOW, len(part))
    if size < WINDOW // 4:
        return None
    windows = sliding_window_view(part, size)
    coarse = np.linspace(0, len(windows) - 1, 4 * FRAMES).astype(int)
    energy = np.square(windows[coarse]).sum(axis=1)
    last = coarse[np.flatnonzero(energy >= energy.max() / 100)[-1]]
    frames = windows[np.linspace(0, last, FRAMES).astype(int)].astype(float)
    each = np.array([_frame_pitch(likeness) for likeness in _likeness(frames)])
    clear = each[np.isfinite(each)]
    if len(clear) < FRAMES / 2:
        return None
    agreeing = clear[abs(clear - np.quantile(clear, 0.5, method="nearest")) < 1]
    pitch = float(agreeing.mean() + np.median(agreeing)) / 2  # the middle of a vibrato, little moved by a scoop
    cycles = hertz(pitch) * (last + size / 2) / RATE
    return pitch if len(agreeing) >= FRAMES / 2 and cycles >= FEWEST_CYCLES else None


def _likeness(frames: np.ndarray) -> np.ndarray:
    """From -1 to 1, for each frame and lag."""
    size = frames.shape[1]
    lags = min(size // 2, RATE // LOWEST_HZ)
    products = np.fft.irfft(abs(np.fft.rfft(frames, 2 * WINDOW)) ** 2)[:, :lags]
    before = np.cumsum(np.square(frames), axis=1)
    after = np.cumsum(np.square(frames[:, ::-1]), axis=1)
    return 2 * products / ((before + after)[:, ::-1][:, :lags] + 1e-20)


def _frame_pitch(likeness: np.ndarray) -> float:
    """NaN without a clear period."""
    left, middle, right = likeness[:-2], likeness[1:-1], likeness[2:]
    peaks = np.flatnonzero((middle > left) & (middle >= right) & (np.minimum.accumulate(middle) < 0))
    peaks = peaks[peaks >= RATE // HIGHEST_HZ - 1]
    shifts = (right - left)[peaks] / (4 * middle - 2 * left - 2 * right)[peaks]
    heights = middle[peaks] + (right - left)[peaks] * shifts / 4
    if not len(peaks) or heights.max() < CLEAR:
        return np.nan
    periods = peaks + 1 + shifts
    period = periods[np.argmax(heights >= FIRST_PEAK * heights.max())]
    if period < 100:  # too few samples to give the cents, so measure several periods at once
        several = round(200 / period)
        period = periods[abs(periods - several * period).argmin()] / several
    return 69 + 12 * log2(RATE / period / 440)


def _partial_near(sound: np.ndarray, pitch: float) -> float:
    """For a bell or the like: the partial that stands out near the named note, or else the note as named."""
    part = sound[:HEARD]
    size = 2 ** (len(part).bit_length() + 2)
    power = abs(np.fft.rfft(part * np.hanning(2 * len(part))[len(part) :], size)) ** 2
    low, high = (round(hertz(pitch + side) * size / RATE) for side in (-AGREE, AGREE))
    near = power[low : high + 1]
    if near.max() < max(power.max() / 100, 30 * np.median(near)):
        return pitch
    return 69 + 12 * log2((low + near.argmax()) * RATE / size / 440)


def _named(names: Sequence[str], heard: Sequence[float | None]) -> Sequence[float | None]:
    """Makers call middle C `C4`, `C3`, `C5` or `60`, and numbers may only count takes. The sounds say which."""
    notes = [_note_in(name) for name in names]
    readings: list[Sequence[float | None]] = [[note and note + octave for note in notes] for octave in (0, 12, -12)]
    numbers = [[int(number) for number in NUMBER.findall(name) if 12 <= int(number) <= 115] for name in names]
    readings += [[found[place] if found else None for found in numbers] for place in (0, -1)]

    def agreeing(reading: Sequence[float | None]) -> int:
        return sum(abs(named - own) < AGREE for named, own in zip(reading, heard, strict=True) if named and own)

    best = max(readings, key=agreeing)
    return best if agreeing(best) >= max(2, (len(heard) - heard.count(None)) / 2) else notes


def _note_in(name: str) -> float | None:
    if not (found := NOTE.findall(name)):
        return None
    letter, accidental, octave = found[-1]
    sharp = 0 if not accidental else -1 if accidental in "b♭" else 1
    return 12 * (int(octave) + 1) + LETTERS[letter.lower()] + sharp
