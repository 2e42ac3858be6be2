"""The key, the scale and the chord of the moment."""

from math import log2

from ttaudio.percepts.key import KeyFinder
from ttaudio.settings import preset
from ttaudio.settings.tuning import KEYS, SCALES

IN_TUNE = 0.02  # semitones; MIDI notes say nothing about tuning
TRIAD = 0, 3.6, 7  # a chord is the scale's nearest notes to these, above its root


class Harmony:
    def __init__(self, settings: preset.Harmony) -> None:
        self.settings, self.scale = settings, SCALES[settings.scale]
        self.key, self.reference = KEYS.index(settings.key), settings.reference
        self.transpose = 0  # the form's
        self.detuning = 0.0  # a singer's, in semitones
        self.root = settings.chords[0] - 1
        self._bars = 0
        self._for: tuple[float, int] | None = None
        self._notes: list[tuple[float, bool]] = []

    @property
    def home(self) -> float:
        """The home note in the lowest octave, as it sounds."""
        return self.key + self.transpose + self.detuning + self._sharp

    @property
    def _sharp(self) -> float:
        return 12 * log2(self.reference / 440)

    def next_bar(self) -> None:
        chords = self.settings.chords
        self.root = chords[self._bars // self.settings.bars % len(chords)] - 1
        self._bars += 1

    def follow(self, people: KeyFinder) -> None:
        """Sound in the people's key and tuning, whatever the form's transposition."""
        sounding = people.key(self.scale, (self.key + self.transpose) % 12)
        self.key = (sounding - self.transpose) % 12
        self.detuning = people.detuning - self._sharp if abs(people.detuning) > IN_TUNE else 0.0

    def notes(self) -> list[tuple[float, bool]]:
        """Every pitch of the scale, rising, and whether it is in the chord. A new list when the harmony has moved."""
        if self._for != (self.home, self.root):
            self._for = self.home, self.root
            root = self.scale[self.root % len(self.scale)]
            chord = {min(self.scale, key=lambda note: abs((note - root - above + 6) % 12 - 6)) for above in TRIAD}
            notes = [(self.home + 12 * octave + note, note in chord) for octave in range(-1, 11) for note in self.scale]
            self._notes = [note for note in notes if 12 <= note[0] <= 115]
        return self._notes

    def is_root(self, pitch: float) -> bool:
        return abs((pitch - self.home - self.scale[self.root % len(self.scale)] + 6) % 12 - 6) < 0.01

    def nearest(self, pitch: float, *, in_chord: bool = False) -> float:
        notes = (note for note, chord in self.notes() if chord or not in_chord)
        return min(notes, key=lambda note: abs(note - pitch))
