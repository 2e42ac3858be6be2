"""Hears people in a microphone signal: onsets, calls and releases."""

from collections.abc import Collection
from math import log10

import numpy as np

from ttaudio.hearing.audio.ear import Ear
from ttaudio.hearing.audio.hops import Hops
from ttaudio.hearing.audio.mixer import Mixer
from ttaudio.hearing.heard import Heard, Source

NO_SIGNAL = 1e-12  # -120 dBFS
METER_FALL = 0.9  # a hop: 85 dB a second


class Listener:
    """Strictly causal, and with no gain or threshold to set.

    Channels count from 1. Those in `separate` are each a source of their own, and the rest are one source together.
    `speakers` is the number of loudspeaker channels whose echo is to be removed. After `patience` seconds, unbroken
    sound or chatter becomes background. Raising `sensitivity` (dB) admits sounds that stand less far over it.
    """

    def __init__(
        self, rate: int, channels: int, *, speakers: int = 0, patience: float = 20.0, separate: Collection[int] = ()
    ) -> None:
        self.sensitivity = 0.0
        self._rate, self._channels, self._speakers = rate, channels, speakers
        self._hops = Hops(rate, channels + speakers)
        together = [channel for channel in range(1, channels + 1) if channel not in separate]
        groups = sorted(filter(None, [together, *([channel] for channel in set(separate))]))
        self._ears = [
            (
                Mixer([channel - 1 for channel in group]),
                Ear(Source("audio", group[0]), self._hops.rate, speakers=speakers, patience=patience),
            )
            for group in groups
        ]
        self._position = 0
        self._power = 0.0

    @property
    def level(self) -> float:
        """Of all the channels together, in dBFS, before echo removal."""
        return 10 * log10(max(self._power, NO_SIGNAL))

    @property
    def pitch(self) -> float | None:
        """Of the note that is sounding."""
        return next((ear.pitch for _, ear in self._ears if ear.pitch is not None), None)

    def finish(self) -> list[Heard]:
        return [heard for _, ear in self._ears for heard in ear.finish(self._position / self._rate)]

    def hear(self, microphone: np.ndarray, speakers: np.ndarray | None = None) -> list[Heard]:
        """Takes any number of frames, as (frames, channels). How the stream is cut does not change what is heard."""
        if self._speakers:
            played = np.zeros((len(microphone), self._speakers), np.float32) if speakers is None else speakers
            microphone = np.concatenate([microphone, played], axis=1)
        heard = []
        for hop in self._hops.cut(microphone):
            self._position += self._hops.frames
            inputs, outputs = hop[: self._channels], hop[self._channels :]
            self._power = max(METER_FALL * self._power, float(np.vdot(inputs, inputs)) / hop.shape[1])
            for mixer, ear in self._ears:
                heard += ear.hear(self._position / self._rate, mixer.mix(inputs), outputs, self.sensitivity)
        return heard
