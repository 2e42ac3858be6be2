"""Sound cards: finding them by name, and agreeing a rate and channels with them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ttaudio.errors import UserError
from ttaudio.settings.venue import Audio, Space

RATE = 48_000
PAGE = "page"  # as the name of a sound card: the page is the only loudspeaker, and no card is looked for
DEFAULT_INPUTS = (1, 2)
Direction = Literal["input", "output"]


class DeviceError(UserError):
    """A device is missing, busy or unsuitable. It may be there later."""


class NoSoundCard(DeviceError):
    """There is no device at all."""


@dataclass(frozen=True)
class Route:
    """One direction of one device. `channels` count from 1."""

    index: int
    name: str
    rate: int
    channels: tuple[int, ...]

    @property
    def width(self) -> int:
        """How many channels to open."""
        return max(self.channels)

    @property
    def columns(self) -> list[int]:
        return [channel - 1 for channel in self.channels]


def portaudio() -> Any:
    """The `sounddevice` module. Its list of devices is fixed until `rescan`."""
    try:
        import sounddevice
    except OSError as error:
        raise NoSoundCard("PortAudio is not installed. On Debian, run `sudo apt install libportaudio2`.") from error
    return sounddevice


def rescan() -> None:
    """Only while no stream is open. PortAudio has no other way to see a new device."""
    portaudio()._terminate()
    portaudio()._initialize()


def lasting_name(name: str) -> str:
    """Without the card or client numbers that ALSA appends, which change from one boot to the next."""
    return re.sub(r" (\(hw:\d+,\d+\)|\d+:\d+)$", "", name)


def matching(wanted: str, names: Sequence[str]) -> list[int]:
    """Which names are meant: whole ones before parts of one, and with their numbers before without."""
    wanted, names = wanted.casefold(), [name.casefold() for name in names]
    return (
        [index for index, name in enumerate(names) if wanted == name]
        or [index for index, name in enumerate(names) if lasting_name(wanted) == lasting_name(name)]
        or [index for index, name in enumerate(names) if lasting_name(wanted) in name]
    )


def list_devices(direction: Direction) -> list[dict[str, Any]]:
    return [device for device in portaudio().query_devices() if device[f"max_{direction}_channels"]]


def find_device(wanted: str | None, direction: Direction) -> dict[str, Any]:
    devices = list_devices(direction)
    names = [device["name"] for device in devices]
    if not wanted:
        if not devices:
            thing = "sound card" if direction == "output" else "microphone"
            raise NoSoundCard(f"No {thing} was found. Connect one, or start JACK.")
        default = portaudio().default.device[direction]
        return next((device for device in devices if device["index"] == default), devices[0])
    found = matching(wanted, names)
    if not found:
        others = f"or choose from: {', '.join(names)}" if names else "and check it with `ttaudio devices`"
        raise DeviceError(f"No audio {direction} is called {wanted!r}. Connect it, {others}.")
    if len({names[index] for index in found}) > 1:
        raise DeviceError(f"{wanted!r} fits several {direction}s. Choose from: {', '.join(names[i] for i in found)}.")
    return devices[found[0]]


def fixed_count(audio: Audio, space: Space) -> int | None:
    """How many loudspeakers there are, if the venue says. Its outputs must agree."""
    if not space.model_fields_set & {"channels", "loudspeakers"}:
        return None
    if audio.outputs and len(audio.outputs) != space.count:
        raise UserError(f"The venue has {space.count} loudspeakers. Give {space.count} outputs, one for each.")
    return space.count


def output_route(audio: Audio, space: Space) -> Route:
    """Its channels are one for each loudspeaker. Only a space that the venue leaves open shrinks to fit a mono card."""
    device = find_device(audio.output, "output")
    count = fixed_count(audio, space) or min(space.count, device["max_output_channels"])
    rates = [audio.rate] if audio.rate else [RATE, round(device["default_samplerate"])]
    return _route(device, "output", audio.outputs or tuple(range(1, count + 1)), rates)


def input_route(audio: Audio, output: str | None, rate: int) -> Route:
    """With no name, the `output` device's own input if it has one. It runs at `rate` if it can."""
    own = output if any(device["name"] == output for device in list_devices("input")) else None
    device = find_device(audio.input or own, "input")
    channels = audio.inputs or DEFAULT_INPUTS[: device["max_input_channels"]]
    return _route(device, "input", channels, [rate, round(device["default_samplerate"])])


def _route(device: dict[str, Any], direction: Direction, channels: tuple[int, ...], rates: list[int]) -> Route:
    name, most = device["name"], device[f"max_{direction}_channels"]
    if max(channels) > most:
        raise DeviceError(f"{name} has no {direction} {max(channels)}. Use {direction}s from 1 to {most}.")
    check = getattr(portaudio(), f"check_{direction}_settings")
    for rate in rates:
        try:
            check(device["index"], max(channels), "float32", samplerate=rate)
        except portaudio().PortAudioError as error:
            cause = error.args[0]
        else:
            return Route(device["index"], name, rate, channels)
    raise DeviceError(
        f"{name} cannot run at {rate} Hz ({cause}). "
        f"Close other programs that use it, or try --rate {device['default_samplerate']:.0f}."
    )


def open_stream(output: Route | None, microphone: Route | None, block: int, callback: Any) -> Any:
    """A float32 stream, not yet started, with sounddevice's callback for its directions. Both share one rate."""
    sounddevice = portaudio()
    routes = [route for route in (microphone, output) if route]
    kind = sounddevice.OutputStream if output else sounddevice.InputStream
    device: Any = routes[0].index
    channels: Any = routes[0].width
    if output and microphone:
        kind, device, channels = sounddevice.Stream, (device, output.index), (channels, output.width)
    try:
        return kind(routes[-1].rate, block, device, channels, "float32", "low", callback=callback)
    except sounddevice.PortAudioError as error:
        raise DeviceError(
            f"{routes[-1].name} would not open ({error.args[0]}). Close other programs that use it."
        ) from error
