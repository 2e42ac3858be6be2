"""What a sound editor would do to a recording before it is played: trim it, loop it and match its level."""

import numpy as np
import soxr

from ttaudio.sound.loudness import HEARD_SECONDS, USUAL_ENERGY, USUAL_POWER, loudness
from ttaudio.sound.sampler import RATE, Recording

SILENT = 10 ** (-70 / 20)  # RMS; a recording that never passes this holds only its converter's noise
LONGEST = 20 * RATE  # no agent's call lasts longer
EDGE, FRAME = RATE // 500, RATE // 20  # samples in which level is measured: for the onset, and for the shape
ONSET_DB, END_DB = -26, -60  # against the peak
HELD_DB = -8  # a held sound stays within this of its usual level
STRUCK_PEAK = RATE // 5  # a resonator can take this long to reach its loudest
STRUCK_FALL = 4  # dB a second, steadily from an early peak: a guitar's lowest string falls faster
SHORTEST_LOOP, LONGEST_CROSSFADE = RATE // 4, RATE // 5
VIBRATO = RATE // 5  # the loop's start moves by up to one slow cycle of it, to meet its end in phase
LAST_FADE = RATE // 20
HIGHEST_PEAK = 5.0  # a click brought to the usual energy would only work the limiter


def levels(sound: np.ndarray, frame: int) -> np.ndarray:
    """The RMS of each frame."""
    frames = np.pad(sound, (0, -len(sound) % frame)).reshape(-1, frame)
    return np.sqrt(np.einsum("ij,ij->i", frames, frames) / frame)


def trimmed(channels: np.ndarray, rate: int) -> np.ndarray | None:
    """(frames, channels) as mono at RATE, from its onset to its last sound. None if it is silent."""
    tracks = np.ascontiguousarray(channels.T)
    tracks = tracks - tracks.mean(axis=1, keepdims=True)
    powers = np.einsum("ij,ij->i", tracks, tracks)
    sound = tracks.mean(axis=0)
    if np.vdot(sound, sound) < powers.max() / 3:  # the microphones cancel each other, or only one was on
        sound = tracks[powers.argmax()]
    level = levels(sound := soxr.resample(sound, rate, RATE) if rate != RATE else sound, EDGE)
    if level.max(initial=0) < SILENT:
        return None
    peak, noise = level.max(), np.quantile(level[: level.argmax() + 1], 0.25)
    # Only a long wait before the peak can be told from a swell, as the room's noise.
    waited = level.argmax() * EDGE > RATE // 10 and noise < peak / 10
    onset = np.argmax(level >= max(peak * 10 ** (ONSET_DB / 20), 3 * noise * waited))
    end = np.flatnonzero(level >= peak * 10 ** (END_DB / 20))[-1] + 1
    return sound[max(int(onset) - 2, 0) * EDGE : end * EDGE][:LONGEST].copy()


def playable(sound: np.ndarray, pitch: float | None) -> Recording:
    """A trimmed sound at the usual loudness: looped if it was held, and otherwise left to die away."""
    if held := _held(sound):
        sound, loop = _looped(sound, *held)
        gain = np.sqrt(USUAL_POWER * (len(sound) - loop) / RATE / _energy(sound[loop:]))
    else:
        sound, loop, fade = sound.copy(), None, min(LAST_FADE, len(sound) // 4)
        sound[len(sound) - fade :] *= np.linspace(1, 0, fade, dtype=np.float32)
        heard = round(HEARD_SECONDS * RATE)
        first = max(int(abs(sound).argmax()) - heard // 2, 0)
        gain = np.sqrt(USUAL_ENERGY / _energy(sound[first : first + heard]))
    return Recording(sound * np.float32(min(gain, HIGHEST_PEAK / abs(sound).max())), loop, pitch)


def brightness(sound: np.ndarray) -> float:
    """The centre of its energy, in Hz."""
    hz, power = _spectrum(sound)
    return float(np.average(hz, weights=power))


def _spectrum(sound: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies, and the energy at each. Padding to a power of two keeps it quick."""
    size = 2 ** len(sound).bit_length()
    return np.fft.rfftfreq(size, 1 / RATE)[1:], abs(np.fft.rfft(sound, size)[1:]) ** 2 * 2 / size / RATE


def _energy(sound: np.ndarray) -> float:
    hz, power = _spectrum(sound[:RATE])
    return float(loudness(hz) @ power) * max(len(sound) / RATE, 1)


def _held(sound: np.ndarray) -> tuple[int, int] | None:
    """The samples between which it is steady, after its attack and before its release. None if it was struck."""
    level = 20 * np.log10(levels(sound, FRAME) + 1e-9)
    body = level[: np.flatnonzero(level > level.max() - 20)[-1] + 1]
    steady = np.flatnonzero(level > np.quantile(body, 0.75) + HELD_DB)
    first, last = steady[0] + max(2, (steady[-1] - steady[0]) // 5), steady[-1] - 1
    if (last - first) * FRAME < SHORTEST_LOOP:
        return None
    fall = -np.polyfit(np.arange(last) * FRAME / RATE, level[:last], 1)[0]
    if level.argmax() * FRAME < STRUCK_PEAK and fall > STRUCK_FALL:
        return None
    while level[last] < np.median(level[first:last]) - 3 and (last - first - 2) * FRAME > SHORTEST_LOOP:
        last -= 1  # the release has begun
    return int(first * FRAME), int(last * FRAME)


def _looped(sound: np.ndarray, first: int, end: int) -> tuple[np.ndarray, int]:
    """Cut at `end`, where it has faded into what precedes the loop's start. Returns that start too."""
    fade, reach = min(LONGEST_CROSSFADE, (end - first) // 4), min(VIBRATO, (end - first) // 3)
    ending, earlier = sound[end - fade : end], sound[first : first + fade + reach]
    size = 2 ** len(earlier).bit_length()
    alike = np.fft.irfft(np.fft.rfft(earlier, size) * np.fft.rfft(ending, size).conj())[:reach]
    energy = np.cumsum(np.square(earlier, dtype=float))
    loop = first + int(np.argmax(alike / np.sqrt(energy[fade:] - energy[:reach] + 1e-12))) + fade
    leading = sound[loop - fade : loop]
    sizes = np.linalg.norm(leading) + 1e-9, np.linalg.norm(ending) + 1e-9
    likeness = max(np.vdot(leading, ending) / (sizes[0] * sizes[1]), 0)
    # A swell or a decay within the loop would be heard as a pulse, so its end is brought to the level of its start.
    sound = sound[:end].copy()
    sound[loop : end - fade // 2] *= np.linspace(1, sizes[0] / sizes[1], end - fade // 2 - loop, dtype=np.float32)
    sound[end - fade // 2 :] *= sizes[0] / sizes[1]
    share = np.linspace(0, 1, fade)
    power = share**2 + (1 - share) ** 2 + 2 * likeness * share * (1 - share)  # unlike sounds would dip as they cross
    sound[end - fade :] = ((1 - share) * sound[end - fade :] + share * leading) / np.sqrt(power)
    return sound, loop
