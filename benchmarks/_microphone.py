"""Synthetic things for a microphone to hear, with known truth. The tests use them too."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.signal import fftconvolve, lfilter

from ttaudio.engine import Engine
from ttaudio.settings.tuning import hertz

RATE = 48_000
SPEAKERS = 2
MOVE_SECONDS = 0.5
HISS = 1e-3  # -60 dBFS
FORMANTS = (700, 90, 2.0), (1150, 110, 1.5), (2800, 200, 1.0)  # centre and width in Hz, and gain
# Seconds to rise, seconds to decay, how fast the harmonics fall off, semitones of scoop, and breath noise.
INSTRUMENTS = {
    "voice": (0.04, np.inf, 1.2, 0.8, 0.03),
    "flute": (0.06, np.inf, 2.5, 0.1, 0.08),
    "bowed": (0.09, np.inf, 1.0, 0.0, 0.05),
    "plucked": (0.002, 0.4, 1.3, 0.0, 0.0),
    "struck": (0.001, 0.12, 3.0, 0.0, 0.0),
}


def clock(seconds: float, rate: int = RATE) -> np.ndarray:
    return np.arange(round(seconds * rate)) / rate


def rms(audio: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(audio))))


def glide(pitches: np.ndarray, *, slope: float = 1.2, vowel: bool = True, rate: int = RATE) -> np.ndarray:
    """A steady tone that follows a pitch for each sample, at -20 dBFS."""
    frequency = hertz(pitches)
    phase, tone = 2 * np.pi * np.cumsum(frequency) / rate, np.zeros(len(pitches))
    for harmonic in range(1, min(16, int(0.45 * rate / frequency.max())) + 1):
        formants = (gain / (1 + ((harmonic * frequency - at) / width) ** 2) for at, width, gain in FORMANTS)
        tone += np.sin(harmonic * phase) / harmonic**slope * (0.3 + sum(formants) if vowel else 1)
    return 0.1 * tone / rms(tone)


def note(pitch: float, seconds: float = 0.4, instrument: str = "voice", rate: int = RATE) -> np.ndarray:
    rise, decay, slope, scoop, breath = INSTRUMENTS[instrument]
    time = clock(seconds, rate)
    tone = glide(pitch - scoop * np.exp(-time / 0.025), slope=slope, vowel=instrument == "voice", rate=rate)
    tone += np.random.default_rng(round(pitch)).normal(0, 0.1 * breath, len(time))
    return tone * np.minimum(1, np.minimum(time / rise, (seconds - time) / 0.03)) * np.exp(-time / decay)


def clap(rng: np.random.Generator) -> np.ndarray:
    time = clock(0.2)
    return 0.1 * lfilter([1], [1, -0.8], rng.normal(size=len(time))) * np.exp(-time / 0.015)


def talk(seconds: float, rng: np.random.Generator, pitch: float = 50) -> np.ndarray:
    """Syllables whose pitch never holds still, with short stops between them."""
    syllables: list[np.ndarray] = []
    while sum(map(len, syllables)) < seconds * RATE:
        along = np.linspace(0, 1, round(rng.uniform(0.1, 0.22) * RATE))
        contour = pitch + rng.uniform(-2, 2) + rng.choice([-1, 1]) * rng.uniform(3, 5) * (along - 0.5)
        syllable = rng.uniform(0.3, 0.6) * glide(contour) * np.sin(np.pi * along) ** 0.5
        syllables += [syllable, 0 * clock(rng.uniform(0.02, 0.1))]
    return np.concatenate(syllables)[: round(seconds * RATE)]


def strum(keys: Iterable[float], gap: float = 0.015, seconds: float = 1.0) -> np.ndarray:
    return scene(seconds + 0.3, [(gap * string, note(key, seconds, "plucked") / 2) for string, key in enumerate(keys)])


def automatic_gain(audio: np.ndarray, recovery: float) -> np.ndarray:
    """Aims at -26 dBFS with up to 30 dB. It ducks within 0.1 s, and recovers by `recovery` dB a second."""
    step, gains = RATE // 100, [0.0]
    for start in range(0, len(audio), step):
        wanted = min(30, -26 - 20 * np.log10(rms(audio[start : start + step]) + 1e-9))
        gains.append(np.clip(wanted, gains[-1] - 3, gains[-1] + recovery / 100))
    return audio * 10 ** (np.interp(np.arange(len(audio)) / step, np.arange(len(gains)), gains) / 20)


def scene(seconds: float, sounds: Iterable[tuple[float, np.ndarray]], rate: int = RATE) -> np.ndarray:
    """Each sound at its time."""
    audio = 0 * clock(seconds, rate)
    for time, sound in sounds:
        stretch = audio[round(time * rate) :][: len(sound)]
        stretch += sound[: len(stretch)]
    return audio


def with_hiss(audio: np.ndarray) -> np.ndarray:
    return (audio + np.random.default_rng(0).normal(0, HISS, audio.shape)).astype(np.float32)


def room(decay: float, seed: int, *, latency: float = 0.01, direct: float = 0) -> np.ndarray:
    """A response that falls 60 dB in `decay` seconds. The direct sound is `direct` dB over all the rest."""
    time = clock(decay)
    tail = lfilter([1], [1, -0.6], np.random.default_rng(seed).normal(size=len(time))) * 10 ** (-3 * time / decay)
    tail[: RATE // 200] = 0
    tail *= 10 ** (-direct / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return np.r_[0 * clock(latency), tail] / np.linalg.norm(tail)


def through(audio: np.ndarray, response: np.ndarray) -> np.ndarray:
    return fftconvolve(audio, response)[: len(audio)]


class Loop:
    """An engine whose slightly distorting loudspeakers reach its own microphone."""

    def __init__(self, engine: Engine, decay: float, seed: int) -> None:
        self._engine, self._decay, self._rng = engine, decay, np.random.default_rng(seed)
        self._block = engine.setup.block
        self._played = np.zeros((2 * self._block, SPEAKERS), np.float32)
        self._paths = self._old_paths = self._new_paths()
        self._moved = 0.0
        self._history = np.zeros_like(self._paths)

    def move_microphone(self) -> None:
        self._old_paths, self._paths, self._moved = self._paths, self._new_paths(), self._engine.now

    def _new_paths(self) -> np.ndarray:
        paths = np.array([room(self._decay, self._rng.integers(2**32)) for _ in range(SPEAKERS)])
        paths = np.pad(paths, ((0, 0), (0, -paths.shape[1] % self._block))).reshape(len(paths), -1, self._block)
        return np.fft.rfft(paths.swapaxes(0, 1), 2 * self._block).astype(np.complex64)

    def events(self, until: float, person: np.ndarray | None = None) -> Iterator[dict]:
        """`person` is on the stream's clock, and silent after its end."""
        engine, block = self._engine, self._block
        while engine.now < until:
            self._history[1:] = self._history[:-1]
            self._history[0] = np.fft.rfft(np.tanh(self._played.T))
            microphone = self._along(self._paths)
            left = 1 - (engine.now + clock(block / RATE) - self._moved) / MOVE_SECONDS
            if left[0] > 0:
                microphone += np.maximum(left, 0) * (self._along(self._old_paths) - microphone)
            microphone += self._rng.normal(0, HISS, block)
            if person is not None:
                voice = person[engine.position :][:block]
                microphone[: len(voice)] += voice
            sound, events = engine.process(microphone[:, None], self._played[block:])
            self._played = np.concatenate([self._played[block:], sound])
            yield from events

    def _along(self, paths: np.ndarray) -> np.ndarray:
        return np.fft.irfft((self._history * paths).sum(axis=(0, 1)))[self._block :]
