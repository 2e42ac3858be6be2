"""The test sound, and what its return to the microphone tells of a loudspeaker."""

from typing import NamedTuple

import numpy as np

SECONDS = 0.6
REPEAT = 0.8  # seconds from the first sweep to the second
TAIL = 1.3  # seconds recorded after it: the longest round trip and some reverberation
LOWEST, HIGHEST = 200, 6000  # Hz
FADE = 0.05  # seconds
SILENCE_DB = -200
CLEAR_DB = 20  # an arrival must stand this far above the noise in the response
DIRECT = 0.4  # the direct sound is the first peak to reach this share of the highest, which may be a reflection


class Arrival(NamedTuple):
    delay: float  # seconds
    bleed: float  # the level at the input less that at the output, in dB


def decibels(amplitude: float) -> float:
    return float(20 * np.log10(amplitude)) if amplitude > 0 else SILENCE_DB


def sweep(rate: int, level: float) -> np.ndarray:
    """A tone that rises evenly in pitch, twice, with its peak at `level` dBFS."""
    times = np.arange(round(SECONDS * rate)) / rate
    growth = np.log(min(HIGHEST, 0.4 * rate) / LOWEST) / SECONDS
    fades = np.sin(np.pi / 2 * np.minimum(np.minimum(times, SECONDS - times) / FADE, 1)) ** 2
    once = 10 ** (level / 20) * fades * np.sin(2 * np.pi * LOWEST * np.expm1(growth * times) / growth)
    return np.r_[once, np.zeros(round(REPEAT * rate) - len(once)), once].astype(np.float32)


def arrival(sent: np.ndarray, recorded: np.ndarray, rate: int) -> Arrival | None:
    """`recorded` is one input, from the moment that `sent` began. None if the sweep is not in it."""
    size = 1 << (len(recorded) + len(sent)).bit_length()
    repeat, lags = round(REPEAT * rate), len(recorded) - len(sent)
    spectrum = np.fft.rfft(sent[:repeat], size)
    power = abs(spectrum) ** 2
    inverse = spectrum.conj() / (power + 0.01 * power.max())
    # Without its negative frequencies, the response's magnitude is its envelope.
    response = abs(np.fft.ifft(np.fft.rfft(recorded, size) * inverse, size))
    response = np.minimum(response[:lags], response[repeat : repeat + lags])  # a cough or a door comes only once
    noise, peak = float(np.median(response)), float(response.max())
    if peak <= noise * 10 ** (CLEAR_DB / 20):
        return None
    first = int(np.argmax(response >= DIRECT * peak))
    first += int(np.argmax(response[first : first + rate // 1000]))
    energy = np.sum(response[response > 3 * noise] ** 2) / (np.sum(abs(spectrum * inverse) ** 2) / size)
    return Arrival(first / rate, decibels(np.sqrt(energy)))
