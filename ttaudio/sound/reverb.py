"""The room: a feedback delay network (Jot and Chaigne, 1991) behind two stages of diffusion.

Long lines give it the many modes that keep it from ringing like metal, and diffusion fills the time between their
echoes. It runs near 16 kHz whatever the sample rate, since a hall returns little above 6 kHz.
"""

import numpy as np

from ttaudio.settings.preset import Room
from ttaudio.settings.venue import MAX_CHANNELS
from ttaudio.sound.resampling import Resampler, low_pass, polyphase
from ttaudio.sound.sounding import fall
from ttaudio.sound.tape import Tape

SLOW_RATE = 16_000
FILTER_TAPS, CUTOFF = 16, 0.4
LINES, DIFFUSERS = 16, 8
HOP = 256  # slow samples gathered before any is processed; this is also the room's pre-delay
STEP = 3 * HOP  # the most that go round the loop at once, and so its shortest line
MOST = 4 * STEP
LONGEST_LINE = 2300
DIFFUSION = 330, 900  # the longest delay of each stage, in slow samples
TREBLE_HZ = 4000
TREBLE_RING = 0.3, 0.9  # how long the treble rings against the bass, at brightness 0 and 1
TONE_HZ = 1500, 9000  # where the reverb's input starts to dull, at brightness 0 and 1
ASLEEP_DB = 140


class Reverb:
    """Mono in, a different tail for each channel out. Together they have as much energy as went in."""

    def __init__(self, rate: int, channels: int, room: Room) -> None:
        self._factor = factor = max(1, round(rate / SLOW_RATE))
        self._hop = HOP * factor
        self._network = Network(rate / factor, room)
        response = low_pass(factor, FILTER_TAPS, CUTOFF)
        dulled = _dulled(response, rate, room.brightness)
        self._down = Resampler(polyphase(dulled, down=factor), 1, MOST * factor, down=factor)
        self._up = Resampler(polyphase(response, up=factor), channels, MOST)
        self._spread = self._network.blends[:channels] / np.sqrt(channels * self._network.energy, dtype=np.float32)
        self._silence = np.zeros((channels, self._hop), np.float32)
        self._rings = round((room.seconds * ASLEEP_DB / 60 + 0.3) * rate)
        self._clear()

    def _clear(self) -> None:
        for part in self._network, self._down, self._up:
            part.clear()
        self._waiting, self._ready, self._awake = self._silence[0, :0], self._silence, 0

    def add(self, send: np.ndarray | None, mix: np.ndarray, begin: int = 0) -> None:
        """Take `send` (frames,) from sample `begin`, or silence, and add the answer to `mix` (channels, frames)."""
        frames = mix.shape[1]
        if send is not None:
            if not self._awake:  # hops keep to the stream's clock, whatever the block size
                self._waiting, self._ready = (
                    self._silence[0, : begin % self._hop],
                    self._silence[:, begin % self._hop :],
                )
            self._awake = self._rings
        elif not self._awake:
            return
        self._waiting = np.concatenate((self._waiting, np.zeros(frames, np.float32) if send is None else send))
        done = 0
        while True:
            part = self._ready[:, : frames - done]
            mix[:, done : done + part.shape[1]] += part
            done += part.shape[1]
            self._ready = self._ready[:, part.shape[1] :]
            if done == frames:
                break
            self._ready = self._answer(min(len(self._waiting) // self._hop * HOP, MOST))
        if send is None:
            self._awake -= frames
            if self._awake <= 0:  # long inaudible, and on its way to the slow arithmetic of denormal numbers
                self._clear()

    def _answer(self, slow: int) -> np.ndarray:
        fast = slow * self._factor
        self._down.inlet[0, :fast], self._waiting = self._waiting[:fast], self._waiting[fast:]
        lines = self._network.run(self._down.convert(fast)[0])
        np.matmul(self._spread, lines, out=self._up.inlet[:, :slow])
        return self._up.convert(slow)

    def hush(self, samples: int) -> None:
        """Fade over these samples, which are fewer than a hop, and forget the rest."""
        tail = np.zeros_like(self._silence)
        self.add(None, tail[:, :samples])
        tail[:, :samples] *= fall(samples)
        self._clear()
        self._ready, self._awake = tail, self._hop


class Network:
    """Every delay loses as much as its length deserves, so all of the response lies on one exponential."""

    def __init__(self, rate: float, room: Room) -> None:
        chance, lines, diffusers = np.random.default_rng(16), np.arange(LINES), np.arange(DIFFUSERS)
        self._decay_samples = room.seconds * rate
        first = chance.permutation(_uneven(chance, LINES) * DIFFUSION[0]).astype(int)
        second = (_uneven(chance, DIFFUSERS) * DIFFUSION[1]).astype(int)
        self._source = Tape(1, DIFFUSION[0], MOST)
        self._source_taps = self._source.taps(0 * lines, first)
        self._diffuse = (_scatter(chance)[:DIFFUSERS] * self._left_after(first)).astype(np.float32)
        basis = _scatter(chance)
        inject = basis[:, :DIFFUSERS] * self._left_after(second)
        # Blends of the lines in which every diffuser has the same weight, so that no early echo stands out.
        blends = [_hadamard() @ basis.T, *(_scatter(chance) for _ in range(LINES, MAX_CHANNELS, LINES))]
        self.blends = np.vstack(blends).astype(np.float32)

        delays = (STEP * (LONGEST_LINE / STEP) ** _uneven(chance, LINES)).astype(int)
        treble = self._left_after(delays) ** (1 / np.interp(room.brightness, (0, 1), TREBLE_RING) - 1)
        late = _two_tap_share(treble, min(TREBLE_HZ / rate, CUTOFF))
        feedback = _scatter(chance) * self._left_after(delays)
        self._mix = np.hstack((feedback * (1 - late), feedback * late, inject)).astype(np.float32)
        self._loop = Tape(LINES + DIFFUSERS, LONGEST_LINE + 1, MOST)
        self._loop_taps = self._loop.taps(np.r_[lines, lines, LINES + diffusers], np.r_[delays, delays + 1, second])

        entering = np.sum(inject**2 @ self._diffuse**2) / LINES
        self.energy = float(entering / (1 - np.sum(feedback**2) / LINES))  # in a line, for a unit of it in the bass

    def _left_after(self, delays: np.ndarray) -> np.ndarray:
        return 10 ** (-3 * delays / self._decay_samples)

    def run(self, source: np.ndarray) -> np.ndarray:
        """(LINES, samples) of reverberation for at most MOST samples of source."""
        samples = len(source)
        self._source.advance(samples)[0] = source
        tracks = self._loop.advance(samples)
        np.matmul(self._diffuse, self._source.read(self._source_taps, samples, samples), out=tracks[LINES:])
        for start in range(0, samples, STEP):
            step = tracks[:LINES, start : start + STEP]
            np.matmul(self._mix, self._loop.read(self._loop_taps, samples - start, step.shape[1]), out=step)
        return tracks[:LINES]

    def clear(self) -> None:
        self._source.clear()
        self._loop.clear()


def _uneven(chance: np.random.Generator, count: int) -> np.ndarray:
    """Rising from 0 to 1 with no gaps and no pattern."""
    return (np.arange(count) + chance.random(count)) / count


def _hadamard() -> np.ndarray:
    """Loses nothing, and sends each line equally to all."""
    lines = np.arange(LINES)
    return (-1.0) ** np.bitwise_count(lines[:, None] & lines) / np.sqrt(LINES)


def _scatter(chance: np.random.Generator) -> np.ndarray:
    return chance.permutation(_hadamard()) * chance.choice((-1, 1), LINES) * chance.choice((-1, 1), (LINES, 1))


def _two_tap_share(gain: np.ndarray, frequency: float) -> np.ndarray:
    """The b for which (1 - b) x[n] + b x[n - 1] comes nearest to `gain` at `frequency`, in cycles a sample."""
    product = (1 - gain**2) / (2 - 2 * np.cos(2 * np.pi * frequency))
    return (1 - np.sqrt(np.maximum(1 - 4 * product, 0))) / 2


def _dulled(response: np.ndarray, rate: int, brightness: float) -> np.ndarray:
    corner = TONE_HZ[0] * (TONE_HZ[1] / TONE_HZ[0]) ** brightness
    one_pole = np.exp(-2 * np.pi * corner / rate * np.arange(len(response) // 4))
    return np.convolve(response, one_pole / one_pole.sum())
