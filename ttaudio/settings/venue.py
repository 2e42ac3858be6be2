"""The venue schema. A venue is a place: its devices, loudspeakers, latencies, controllers and hours."""

import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_config_path
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from ttaudio.paths import replacing
from ttaudio.settings.clock_times import minutes
from ttaudio.settings.preset import MAX_AGENTS, VERSION, Version
from ttaudio.settings.schema import Table, read_toml, validate

MAX_CHANNELS = 64


def host_and_port(address: str) -> tuple[str, int]:
    """`9000`, `lights.local:9000` or `[::1]:9000`. Without a host it is this machine."""
    host, _, port = address.rpartition(":")
    if not (port.isdecimal() and 0 < int(port) < 65_536):
        raise ValueError("it should be PORT or HOST:PORT, with a port from 1 to 65535")
    return host.strip("[]") or "127.0.0.1", int(port)


def _readable_by(parse: Any) -> AfterValidator:
    def check(text: str) -> str:
        parse(text)
        return text

    return AfterValidator(check)


def _distinct(channels: tuple[int, ...]) -> tuple[int, ...]:
    if len(set(channels)) < len(channels):
        raise ValueError("each channel should appear once")
    return channels


def _senders(text: str) -> None:
    try:
        ip_network(text)
    except ValueError as error:
        raise ValueError("it should be a numeric address, or a network such as 192.168.1.0/24") from error


Metres = Annotated[float, Field(ge=-1000, le=1000)]
Channels = Annotated[tuple[Annotated[int, Field(ge=1, le=MAX_CHANNELS)], ...], AfterValidator(_distinct)]
MidiChannel = Annotated[int, Field(ge=1, le=16)]
Address = Annotated[str, Field(coerce_numbers_to_str=True), _readable_by(host_and_port)]
Offset = Annotated[float, Field(ge=-1, le=1)]
Spans = Annotated[
    tuple[Annotated[str, _readable_by(minutes)], ...],
    BeforeValidator(lambda spans: [spans] if isinstance(spans, str) else spans),
]


class Space(Table):
    channels: int = Field(2, ge=1, le=MAX_CHANNELS)
    """Loudspeakers, if no positions are given: 1 is mono, 2 is stereo, more make a ring, clockwise from front left."""
    loudspeakers: tuple[tuple[Metres, Metres], ...] = Field((), max_length=MAX_CHANNELS, examples=[[[-2, 3], [2, 3]]])
    """Each loudspeaker's position in metres, in channel order: x to the right and y to the front."""
    one_each: bool = False
    """Each agent has one loudspeaker to itself, as far as they go round."""

    @model_validator(mode="after")
    def _one_count(self) -> Self:
        if "channels" in self.model_fields_set and self.channels != self.count:
            raise ValueError(f"it has {self.channels} channels but {self.count} positions. Give one position for each")
        return self

    @property
    def count(self) -> int:
        return len(self.loudspeakers) or self.channels


class Audio(Table):
    output: str | None = Field(None, examples=["Scarlett"])
    """Part of the sound card's name, or `page` to sound only on the page. Without it, the system's default."""
    outputs: Channels = Field((), examples=[[3, 4]])
    """The card's output for each loudspeaker, from 1. Without it, the first ones."""
    input: str | None = Field(None, examples=["Scarlett"])
    """Part of the microphone's device name; "" is the card's own input or the default. Without it, none is opened."""
    inputs: Channels = Field((), examples=[[3]])
    """The inputs to listen to, from 1. Without it, the first two."""
    rate: int | None = Field(None, ge=8000, le=192_000, examples=[48_000])
    """Sample rate in Hz. Without it, 48000 or what the card needs."""
    block: int = Field(256, ge=32, le=4096)
    """Frames in a block. Fewer answer sooner; more take less of the processor."""
    cushion: float | None = Field(None, ge=0, le=0.5, examples=[0.02])
    """Seconds of sound made ahead of the card, so that a slow block is not a dropout. They add to the latency. Without
    it, 0.02; with a microphone or MIDI in, 0.01, and 0.0008 more for each echo past two that is removed. There is then
    none if MIDI sounds through `people.voice`, on a desktop's sound server, or on a card with a long buffer."""
    echo: bool = True
    """Remove the loudspeakers' sound from the microphone. Turn it off for headphones or a line input."""


class Controller(Table):
    """A knob, pedal, pad or key that works a control. `--learn` writes these."""

    control: str = Field(examples=["volume"])
    """The control's name."""
    kind: Literal["cc", "note", "program"] = "cc"
    """The kind of MIDI message."""
    channel: MidiChannel = 1
    """Its MIDI channel."""
    number: int = Field(ge=0, le=127, examples=[7])
    """Its controller, note or program number."""
    value: float | None = Field(None, ge=-MAX_AGENTS, le=1000, examples=[3])
    """The value that a press sets, such as the agent to mute. Without it, a knob sweeps the control's range."""
    target: str | None = Field(None, min_length=1, max_length=1000, examples=["duet"])
    """The piece, section or choir that the control is for."""
    hold: bool = False
    """A switch is on while this is down, as suits a latching pedal. Otherwise each press flips it."""


class Midi(Table):
    input: str | None = Field(None, examples=["Keystation"])
    """Part of the name of the ports to listen to; "" is all of them. Without it, none."""
    output: str | None = Field(None, examples=["Minilogue"])
    """Part of the name of the port that gets the agents' notes; "" is a port of ttaudio's own. Without it, none."""
    channel_per: Literal["agent", "choir"] = "agent"
    """Who has a channel to themselves, as far as the channels go round."""
    channels: tuple[MidiChannel, ...] = Field((1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16), min_length=1)
    """The channels to send on. 10 is left out because General MIDI keeps it for drums."""
    bend: float = Field(2, ge=0, le=96)
    """The synth's pitch-bend range in semitones. 0 sends no bends."""
    clock_in: bool = False
    """Follow MIDI clock, start and stop from the input."""
    clock_port: str = Field("", examples=["Live"])
    """Part of the name of the only port whose clock is followed. Without it, the port that last sent Start."""
    clock_out: bool = False
    """Send MIDI clock, start and stop to the output."""
    controllers: tuple[Controller, ...] = Field((), max_length=512)


class Osc(Table):
    output: Address | None = Field(None, examples=["127.0.0.1:9000"])
    """Where events are sent, as HOST:PORT."""
    input: Address | None = Field(None, examples=["9001"])
    """Where controls and calls are received: a PORT on loopback, or HOST:PORT."""
    allow: tuple[Annotated[str, _readable_by(_senders)], ...] = Field((), examples=[["192.168.1.20"]])
    """The addresses or networks that may send, beside this machine. Needed when `input` is not on loopback."""


class Latency(Table):
    audio: Offset = 0
    """Seconds that the loudspeakers sound later than the card reports. Notes, clocks, Link and OSC allow for it."""
    midi: Offset = 0
    """Seconds added to the time of MIDI notes. Below 0, for a slow synth, the sound is held back to match."""
    clock: float = Field(0, ge=-0.05, le=1)
    """Seconds added to the time of MIDI clock out."""
    osc: Offset = 0
    """Seconds added to the time of OSC events. Below 0 the sound is held back to match."""
    sync: Offset = 0
    """Seconds that the agents play behind Link or MIDI clock in. Below 0 they play ahead."""


class Hours(Table):
    """When `gallery` sounds, in local time. A day with `[]` is closed. Without any hours it never closes."""

    daily: Spans | None = Field(None, examples=[["10:00-18:00"]])
    """The hours of each day that has none of its own; without it, those days are closed. Hours may cross midnight."""
    monday: Spans | None = Field(None, examples=[["10:00-18:00"]])
    """Monday's hours."""
    tuesday: Spans | None = Field(None, examples=[["10:00-18:00"]])
    """Tuesday's hours."""
    wednesday: Spans | None = Field(None, examples=[["10:00-18:00"]])
    """Wednesday's hours."""
    thursday: Spans | None = Field(None, examples=[["10:00-18:00"]])
    """Thursday's hours."""
    friday: Spans | None = Field(None, examples=[["10:00-18:00"]])
    """Friday's hours."""
    saturday: Spans | None = Field(None, examples=[["10:00-18:00"]])
    """Saturday's hours."""
    sunday: Spans | None = Field(None, examples=[["10:00-18:00"]])
    """Sunday's hours."""
    closed: tuple[date, ...] = Field((), examples=[["2030-12-25"]])
    """Dates on which it does not open."""
    fade: float = Field(10, ge=0.1, le=600)
    """Seconds that the sound takes to come in at opening and to go at closing."""


class Venue(Table):
    version: Version = Field(examples=[VERSION])
    """The format's version."""
    ceiling: float = Field(-1, ge=-60, le=-1)
    """The limiter's ceiling in dBFS. No control can pass it."""
    volume: float | None = Field(None, ge=-60, le=6, examples=[-6])
    """The volume in dB with which `play` and `gallery` begin. A gallery keeps any later change until this is edited."""
    sensitivity: float | None = Field(None, ge=-20, le=20, examples=[3])
    """The microphone's sensitivity in dB, set and kept in the same way."""
    round_trip: float = Field(0, ge=0, le=1, examples=[0.02])
    """Seconds from the output back to the input, as `soundcheck` measures it."""
    round_trip_block: int | None = Field(None, ge=32, le=4096, examples=[256])
    """The block size at which `round_trip` was measured. At another, it is estimated. Without it, `audio.block`."""
    link: bool = False
    """Join the Ableton Link session on the local network."""
    link_start_stop: bool = False
    """Start and stop with the Link peers that share theirs."""
    space: Space = Space()
    audio: Audio = Audio()
    midi: Midi = Midi()
    osc: Osc = Osc()
    latency: Latency = Latency()
    hours: Hours = Hours()


def default_venue_path() -> Path:
    return user_config_path("ttaudio") / "venue.toml"


def load_venue(path: Path | None) -> Venue:
    return validate(Venue, read_toml(path), path) if path else Venue(version=VERSION)


def local_venue(path: Path | None, changes: Mapping[str, Any]) -> Venue:
    """The venue of a live command: the named file or else the user's own, with dotted keys changed."""
    if path is None and default_venue_path().exists():
        path = default_venue_path()
    loaded = load_venue(path)
    data = loaded.model_dump(exclude_unset=True)
    if loaded.round_trip:
        data.setdefault("round_trip_block", loaded.audio.block)
    _change(data, changes)
    return validate(Venue, data, "the options")


def check_setting(key: str, value: Any) -> None:
    """Raises ValueError, with the cause alone, unless a venue could have this value at this dotted key."""
    data = {"version": VERSION}
    _change(data, {key: value})
    try:
        Venue.model_validate(data)
    except ValidationError as failure:
        raise ValueError(failure.errors()[0]["msg"].removeprefix("Value error, ").replace("Input", "it")) from failure


def update_venue(path: Path, changes: Mapping[str, Any]) -> None:
    """Set dotted keys, such as `audio.output`, in a venue file, making it if need be. Comments and layout are kept."""

    def edit(text: str) -> str:
        import tomlkit  # a render starts sooner without it

        document = tomlkit.parse(text)
        _change(document, changes)
        return tomlkit.dumps(document)

    edit_venue(path, edit)


def edit_venue(path: Path, edit: Callable[[str], str]) -> None:
    """The file is replaced only if what `edit` makes of its text is a venue."""
    if exists := path.exists():
        load_venue(path)
    elif path == default_venue_path():
        with suppress(OSError):  # `replacing` explains it below
            path.parent.mkdir(parents=True, exist_ok=True)
    text = edit(path.read_text("utf-8-sig") if exists else f"version = {VERSION}\n")
    validate(Venue, tomllib.loads(text), path)
    with replacing(path) as draft:
        draft.write_text(text, "utf-8")


def _change(data: Any, changes: Mapping[str, Any]) -> None:
    for dotted, value in changes.items():
        *parents, last = dotted.split(".")
        table = data
        for key in parents:
            table = table.setdefault(key, {})
        table[last] = value
