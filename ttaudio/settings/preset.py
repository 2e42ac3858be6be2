"""The preset schema. A preset is a piece, and holds only music."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PrivateAttr, model_validator

from ttaudio.settings.named_files import file_within, files_within
from ttaudio.settings.scala import read_scala
from ttaudio.settings.schema import Table
from ttaudio.settings.sections import Form, Section
from ttaudio.settings.tuning import SCALES, Scale, spell_key
from ttaudio.settings.values import (
    PRINTABLE,
    Bar,
    Chords,
    FileName,
    MannerName,
    Name,
    Pitch,
    Register,
    ScaleSetting,
    Share,
    groups_of,
    is_scala,
)

VERSION = 1
MAX_AGENTS = 256


def _readable(version: int) -> int:
    if version != VERSION:
        raise ValueError(f"this ttaudio reads version {VERSION}; a later file needs a later ttaudio")
    return version


Version = Annotated[int, AfterValidator(_readable)]


class Clock(Table):
    tempo: float = Field(100, ge=20, le=300)
    """Beats a minute."""
    follow: bool = False
    """Follow a person's beat. Otherwise the tempo is fixed."""
    bar: Bar = 4
    """Beats in a bar, up to 32, or their groups, as in `[2, 2, 3]`."""
    swing: float = Field(0, ge=0, le=0.5)
    """How late every second step falls, as a share of a step. 0.33 is a triplet feel."""

    @property
    def groups(self) -> tuple[int, ...]:
        """A bar that is not grouped is one group."""
        return groups_of(self.bar)

    @property
    def beats(self) -> int:
        return sum(self.groups)


class Harmony(Table):
    key: Annotated[str, AfterValidator(spell_key)] = "D"
    """The home note."""
    scale: ScaleSetting = "pentatonic"
    """A scale's name, a list of cents above the key, or a Scala file in or below the preset's folder."""
    reference: float = Field(440, ge=380, le=480)
    """The pitch of A, in Hz."""
    chords: Chords = (1,)
    """The chords that the harmony moves through: each a degree of the scale, from 1, or a list of degrees."""
    bars: int = Field(4, ge=1, le=256)
    """Bars that each chord lasts."""
    follow: bool = False
    """Move to the key that a person plays in."""


class Paper(Table):
    """The constants of the 2015 model."""

    gain: float = Field(1.0, gt=0, le=1)
    """What a solo adds to its caller's presence. The paper prints 0.3."""
    every_step: bool = False
    """Learn on held steps too, as the paper prints."""
    decay: Share = 0.9
    """What presence is multiplied by at each step."""
    hold: int = Field(8, ge=0, le=1000)
    """Steps after a solo before presence decays."""
    discount: Share = 0.9
    """The critic's gamma."""
    rate: float = Field(0.1, ge=0, le=1)
    """The first learning rate."""
    rate_decay: Share = 0.1
    """The rate falls with learning steps to the minus this power."""
    spread: float = Field(0.05, ge=0, le=10)
    """Standard deviation of the first weights."""
    inhibition: float = Field(-30, ge=-1000, le=0)
    """The reflex's activation on a held step."""


class Learning(Table):
    learner: Literal["ensemble", "paper"] = "ensemble"
    """How the agents learn their turns."""
    pace: float = Field(1, gt=0, le=1)
    """How fast turns are learned. Lower it to hear order emerge slowly."""
    rehearsed: bool = False
    """The agents practise silently before the first sound."""
    identification: Literal["given", "acquired", "acoustic"] = "given"
    """Agents know each other's calls, or learn which pitches belong together, or do that from the dry mix."""
    miss: Share = 0
    """Chance that an agent fails to identify a solo."""
    earshot: float | None = Field(None, gt=0, le=1000, examples=[3.0])
    """Distance at which a call is heard half the time; the stage's radius is 1. Without it, all calls are heard."""
    paper: Paper = Paper()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.learner == "paper" and self.identification != "given":
            raise ValueError('the paper\'s agents must be told who is who. Use identification = "given"')
        if self.learner != "paper" and self.paper != Paper():
            raise ValueError("only the paper's learner has the paper's constants. Use learner = \"paper\" with them")
        return self

    @property
    def learns_when_held(self) -> bool:
        return self.learner == "paper" and self.paper.every_step


class Person(Table):
    """A member named in advance. A call must match everything that is given."""

    name: Name = Field(examples=["Ana"])
    """Their name in events and on the page."""
    pitches: Register | None = Field(None, examples=[(55, 80)])
    """Their register: lowest and highest pitch."""
    input: int | None = Field(None, ge=1, le=64, examples=[1])
    """Their input channel, from 1."""
    midi_port: Name | None = Field(None, examples=["Keystation"])
    """Part of their MIDI port's name."""
    midi_channel: int | None = Field(None, ge=1, le=16, examples=[1])
    """Their MIDI channel."""


class People(Table):
    manner: MannerName = "join"
    """The manner of each choir that has none of its own. With `converse`, the first answers and the others support."""
    patience: float = Field(20, ge=1, le=600)
    """Seconds after which unbroken sound becomes background."""
    partner: bool = False
    """In conversation, learn how each person wants to be answered."""
    cycle: str | None = Field(None, pattern=r"^[xX.]*[xX][xX.]*$", min_length=2, max_length=64, examples=["X..x..x."])
    """When interlocking, a cycle to learn until a person gives one: X an accent, x a stroke, . a rest."""
    voice: Name | None = Field(None, examples=["marimba"])
    """A patch that sounds a person's MIDI notes."""
    members: tuple[Person, ...] = Field((), max_length=32)


class Room(Table):
    reverb: Share = 0.25
    """How much of the sound is reverberation."""
    seconds: float = Field(2.2, ge=0.2, le=12)
    """How long the reverberation rings."""
    brightness: Share = 0.5
    """How much treble the reverberation keeps."""
    level: float = Field(0, ge=-40, le=12)
    """The piece's level in dB, before the limiter."""


class Choir(Table):
    agents: int = Field(4, ge=1, le=MAX_AGENTS)
    """How many agents take turns in it."""
    patch: Name = "marimba"
    """Their instrument."""
    samples: FileName | None = Field(None, examples=["my voice"])
    """A recording or a folder of them, in or below the preset's folder, which they play in place of a patch."""
    pitches: Register = (60, 84)
    """The register, shared out among the agents from low to high."""
    homes: tuple[Pitch, ...] = Field((), max_length=MAX_AGENTS, examples=[(60, 67)])
    """The middle of each agent's part of the register, agent by agent. Without it they are spread evenly."""
    spacing: float | None = Field(None, ge=0, le=103, examples=[6])
    """Semitones in each agent's part of the register. Without it, as many as lie between even homes."""
    mute: bool = False
    """The whole choir begins muted."""
    muted: tuple[Annotated[int, Field(ge=1, le=MAX_AGENTS)], ...] = Field((), max_length=MAX_AGENTS, examples=[(2,)])
    """Agents that begin muted, counted from 1 in this choir."""
    scale: ScaleSetting | None = Field(None, examples=["slendro"])
    """The choir's own scale, written like `harmony.scale`. It keeps it in every section."""
    steps: float = Field(4, ge=0.0625, le=12)
    """Steps in a beat."""
    reflex: int = Field(0, ge=0, le=64)
    """Steps that the agents hold back after a sound."""
    lengths: tuple[Annotated[int, Field(ge=1, le=64)], ...] = Field((1,), min_length=1, max_length=MAX_AGENTS)
    """Steps that a call holds the floor, agent by agent, repeating."""
    turns: tuple[Annotated[float, Field(ge=0.5, le=4)], ...] = Field((1,), min_length=1, max_length=MAX_AGENTS)
    """Turns that each agent wants in a round, agent by agent, repeating."""
    sustain: float = Field(1, ge=0.1, le=16)
    """How long a call sounds, as a multiple of its length."""
    strength: Share = 0.6
    """How hard the agents call."""
    accent: Share = 0.3
    """How much stronger a call is on a beat, and more so on the bar."""
    rests: float = Field(0, ge=0, le=0.9)
    """Chance that an agent takes a breath after its call, doubling its length."""
    wander: Share = 0.3
    """Chance that a call leaves the chord for a neighbouring note."""
    level: float = Field(0, ge=-40, le=12)
    """The choir's level in dB."""
    distance: float = Field(0.8, ge=0.1, le=1)
    """How far from the centre the agents stand; 1 is the edge of the stage."""
    company: Literal["always", "visited", "alone"] = "always"
    """Sing always, only while people are present, or only while nobody is."""
    manner: MannerName | None = Field(None, examples=["accompany"])
    """The choir's way with people. Without it, `people.manner`."""
    imitation: Share | None = Field(None, examples=[0.3])
    """Chance that an agent begins a figure in place of its own note. Without it, 0.5 with `material`, or else 0."""
    stray: Share = 0.15
    """How far the agents vary the figures that they sing. At 0 they keep to what they have heard."""
    material: tuple[FileName, ...] = Field((), max_length=32, examples=[("tune.mid",)])
    """MIDI files or recordings, in or below the preset's folder, that the agents learn from before they play."""

    @property
    def imitates(self) -> float:
        return (0.5 if self.material else 0.0) if self.imitation is None else self.imitation


class Controls(Table):
    """Where these controls stand as the piece begins."""

    volume: float = Field(0, ge=-60, le=6)
    """The volume in dB."""
    density: float = Field(1, ge=0.1, le=2)
    """How closely calls follow each other."""


class Preset(Table):
    version: Version = Field(examples=[VERSION])
    """The format's version."""
    about: str = Field("", max_length=500, pattern=PRINTABLE)
    """A line for `ttaudio presets` and the page."""
    duration: float = Field(180, ge=1, le=86_400)
    """Seconds that `render` gives without `--duration` or an input, if the form repeats."""
    clock: Clock = Clock()
    harmony: Harmony = Harmony()
    learning: Learning = Learning()
    people: People = People()
    room: Room = Room()
    controls: Controls = Controls()
    form: Form = Form()
    choirs: dict[Name, Choir] = Field(default_factory=lambda: {"choir": Choir()}, min_length=1, max_length=16)
    sections: tuple[Section, ...] = Field((), max_length=256)

    _name: str = PrivateAttr("preset")
    _folder: Path = PrivateAttr(default_factory=Path.cwd)
    _scales: dict[str, Scale] = PrivateAttr(default_factory=dict)  # Scala files, once read

    def __eq__(self, other: object) -> bool:
        """The same music, wherever it is kept."""
        return isinstance(other, Preset) and self.__dict__ == other.__dict__

    @property
    def name(self) -> str:
        """The stem of its file's name. A memory keeps each preset's agents under it."""
        return self._name

    @property
    def folder(self) -> Path:
        return self._folder

    def placed(
        self, *, name: str | None = None, folder: Path | None = None, scales: dict[str, Scale] | None = None
    ) -> Self:
        """The same music under another name, finding its files in another folder, or given its Scala files' scales."""
        copy = self.model_copy()
        copy._name, copy._folder = name or self._name, folder or self._folder
        copy._scales = scales or ({} if folder else self._scales)
        return copy

    def file(self, name: str) -> Path:
        """The absolute path of a file or folder that the preset names. It exists, in or below the preset's folder."""
        return file_within(self._folder, name)

    def files(self, name: str) -> list[Path]:
        """That file, or the visible files in and below that folder, in order of name."""
        return files_within(self._folder, name)

    def scale(self, setting: str | tuple[float, ...]) -> Scale:
        """The scale that one of its `scale` keys gives. A Scala file is read only once."""
        if isinstance(setting, tuple):
            return Scale.of_cents(setting)
        if setting in SCALES:
            return Scale(setting, SCALES[setting])
        if setting not in self._scales:
            self._scales[setting] = read_scala(self.file(setting))
        return self._scales[setting]

    @property
    def file_names(self) -> dict[str, str]:
        """Each file or folder that it names, by the setting that names it."""
        scales = {
            "harmony.scale": self.harmony.scale,
            **{f"choirs.{name}.scale": choir.scale for name, choir in self.choirs.items()},
            **{f"sections.{number}.scale": section.scale for number, section in enumerate(self.sections)},
        }
        names = {setting: str(scale) for setting, scale in scales.items() if is_scala(scale)}
        for name, choir in self.choirs.items():
            names |= {f"choirs.{name}.material.{number}": file for number, file in enumerate(choir.material)}
            if choir.samples:
                names[f"choirs.{name}.samples"] = choir.samples
        return names

    @property
    def agents(self) -> int:
        return sum(choir.agents for choir in self.choirs.values())

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.agents > MAX_AGENTS:
            raise ValueError(f"the choirs have {self.agents} agents in all. Lower their agents to {MAX_AGENTS} in all")
        if not (self.form.repeat or self.sections):
            raise ValueError("a form that plays once needs a section. Add [[sections]] with bars = 16")
        for number, section in enumerate(self.sections):
            for name in section.choirs:
                if name not in self.choirs:
                    raise ValueError(f"sections.{number} names the choir {name!r}. Use: {', '.join(self.choirs)}")
        return self
