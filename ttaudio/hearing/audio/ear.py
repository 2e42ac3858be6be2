"""The whole chain for one source: rumble filter, echo removal, measurements, decisions."""

from dataclasses import replace
from math import cos, exp, inf, pi

import aubio
import numpy as np

from ttaudio.hearing.audio.belief import Belief
from ttaudio.hearing.audio.calls import Calls
from ttaudio.hearing.audio.chords import Chords
from ttaudio.hearing.audio.chroma import Chroma
from ttaudio.hearing.audio.echo import Echo
from ttaudio.hearing.audio.frames import AUDIBLE, Frame, Frames
from ttaudio.hearing.audio.gate import Gate
from ttaudio.hearing.audio.hops import RATE, hops
from ttaudio.hearing.audio.notes import Notes, Settled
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
        self._source = source
        self._filter = _high_pass(RUMBLE)
        self._echo = Echo(speakers) if speakers else None
        self._spectrum = Spectrum(1)
        self._frames, self._chords, self._chroma = Frames(rate), Chords(rate), Chroma(rate)
        self._calls = Calls(source, lambda seconds: self._chords.pitches(seconds, 0))
        self._notes = Notes(self._chords)
        self._belief = Belief()
        self._patience = Patience(patience)
        self._weights: tuple[tuple[float, ...], tuple[float, ...]] | None = None
        self._sounded = -inf
        self._gate, self._awake, self._clicking = Gate(), False, 0

    @property
    def pitch(self) -> float | None:
        return self._calls.note.pitch if self._calls.sounding else None

    def hear(self, now: float, hop: np.ndarray, speakers: np.ndarray, sensitivity: float) -> list[Heard]:
        calls, self._weights = self._calls, None
        frame = self._measure(hop, speakers, now - self._sounded < RINGING, sensitivity)
        heard = [each for decided in calls.hear(now, frame) for each in self._with_notes(decided, frame)]
        if lasted := self._patience.outlasted(now, calls, frame.estimate.pitch):
            self._frames.background.absorb(lasted)
            self._sounded = -inf
            if calls.sounding:
                self._notes.end(now, now)  # what has become background was no note
                heard.append(calls.release(now, now))
        if calls.sounding:
            self._sounded = now
            heard += self._judged(self._notes.hear(now, frame, ringing=calls.ringing))
            if self._weights:
                (chroma, bass), strength = self._weights, calls.strength(frame.level)
                heard.append(Heard("chroma", now, now, self._source, strength=strength, chroma=chroma, bass=bass))
        return heard

    def finish(self, now: float) -> list[Heard]:
        return self._with_notes(self._calls.release(now, now), Frame()) if self._calls.sounding else []

    def _with_notes(self, heard: Heard, frame: Frame) -> list[Heard]:
        if heard.kind == "call":
            self._notes.call(heard)
            return [self._belief.call(heard, frame)]
        if heard.kind == "release":
            return [*self._judged(self._notes.end(heard.time, heard.known_at)), heard]
        return [heard]

    def _judged(self, notes: list[Settled]) -> list[Heard]:
        heard = []
        for note, points in notes:
            if note.pitch is not None:
                note = replace(note, strength=self._calls.strength(max(point.frame.level for point in points)))
            heard.append(self._belief.note(note, points))
        return heard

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
        self._chords.push(hop)
        samples, power, echo = self._spectrum.samples[0], self._spectrum.power()[0], None
        if self._echo:
            samples = self._echo.clearer(samples)
            power, echo = self._echo.residue(power, self._calls.sounding)
        fault = zeros > 0 and self._is_fault(zeros)
        self._clicking = CLICK if fault and zeros >= DROPOUT else self._clicking - 1
        if fault or self._clicking > 0:
            self._calls.abandon()
            return Frame()
        self._awake = True
        frame = self._frames.measure(samples, power, echo, somebody=somebody, sensitivity=sensitivity)
        if self._chroma.push(hop) and self._calls.sounding and frame.over > AUDIBLE:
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
