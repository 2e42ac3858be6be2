"""What this computer has: its devices, and for a bug report its versions and settings."""

import os
import platform
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib import metadata
from pathlib import Path

import ttaudio
from ttaudio.devices import cards, portaudio
from ttaudio.devices.desktop import desktop_devices
from ttaudio.devices.midi_inputs import Inputs
from ttaudio.devices.midi_outputs import Outputs
from ttaudio.devices.routes import Device, Direction
from ttaudio.errors import UserError
from ttaudio.settings.venue import default_venue_path, local_venue

VARIABLES = "JACK_", "PULSE_SERVER", "PIPEWIRE_", "ALSA_", "SD_ENABLE_ASIO"  # that steer the audio libraries
VENUE_PARTS = {"audio", "midi", "space", "latency", "round_trip", "round_trip_block"}  # none with an address in it


def inventory(*, report: bool) -> Iterator[tuple[str, list[str]]]:
    """Each heading with its lines. A part that fails says why, and the rest still come."""
    parts: dict[str, Callable[[], list[str]]] = {
        "Sound cards, for --device": partial(_audio, "output", report),
        "Microphones, for --mic": partial(_audio, "input", report),
        "MIDI inputs, for --midi": partial(_midi, Inputs),
        "MIDI outputs, for --midi-out": partial(_midi, Outputs),
    }
    if report:
        parts |= {"Computer": _computer, "Sound systems": _systems, "Libraries": _libraries, "Venue": _venue}
    for heading, find in parts.items():
        try:
            with _quiet_libraries():
                lines = find()
        except UserError as error:
            lines = [str(error)]
        yield heading, [line.replace(f"{Path.home()}{os.sep}", f"~{os.sep}") for line in lines]


def _audio(direction: Direction, detailed: bool) -> list[str]:
    devices = cards.list_devices(direction)
    default = cards.default_among(devices) if devices else cards.choose(None, devices, direction)
    return [f"{device.name}  ({', '.join(_facts(device, device is default, detailed))})" for device in devices]


def _facts(device: Device, default: bool, detailed: bool) -> Iterator[str]:
    if device.used_by:
        yield f"busy: {device.used_by} is using it"
    else:
        yield "1 channel" if device.channels == 1 else f"{device.channels} channels"
    if device.rate:
        yield f"{device.rate} Hz"
    if detailed:
        yield device.system
        yield " ".join(device.layout) or f"{1000 * device.latency:.1f} ms"
    if default:
        yield "the default"


def _midi(kind: Callable[[], Inputs | Outputs]) -> list[str]:
    with closing(kind()) as ports:
        return ports.available() or ["None is connected."]


def _computer() -> list[str]:
    lines = [
        f"ttaudio {ttaudio.__version__}, {platform.python_implementation()} {platform.python_version()}",
        f"{platform.platform()}, {os.cpu_count()} cores",
    ]
    with suppress(OSError):
        lines.append(platform.freedesktop_os_release()["PRETTY_NAME"])
    with suppress(ImportError, AttributeError):  # only Linux has this limit
        import resource

        lines.append(f"Real-time priority allowed: up to {resource.getrlimit(resource.RLIMIT_RTPRIO)[0]}")
    return lines


def _systems() -> list[str]:
    variables = [f"{name}={value}" for name, value in sorted(os.environ.items()) if name.startswith(VARIABLES)]
    try:
        library = portaudio.library()
        systems = (api["name"] for api in library.query_hostapis())
        found = f"{library.get_portaudio_version()[1]}, with {', '.join(systems)}"
    except UserError as error:
        found = str(error)
    return [desktop_devices()[0] or "Neither PipeWire nor PulseAudio answers.", found, *variables]


def _libraries() -> list[str]:
    def version(name: str) -> str:
        with suppress(metadata.PackageNotFoundError):
            return f"{name} {metadata.version(name)}"
        return f"{name} is not installed"

    needed = [line for line in metadata.requires("ttaudio") or () if not re.search("extra == .dev", line)]
    return [version(name) for name in sorted({re.split(r"[^\w.-]", line)[0] for line in needed})]


def _venue() -> list[str]:
    settings = local_venue(None, {}).model_dump(include=VENUE_PARTS, exclude_defaults=True)
    path = default_venue_path()
    return [str(path) if path.exists() else f"There is no {path}.", *(f"{k} = {v}" for k, v in settings.items())]


@contextmanager
def _quiet_libraries() -> Iterator[None]:
    """ALSA and JACK print pages of complaints about systems that are simply not in use."""
    saved, sink = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(sink, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(sink)
