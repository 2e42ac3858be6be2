"""Cards reached through PortAudio: JACK and ALSA on Linux, Core Audio on a Mac, WASAPI on Windows."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any

from ttaudio.devices.alsa import usb_socket
from ttaudio.devices.routes import Device, DeviceError, Direction, NoSoundCard, Route

JACK, WASAPI = "JACK Audio Connection Kit", "Windows WASAPI"
REPEATS = "MME", "Windows DirectSound", "Windows WDM-KS"  # of WASAPI's cards, some with their names cut short
PULSE = "PulseAudio"  # in newer PortAudio; we reach that server ourselves
SERVER_PLUGINS = "default", "pipewire", "pulse"  # ALSA's ways into a sound server
LATENCIES = "low", 0.025, 0.05, 0.1, 0.2  # seconds, tried in turn on those
WARM_UP, TRIAL = 0.1, 0.3  # seconds
KEEPING_UP = 0.88  # of the frames due in a trial; the server's own period is the rest
BELIEVABLE = 2  # seconds; on JACK, PortAudio can report a latency of 2^32 frames
NOT_STARTED = (
    "PortAudio could not start ({}). A recent one needs PipeWire or PulseAudio even for other cards: "
    "log in to the desktop, or run `loginctl enable-linger`."
)


def library() -> Any:
    """The `sounddevice` module. Its list of devices is fixed until `rescan`."""
    try:
        import sounddevice
    except OSError as error:
        raise NoSoundCard("PortAudio is not installed. On Debian, run `sudo apt install libportaudio2`.") from error
    except Exception as error:  # its PortAudioError, which cannot be named until the import has worked
        raise NoSoundCard(NOT_STARTED.format(error)) from error
    if not sounddevice._initialized:
        try:
            sounddevice._initialize()
        except sounddevice.PortAudioError as error:
            raise NoSoundCard(NOT_STARTED.format(error)) from error
    return sounddevice


def rescan() -> None:
    """Only while no stream is open. PortAudio has no other way to see a new device."""
    with suppress(NoSoundCard):
        library()._terminate()


def portaudio_devices(direction: Direction) -> list[Device]:
    sounddevice = library()
    return devices_among(sounddevice.query_devices(), sounddevice.query_hostapis(), direction)


def devices_among(listed: Sequence[Mapping], systems: Sequence[Mapping], direction: Direction) -> list[Device]:
    """Each card once, from PortAudio's lists of devices and host APIs."""
    most = f"max_{direction}_channels"
    usable = [(each, systems[each["hostapi"]]) for each in listed if each[most]]
    hidden = (PULSE, *REPEATS) if any(system["name"] == WASAPI for _, system in usable) else (PULSE,)
    servers_claim = {each[most] for each, _ in usable if each["name"] in SERVER_PLUGINS[1:]}
    return [
        Device(
            name=each["name"],
            # Whatever a server's plug-in claims, more than two channels would be folded or swapped.
            channels=2 if each["name"] in SERVER_PLUGINS and each[most] in servers_claim else each[most],
            rate=round(each["default_samplerate"]),
            system=system["name"],
            handle=each["index"],
            place=usb_socket(each["name"]),
            default=each["index"] == system[f"default_{direction}_device"],
            latency=_believed(each[f"default_low_{direction}_latency"], 0),
            remixes=system["name"] == WASAPI,
        )
        for each, system in usable
        if system["name"] not in hidden
    ]


def refusal(route: Route, direction: Direction) -> str | None:
    """Why it cannot run at its rate, if it cannot."""
    sounddevice = library()
    check = getattr(sounddevice, f"check_{direction}_settings")
    try:
        check(route.device.handle, route.width, "float32", _extras(route), route.rate)
    except sounddevice.PortAudioError as error:
        return error.args[0]
    return None


def open_stream(output: Route | None, microphone: Route | None, block: int, callback: Callable[..., None]) -> Any:
    sounddevice, routes = library(), [route for route in (microphone, output) if route]
    kind = sounddevice.Stream if len(routes) == 2 else sounddevice.OutputStream if output else sounddevice.InputStream

    def opened(latency: float | str, callback: Callable[..., None]) -> Any:
        each = zip(*((route.device.handle, route.width, _extras(route)) for route in routes), strict=True)
        device, channels, extras = (values if len(routes) == 2 else values[0] for values in each)
        return kind(routes[-1].rate, block, device, channels, "float32", latency, extras, callback)

    try:
        if routes[-1].name not in SERVER_PLUGINS:
            return opened("low", callback)
        working = (latency for latency in LATENCIES[:-1] if _keeps_up(opened, latency, silence=bool(output)))
        return opened(next(working, LATENCIES[-1]), callback)
    except sounddevice.PortAudioError as error:
        raise DeviceError(
            f"{routes[-1].name} would not open ({error.args[0]}). Close other programs that use it."
        ) from error


def latencies(stream: Any, period: float) -> tuple[float, float]:
    """Seconds in and out, of any open stream. With one direction, both are that one's."""
    first, second = stream.latency if isinstance(stream.latency, tuple) else [stream.latency] * 2
    return _believed(first, period), _believed(second, period)


def _believed(latency: float, otherwise: float) -> float:
    return latency if 0 <= latency < BELIEVABLE else otherwise


def _extras(route: Route) -> Any:
    """Windows shares a card at one rate, and refuses any other unless it may convert."""
    return library().WasapiSettings(auto_convert=True) if route.device.system == WASAPI else None


def _keeps_up(opened: Callable[..., Any], latency: float | str, *, silence: bool) -> bool:
    """A buffer shorter than the server's period opens without complaint, and then stalls."""
    frames = 0

    def count(*arguments: Any) -> None:
        nonlocal frames
        *_, samples, length, _, _ = arguments
        frames += length
        if silence:
            samples.fill(0)

    with closing(opened(latency, count)) as stream:
        stream.start()
        time.sleep(WARM_UP)
        before = frames
        time.sleep(TRIAL)
        return frames - before + stream.blocksize > KEEPING_UP * TRIAL * stream.samplerate
