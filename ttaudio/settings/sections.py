"""A preset's form: its sections, whether they come round, and how the piece ends."""

from typing import Self

from pydantic import Field, model_validator

from ttaudio.settings.schema import Table
from ttaudio.settings.values import PRINTABLE, Bar, Chords, Level, MannerName, ScaleSetting, Share


class Form(Table):
    repeat: bool = True
    """The sections come round. Otherwise they play once, and the piece ends."""
    wait: float | None = Field(None, ge=0, le=86_400, examples=[30])
    """The most seconds that a section waits for a person. Without it, one in `bars` never waits, and others always."""
    ending: float | None = Field(None, ge=0, le=600, examples=[8])
    """Seconds that the ending takes. Without it, 14, or a sixth of a short piece."""
    ritardando: float = Field(0.78, ge=0.25, le=1)
    """The multiple of the tempo that the ending has slowed to by the last call. 1 keeps the tempo."""
    curve: float = Field(1, ge=0.25, le=4)
    """The ritardando's shape: 1 slows evenly, 2 or more late, and less than 1 early."""
    diminuendo: float = Field(0.7, ge=0.1, le=1)
    """The multiple of every call's strength that the ending has softened to by then."""


class Section(Table):
    """A section's changes last until it ends. What it leaves out is as the rest of the preset gives it."""

    name: str = Field("", max_length=60, pattern=PRINTABLE, examples=["dawn"])
    """Its name in events and on the page."""
    seconds: float = Field(60, ge=1, le=86_400)
    """How long it lasts, to the next bar line."""
    bars: int | None = Field(None, ge=1, le=10_000, examples=[8])
    """How many bars it lasts, in place of `seconds`."""
    tempo: float | None = Field(None, ge=20, le=300, examples=[120])
    """Its own tempo, from its first beat."""
    speed: float = Field(1, ge=0.25, le=4)
    """A multiple of the tempo, reached gradually."""
    bar: Bar | None = Field(None, examples=[(3, 2)])
    """Its own metre, written like `clock.bar`."""
    scale: ScaleSetting | None = Field(None, examples=["phrygian"])
    """Its own scale, written like `harmony.scale`."""
    chords: Chords | None = Field(None, examples=[(1, 4)])
    """Its own chords, which begin with it."""
    chord_bars: int | None = Field(None, ge=1, le=256, examples=[2])
    """Bars that each chord lasts, in place of `harmony.bars`."""
    transpose: int = Field(0, ge=-11, le=11)
    """Semitones by which the key moves. The agents keep their registers."""
    strength: float = Field(1, ge=0.1, le=2)
    """A multiple of every call's strength, reached gradually."""
    density: float = Field(1, ge=0.125, le=4)
    """How closely calls follow each other. At 0.5 each is twice as long."""
    present: dict[str, Share] = Field(default_factory=dict, examples=[{"birds": 0.5}])
    """The share of each named choir that sings. A choir that is not named sings in full."""
    level: dict[str, Level] = Field(default_factory=dict, examples=[{"birds": -6}])
    """Each named choir's level in dB, in place of its own."""
    manner: dict[str, MannerName] = Field(default_factory=dict, examples=[{"birds": "accompany"}])
    """Each named choir's manner, in place of its own."""
    forget: tuple[str, ...] = Field((), examples=[("birds",)])
    """Choirs that forget their turns as it begins."""

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if self.bars and self.seconds != Section.model_fields["seconds"].default:
            raise ValueError("it has both bars and seconds. Keep one of them")
        return self

    @property
    def choirs(self) -> tuple[str, ...]:
        """Those that it names."""
        return *self.present, *self.level, *self.manner, *self.forget

    def among(self, choirs: dict[str, int]) -> Self:
        """The section with only these choirs."""
        shares: dict[str, dict] = {"present": self.present, "level": self.level, "manner": self.manner}
        kept = {key: {name: table[name] for name in table if name in choirs} for key, table in shares.items()}
        return self.model_copy(update={**kept, "forget": tuple(name for name in self.forget if name in choirs)})
