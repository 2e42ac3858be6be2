"""The pitch of each recording in a folder, from its sound and from its file's name."""

import re
from collections.abc import Sequence
from math import log2

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ttaudio.settings.tuning import hertz
from ttaudio.sound.sample_editing import levels
from ttaudio.sound.sampler import RATE

WINDOW = 4096  # samples: two periods of a piano's lowest note, and more
FRAMES = 16
AFTER_ATTACK, HEARD = RATE // 25, 3 * RATE // 2  # a call is judged by its first second or so
LOWEST_HZ, HIGHEST_HZ = 26, 5000
CLEAR = 0.75  # likeness of a frame to itself one period later
FIRST_PEAK = 0.93  # of the best likeness: the shortest period this good is the note's, and the rest are its multiples
FEWEST_CYCLES = 14  # within 20 dB of the peak. A thump dies sooner, and is heard as a drum
LOW_HARMONICS = 4.3  # a note has some of its energy in its first four
FAINT = 1e-3  # share of the energy in an odd harmonic that still decides the octave
RINGING = RATE // 3  # within 20 dB of the peak: longer than a drum's skin
SPECTRUM = 2**18  # points, which are a cent apart at 300 Hz
AGREE, NARROW = 0.75, 0.3  # semitones: between a name and its sound, and either side of one partial
NOTE = re.compile(r"(?<![A-Za-z])([A-Ga-g])([#♯sb♭]?)(\d)(?!\d)")
NUMBER = re.compile(r"\d+")
LETTERS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}


def pitches(names: Sequence[str], sounds: Sequence[np.ndarray]) -> list[float | None]:
    """A name gives the note unless the sound is clearly another. The sound always gives the cents."""
    heard = [heard_pitch(sound) for sound in sounds]
    found = []
    for sound, own, named in zip(sounds, heard, _named(names, heard), strict=True):
        if own is None:
            found.append(_ringing_pitch(sound, named))
        elif named is None:
            found.append(own)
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
    loud = min(_loud_until(part), len(part))
    frames = sliding_window_view(part, size)[np.linspace(0, max(loud - size, 0), FRAMES).astype(int)].astype(float)
    each = np.array([_frame_pitch(likeness) for likeness in _likeness(frames)])
    clear = each[np.isfinite(each)]
    agreeing = clear[abs(clear - np.sort(clear)[len(clear) // 2]) < 1] if len(clear) else clear
    if len(agreeing) < FRAMES / 2:
        return None
    pitch = float(agreeing.mean())
    # A bell's partials can share a period far below any of them, which nobody hears as its note.
    power = (abs(np.fft.rfft(frames * np.hanning(size))) ** 2).sum(axis=0)
    grounded = power[: round(LOW_HARMONICS * hertz(pitch) * size / RATE) + 1].sum() > power.sum() / 100
    if not grounded or hertz(pitch) * loud / RATE < FEWEST_CYCLES:
        return None
    return pitch - 12 if _has_octave_below(power, hertz(pitch) * size / RATE) else pitch


def _has_octave_below(power: np.ndarray, place: float) -> bool:
    """A string's odd harmonics can be so faint that it nearly repeats at half its period. `place` is in bins."""
    odd, between = (power[np.rint(place * np.array(ratios)).astype(int)] for ratios in ((0.5, 1.5), (0.75, 1.25)))
    return bool(odd.min() > max(FAINT * power.sum(), 10 * between.max()))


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
    return _pitch_of(RATE / period)


def _ringing_pitch(sound: np.ndarray, named: float | None) -> float | None:
    """Of a bell's partials, which are not harmonic: the one near the named note, or else the lowest strong one."""
    hz, power = _spectrum(sound)
    if named:
        near = _around(hz, named, AGREE)
        stands_out = power[near].max(initial=0) > max(power.max() / 100, 30 * np.median(power[near]))
        return _pitch_of(hz[near][power[near].argmax()]) if stands_out else named
    strong = _pitch_of(max(hz[np.argmax(power > power.max() / 4)], LOWEST_HZ))
    near = _around(hz, strong, NARROW)
    rings = _loud_until(sound) > RINGING and power[near].sum() > power.sum() / 8
    return _pitch_of(hz[near][power[near].argmax()]) if rings else None


def _spectrum(sound: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    part = sound[:HEARD]
    return np.fft.rfftfreq(SPECTRUM, 1 / RATE), abs(
        np.fft.rfft(part * np.linspace(1, 0, len(part), dtype=np.float32), SPECTRUM)
    ) ** 2


def _around(hz: np.ndarray, pitch: float, semitones: float) -> slice:
    return slice(*np.searchsorted(hz, (hertz(pitch - semitones), hertz(pitch + semitones))))


def _loud_until(sound: np.ndarray) -> int:
    """The last sample within 20 dB of its peak."""
    level = levels(sound, WINDOW // 8)
    return int(np.flatnonzero(level >= level.max() / 10)[-1] + 1) * WINDOW // 8


def _pitch_of(hz: float) -> float:
    return 69 + 12 * log2(hz / 440)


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
