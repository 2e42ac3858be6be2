"""Sound cards: finding them by name, and agreeing a rate and channels with them."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from ttaudio.devices import portaudio
from ttaudio.devices.alsa import busy_devices
from ttaudio.devices.desktop import desktop_devices
from ttaudio.devices.names import HARDWARE, lasting_name, matching, numbered
from ttaudio.devices.routes import DESKTOP, Device, Direction, Route
from ttaudio.devices.routes import DeviceError as DeviceError
from ttaudio.devices.routes import NoSoundCard as NoSoundCard
from ttaudio.errors import UserError
from ttaudio.settings.venue import Audio, Space

RATE = 48_000
PAGE = "page"  # as the name of a sound card: the page is the only loudspeaker, and no card is looked for
DEFAULT_INPUTS = (1, 2)

_desktop = cache(desktop_devices)


def rescan() -> None:
    """Only while no stream is open."""
    _desktop.cache_clear()
    portaudio.rescan()


def list_devices(direction: Direction) -> list[Device]:
    """The desktop's come first, since it holds the cards that the others would need."""
    devices = list(_desktop()[1][direction])
    try:
        others = portaudio.portaudio_devices(direction)
    except NoSoundCard:
        if not devices:
            raise
        others = []
    if _desktop()[0]:  # at boot it may not have found its cards yet, and we must not take one from it
        others = [
            replace(device, only_by_name=device.system == "ALSA")
            for device in others
            if device.name not in portaudio.SERVER_PLUGINS
        ]
    free = {device.name for device in others}
    return told_apart([*devices, *others, *(busy for busy in busy_devices(direction) if busy.name not in free)])


def told_apart(devices: Sequence[Device]) -> list[Device]:
    """Twins are named after their sockets, and a card that two systems offer after the second of them."""
    twins = Counter((device.system, lasting_name(device.name)) for device in devices)
    first = {device.name: device.system for device in reversed(devices)}

    def name(device: Device) -> str:
        if first[device.name] != device.system:
            return f"{device.name} ({device.system.split()[0]})"
        return _placed(device) if twins[device.system, lasting_name(device.name)] > 1 else device.name

    names = numbered([name(device) for device in devices])
    return [replace(device, name=name) for device, name in zip(devices, names, strict=True)]


def _placed(device: Device) -> str:
    return device.name if device.name.endswith(device.place) else f"{device.name} at {device.place}"


def default_among(devices: Sequence[Device]) -> Device | None:
    usable = [device for device in devices if not device.used_by and not device.only_by_name]
    return max(usable, key=lambda device: device.default, default=None)


def choose(wanted: str | None, devices: Sequence[Device], direction: Direction) -> Device:
    """Part of a name means one of the first system that has it."""
    desktops = [device for device in devices if device.system == DESKTOP]
    if wanted in portaudio.SERVER_PLUGINS and (default := default_among(desktops)):
        return default
    if not wanted:
        if default := default_among(devices):
            return default
        thing = "sound card" if direction == "output" else "microphone"
        if busy := next((device for device in devices if device.used_by), None):
            raise NoSoundCard(f"No {thing} is free: {busy.used_by} is using {busy.name}. Close that program.")
        raise NoSoundCard(f"No {thing} was found. Connect one, or start JACK.")
    found = [devices[index] for index in matching(wanted, [device.name for device in devices])]
    found = [device for device in found if not _unasked_monitor(wanted, device)]
    if not found and " at " in wanted:  # a twin that is now alone
        found = [devices[index] for index in matching(wanted, [_placed(device) for device in devices])]
    if not found:
        names = ", ".join(device.name for device in devices if not device.used_by)
        others = f"or choose from: {names}" if names else "and check it with `ttaudio devices`"
        raise DeviceError(f"No audio {direction} is called {wanted!r}. Connect it, {others}.")
    found = [device for device in found if device.system == found[0].system]
    if len(found) > 1:
        raise DeviceError(f"{wanted!r} fits several {direction}s. Choose from: {', '.join(d.name for d in found)}.")
    return found[0]


def _unasked_monitor(wanted: str, device: Device) -> bool:
    """A card's name must not find the "Monitor of" it, which hears only what we play."""
    return device.system == DESKTOP and device.only_by_name and not device.name.lower().startswith(wanted.lower())


def find_device(wanted: str | None, direction: Direction) -> Device:
    device = choose(wanted, list_devices(direction), direction)
    if device.used_by:
        raise DeviceError(
            f"{device.name} is busy: {device.used_by} is using it. Close that program, or choose another."
        )
    return device


def name_to_keep(device: Device, devices: Sequence[Device]) -> str:
    """For a venue file: without ALSA's numbers, unless they are all that tells it from another."""
    short = HARDWARE.sub("", device.name)
    return short if len(matching(short, [each.name for each in devices])) == 1 else device.name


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
    count = fixed_count(audio, space) or min(space.count, device.channels)
    rates = [audio.rate] if audio.rate else [RATE, device.rate]
    return _route(device, "output", audio.outputs or tuple(range(1, count + 1)), rates)


def input_route(audio: Audio, rate: int) -> Route:
    """It runs at `rate` if it can."""
    device = find_device(audio.input or _own_input(audio), "input")
    return _route(device, "input", audio.inputs or DEFAULT_INPUTS[: device.channels], [rate, device.rate])


def _own_input(audio: Audio) -> str | None:
    """The sound card's, if it has one. But the desktop's default card goes with the desktop's default microphone."""
    with suppress(DeviceError):
        card = choose(audio.output, list_devices("output"), "output")
        has_one = any(device.name == card.name for device in list_devices("input"))
        if has_one and audio.output != PAGE and not (card.system == DESKTOP and card.default):
            return card.name
    return None


def _route(device: Device, direction: Direction, channels: tuple[int, ...], rates: list[int]) -> Route:
    if max(channels) > device.channels:
        more = " For more, name the card itself." if device.name in portaudio.SERVER_PLUGINS else ""
        if device.system == DESKTOP:
            more = " If the card has more, choose its multichannel or Pro Audio profile in the sound settings."
        raise DeviceError(
            f"{device.name} has no {direction} {max(channels)}. Use {direction}s from 1 to {device.channels}.{more}"
        )
    for rate in rates:
        route = Route(device, rate, channels)
        if device.system == DESKTOP or not (cause := portaudio.refusal(route, direction)):
            return route
    raise DeviceError(
        f"{device.name} cannot run at {rate} Hz ({cause}). "
        f"Close other programs that use it, or try --rate {device.rate}."
    )


def open_stream(output: Route | None, microphone: Route | None, block: int, callback: Callable[..., None]) -> Any:
    """A float32 stream, not yet started, with sounddevice's callback for its directions."""
    route = output or microphone
    if route and route.device.system == DESKTOP:
        from ttaudio.devices.pulse_stream import PulseStream

        return PulseStream(route, "output" if output else "input", block, callback)
    return portaudio.open_stream(output, microphone, block, callback)
