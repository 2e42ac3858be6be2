"""The key, the scale and the chord of the moment."""

from bisect import bisect
from functools import lru_cache
from math import ceil, floor, log2

from ttaudio.percepts.key import KeyFinder
from ttaudio.settings.preset import Preset
from ttaudio.settings.sections import Section
from ttaudio.settings.tuning import KEYS, Scale

IN_TUNE = 0.02  # semitones; MIDI notes say nothing about tuning
TRIAD = 0, 3.6, 7  # a chord is the scale's nearest notes to these, above its root
MIDDLE = 60  # a scale that does not repeat at the octave is built from its key note above middle C
SLACK = 1e-6  # semitones of rounding at the edge of a register
LOWEST, HIGHEST = 12, 115

Chord = int | tuple[int, ...]  # degrees, from 1
Notes = list[tuple[float, bool]]


class Tonality:
    """What all the choirs share."""

    def __init__(self, preset: Preset) -> None:
        self.key, self.reference = KEYS.index(preset.harmony.key), preset.harmony.reference
        self.detuning = 0.0  # a singer's, in semitones
        self._chords: tuple[Chord, ...] = ()
        self.enter(preset, Section())

    @property
    def home(self) -> float:
        """The home note in the lowest octave, as it sounds."""
        return self.key + self.transpose + self.detuning + self._sharp

    @property
    def middle(self) -> float:
        """The home note that the scale is built from."""
        return MIDDLE + self.home

    @property
    def _sharp(self) -> float:
        return 12 * log2(self.reference / 440)

    def enter(self, preset: Preset, section: Section) -> None:
        self.scale = preset.scale(section.scale or preset.harmony.scale)
        self.transpose, self._bars_each = section.transpose, section.chord_bars or preset.harmony.bars
        chords = section.chords or preset.harmony.chords
        if section.chords or chords != self._chords:
            self._chords, self.chord, self.bars = chords, chords[0], 0

    def next_bar(self) -> None:
        self.chord = self._chords[self.bars // self._bars_each % len(self._chords)]
        self.bars += 1

    def come_home(self) -> None:
        self.chord = next((chord for chord in self._chords if isinstance(chord, tuple) and chord[0] == 1), 1)

    def follow(self, people: KeyFinder) -> None:
        """Sound in the people's key and tuning, whatever the form's transposition."""
        sounding = people.key(self.scale.steps, (self.key + self.transpose) % 12)
        self.key = (sounding - self.transpose) % 12
        self.detuning = people.detuning - self._sharp if abs(people.detuning) > IN_TUNE else 0.0


class Harmony:
    """One choir's notes. With a scale of its `own`, its chord is its nearest notes to the piece's."""

    def __init__(self, tonality: Tonality, own: Scale | None = None) -> None:
        self._tonality, self.own = tonality, own
        self._for: object = None
        self._notes: Notes = []
        self._rising: list[float] = []
        self._chord: list[float] = []
        self._roots: set[float] = set()

    @property
    def home(self) -> float:
        return self._tonality.home

    def notes(self) -> Notes:
        """Every pitch of the scale, rising, and whether it is in the chord. A new list when the harmony has moved."""
        tonality = self._tonality
        if self._for != (moment := (tonality.home, tonality.chord, tonality.scale, self.own)):
            self._for = moment
            degrees, pitches = _degrees(tonality.scale, tonality.chord), _pitches(tonality.scale, tonality.middle)
            chord = {pitch for pitch, degree in pitches.items() if degree in degrees}
            self._roots = {pitch for pitch in chord if pitches[pitch] == degrees[0]}
            rising = list(_pitches(self.own, tonality.middle) if self.own else pitches)
            if self.own:
                chord, self._roots = ({_nearest(rising, pitch) for pitch in some} for some in (chord, self._roots))
            self._notes = [(pitch, pitch in chord) for pitch in rising]
            self._rising, self._chord = rising, sorted(chord) or rising
        return self._notes

    def is_root(self, pitch: float) -> bool:
        self.notes()
        return pitch in self._roots

    def nearest(self, pitch: float, *, in_chord: bool = False) -> float:
        self.notes()
        return _nearest(self._chord if in_chord else self._rising, pitch)

    def between(self, low: float, high: float) -> Notes:
        return self.notes()[bisect(self._rising, low - SLACK) : bisect(self._rising, high + SLACK)]


def _degrees(scale: Scale, chord: Chord) -> list[int]:
    """From 0, the root first."""
    steps, period = scale.steps, scale.period
    if isinstance(chord, tuple):
        return [(degree - 1) % len(steps) for degree in chord]
    stretch = max(period / 12, 1)  # or a wide period would have its chord all at one end
    aims = (steps[(chord - 1) % len(steps)] + above * stretch for above in TRIAD)
    return [
        min(range(len(steps)), key=lambda i: abs((steps[i] - aim + period / 2) % period - period / 2)) for aim in aims
    ]


@lru_cache(maxsize=32)
def _pitches(scale: Scale, key: float) -> dict[float, int]:
    """Rising, each with its degree."""
    periods = range(floor((LOWEST - key) / scale.period), ceil((HIGHEST - key) / scale.period) + 1)
    pitches = ((key + scale.period * n + step, degree) for n in periods for degree, step in enumerate(scale.steps))
    return {pitch: degree for pitch, degree in pitches if LOWEST <= pitch <= HIGHEST}


def _nearest(rising: list[float], pitch: float) -> float:
    above = bisect(rising, pitch)
    return min(rising[max(above - 1, 0) : above + 1], key=lambda note: abs(note - pitch))
