"""The whole chain for one source: rumble filter, echo removal, measurements, decisions."""

from collections.abc import Iterator
from dataclasses import replace
from math import cos, exp, inf, pi

import aubio
import numpy as np

from ttaudio.hearing.audio.chroma import Chroma
from ttaudio.hearing.audio.echo import Echo
from ttaudio.hearing.audio.frames import AUDIBLE, Frame, Frames
from ttaudio.hearing.audio.gate import Gate
from ttaudio.hearing.audio.hops import RATE, hops
from ttaudio.hearing.audio.notes import Notes
from ttaudio.hearing.audio.patience import Patience
from ttaudio.hearing.audio.spectrum import Spectrum
from ttaudio.hearing.heard import Heard, Source

RUMBLE = 45  # Hz
RINGING = 0.5  # seconds after a release in which the room is not yet itself
DROPOUT = hops(0.5)  # exact zeros for longer than this are silence, not a fault
ASLEEP = hops(1.5)  # by now more zeros change nothing
CLICK = hops(0.065)  # that of a mute switch is in the spectrum for so long
WAKING = hops(0.03)  # a sound card may begin with a few empty blocks


class Ear:
    def __init__(self, source: Source, rate: float, *, speakers: int, patience: float) -> None:
        self._filter = _high_pass(RUMBLE)
        self._echo = Echo(speakers) if speakers else None
        self._spectrum = Spectrum(1)
        self._frames = Frames(rate)
        self._notes = Notes(source)
        self._patience = Patience(patience)
        self._source, self._chroma = source, Chroma(rate)
        self._weights: tuple[tuple[float, ...], tuple[float, ...]] | None = None
        self._call: Heard | None = None
        self._sounded = -inf
        self._gate, self._awake, self._clicking = Gate(), False, 0

    @property
    def pitch(self) -> float | None:
        return self._notes.note.pitch if self._notes.sounding else None

    def hear(self, now: float, hop: np.ndarray, speakers: np.ndarray, sensitivity: float) -> list[Heard]:
        notes = self._notes
        frame = self._measure(hop, speakers, now - self._sounded < RINGING, sensitivity)
        heard = notes.hear(now, frame)
        if self._weights and notes.sounding:
            chroma, bass = self._weights
            heard.append(
                Heard("chroma", now, now, self._source, None, notes.strength(frame.level), chroma=chroma, bass=bass)
            )
        self._weights = None
        if notes.sounding:
            self._sounded = now
        if lasted := self._patience.outlasted(now, notes, frame.estimate.pitch):
            self._frames.background.absorb(lasted)
            self._sounded = -inf
            if notes.sounding:
                heard.append(notes.release(now, now))
        return [each for one in heard for each in self._noted(one)]

    def finish(self, now: float) -> list[Heard]:
        return [*self._noted(self._notes.release(now, now))] if self._notes.sounding else []

    def _noted(self, heard: Heard) -> Iterator[Heard]:
        if heard.kind in ("call", "release"):
            if call := self._call:
                pitches, duration = () if call.pitch is None else (call.pitch,), max(0.01, heard.time - call.time)
                yield replace(call, kind="note", known_at=heard.known_at, duration=duration, pitches=pitches)
            self._call = heard if heard.kind == "call" else None
        yield heard

    def _measure(self, hop: np.ndarray, speakers: np.ndarray, somebody: bool, sensitivity: float) -> Frame:
        self._gate.hear(bool(hop.any()))
        zeros = self._gate.zeros
        if zeros > ASLEEP and not self._echo:
            return Frame()
        if not zeros:
            hop = self._filter(hop)
        if self._echo:
            hop = self._echo.cancel(hop, 0 * speakers if self._gate.found else speakers)
        self._spectrum.push(hop)
        samples, power, echo = self._spectrum.samples[0], self._spectrum.power()[0], None
        if self._echo:
            samples = self._echo.clearer(samples)
            power, echo = self._echo.residue(power, self._notes.sounding)
        fault = zeros > 0 and self._is_fault(zeros)
        self._clicking = CLICK if fault and zeros >= DROPOUT else self._clicking - 1
        if fault or self._clicking > 0:
            self._notes.abandon()
            return Frame()
        self._awake = True
        frame = self._frames.measure(samples, power, echo, somebody=somebody, sensitivity=sensitivity)
        if self._chroma.push(hop) and self._notes.sounding and frame.over > AUDIBLE:
            self._weights = self._chroma.measure(power, self._frames.background.floor, echo)
        return frame

    def _is_fault(self, zeros: int) -> bool:
        """Zeros from a microphone are a dropout, a mute or a file's end: not a click, and not how quiet the room is."""
        if not self._awake:
            return zeros < WAKING
        return (zeros < DROPOUT or self._gate.was_open) and self._frames.background.hisses


def _high_pass(hertz: float) -> aubio.digital_filter:
    """Second order, Butterworth poles."""
    angle = 2**0.5 * pi * hertz / RATE
    radius = exp(-angle)
    high_pass = aubio.digital_filter(3)
    high_pass.set_biquad(radius, -2 * radius, radius, -2 * radius * cos(angle), radius**2)
    return high_pass
