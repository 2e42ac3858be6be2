"""Hears people in a microphone signal: onsets, pitched calls and releases."""

from collections.abc import Collection

import aubio
import numpy as np

from ttaudio.hearing.heard import Heard, Source


class Listener:
    """A first listener: a level gate over the noise floor, and aubio's pitch once it holds still."""

    def __init__(
        self, rate: int, channels: int, *, speakers: int = 0, patience: float = 20.0, separate: Collection[int] = ()
    ) -> None:
        self.sensitivity, self.level = 0.0, -120.0
        self.pitch: float | None = None
        self._rate, self._hop = rate, 2 ** round(np.log2(rate / 187.5))
        self._detect = aubio.pitch("yinfast", 8 * self._hop, self._hop, rate)
        self._detect.set_unit("midi")
        self._detect.set_silence(-120)
        self._waiting = np.zeros(0, np.float32)
        self._hops, self._floor, self._peak, self._last, self._steady = 0, -50.0, -120.0, 0.0, 0
        self._began: float | None = None

    def hear(self, microphone: np.ndarray, speakers: np.ndarray | None = None) -> list[Heard]:
        self._waiting = np.r_[self._waiting, np.nan_to_num(microphone, posinf=0, neginf=0).sum(axis=1)]
        heard = []
        while len(self._waiting) >= self._hop:
            heard += self._step(self._waiting[: self._hop].astype(np.float32))
            self._waiting = self._waiting[self._hop :]
        return heard

    def _step(self, hop: np.ndarray) -> list[Heard]:
        self._hops += 1
        now, source, heard = self._hops * self._hop / self._rate, Source("audio"), []
        self.level = float(10 * np.log10(np.mean(hop**2) + 1e-12))
        self._floor = max(-90, min(self._floor + 0.01, self.level))
        self._peak = max(self._peak - 0.8, self.level)
        pitch = float(self._detect(hop)[0])
        self._steady = self._steady + 1 if pitch > 24 and abs(pitch - self._last) < 0.2 else 0
        self._last, over = pitch, self._peak - self._floor + self.sensitivity
        if self._began is None and over > 15:
            self._began = now
            heard.append(Heard("onset", now, now, source))
        elif self._began is not None and over < 9:
            self._began = self.pitch = None
            heard.append(Heard("release", now, now, source))
        elif self._began is not None and self._steady >= 4 and abs(pitch - (self.pitch or 0)) > 0.8:
            time, self.pitch = self._began if self.pitch is None else now - 0.03, pitch
            heard.append(Heard("call", time, now, source, pitch, min(1.0, over / 50)))
        return heard
