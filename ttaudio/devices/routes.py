"""A sound card or microphone, whichever system offers it, and the channels that we use on it."""

from dataclasses import dataclass
from typing import Literal

from ttaudio.errors import UserError

Direction = Literal["input", "output"]
DESKTOP = "desktop"  # the system of PipeWire's and PulseAudio's devices; the others are PortAudio's host APIs


class DeviceError(UserError):
    """A device is missing, busy or unsuitable. It may be there later."""


class NoSoundCard(DeviceError):
    """There is no device at all."""


@dataclass(frozen=True, kw_only=True)
class Device:
    """One direction of one card."""

    name: str
    channels: int
    rate: int  # 0 if any will do
    system: str = ""
    handle: int | str | None = None  # PortAudio's index, or the sound server's name for it
    place: str = ""  # where it is plugged in, which tells twins apart
    default: bool = False
    latency: float = 0  # seconds, as far as is known before it is opened
    layout: tuple[str, ...] = ()  # the sound server's names for its channels
    remixes: bool = False  # fewer channels than it has would be spread over all of them
    only_by_name: bool = False  # never the default, such as an input that hears what a card plays
    used_by: str = ""  # the program that holds it


@dataclass(frozen=True)
class Route:
    """`channels` count from 1."""

    device: Device
    rate: int
    channels: tuple[int, ...]

    @property
    def name(self) -> str:
        return self.device.name

    @property
    def width(self) -> int:
        """How many channels to open. Never one of two, since most systems take that for both."""
        return self.device.channels if self.device.remixes else max(*self.channels, min(self.device.channels, 2))

    @property
    def columns(self) -> list[int]:
        return [channel - 1 for channel in self.channels]

    def shares_stream(self, output: "Route") -> bool:
        """Whether this microphone can run in one stream with that output, and so on its clock."""
        return self.device.system != DESKTOP and (self.device.handle, self.rate) == (output.device.handle, output.rate)
