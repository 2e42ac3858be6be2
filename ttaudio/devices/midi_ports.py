"""The operating system's own MIDI ports: ALSA's, CoreMIDI's or Windows's."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from ttaudio.devices.names import lasting_name, numbered
from ttaudio.devices.routes import DeviceError, Direction

CLIENT = "ttaudio"
OWN = f"{CLIENT} (own port)"
NO_OWN_PORT = "On Windows ttaudio has no MIDI port of its own. Make one with loopMIDI, and name it: --midi-out loopMIDI"


class NoMidiSystem(DeviceError):
    pass


def _rtmidi() -> Any:
    try:
        import rtmidi
    except ImportError as error:
        compiler = {
            "darwin": "xcode-select --install",
            "win32": "the installer of Microsoft's C++ Build Tools",
        }.get(sys.platform, "sudo apt install g++ pkg-config python3-dev libasound2-dev")
        remedy = f"{compiler}, then pip install 'ttaudio[midi]'"
        raise NoMidiSystem(f"MIDI ports need python-rtmidi, which is missing here. Run: {remedy}") from error
    return rtmidi


def _client(direction: Direction, api: int | None) -> Any:
    if direction == "output":
        return _rtmidi().MidiOut(api, CLIENT)
    client = _rtmidi().MidiIn(api, CLIENT)
    client.ignore_types(sysex=True, timing=False, active_sense=True)
    return client


class Ports:
    """The ports of one direction."""

    def __init__(self, direction: Direction) -> None:
        rtmidi = _rtmidi()
        self._direction: Direction = direction
        self._open: dict[str, Any] = {}
        self._numbers: dict[str, int] = {}
        native = rtmidi.API_LINUX_ALSA, rtmidi.API_MACOSX_CORE, rtmidi.API_WINDOWS_MM
        self._api = next((api for api in rtmidi.get_compiled_api() if api in native), None)
        self.has_own_port: bool = self._api != rtmidi.API_WINDOWS_MM
        name = direction.removesuffix("put")
        if self._api == rtmidi.API_MACOSX_CORE:  # which shows a port's name without its program's
            name = f"{CLIENT} {name}"
        try:
            if self._api is None:
                raise rtmidi.RtMidiError("it was built with none")
            self._own = _client(direction, self._api)
            if self.has_own_port:
                self._own.open_virtual_port(name)
        except rtmidi.RtMidiError as error:
            remedy = "On Linux, run `sudo modprobe snd-seq` or start JACK."
            raise NoMidiSystem(f"No MIDI system is running. {remedy}") from error

    @property
    def connected(self) -> list[str]:
        return list(self._open)

    def available(self) -> list[str]:
        """Others' ports."""
        rtmidi = _rtmidi()
        with suppress(rtmidi.RtMidiError, UnicodeError):  # a port went away during the scan
            names = [name or "" for name in self._own.get_ports()]
            if self._api == rtmidi.API_WINDOWS_MM:  # RtMidi appends each one's place in the list, which shifts
                names = [re.sub(r" \d+$", "", name) for name in names]
            told_apart = enumerate(numbered(names))
            self._numbers = {name: at for at, name in told_apart if names[at] and not name.startswith(CLIENT)}
        return list(self._numbers)

    def connect(self, names: Sequence[str]) -> bool:
        """Have these of the last scan open, and no others. True if a port was opened."""
        for name in self._open.keys() - names:
            self._open.pop(name).delete()
        new = [name for name in names if name not in self._open]
        for name in new:
            with suppress(_rtmidi().RtMidiError):  # it is tried again at the next scan
                client = _client(self._direction, self._api)
                try:
                    self._open[name] = client.open_port(self._numbers[name], self._direction)
                finally:
                    if name not in self._open:
                        client.delete()  # a MidiIn refers to itself, and ALSA has room for few clients
        return any(name in self._open for name in new)

    def _all(self) -> list[tuple[str, Any]]:
        return [*self._open.items(), *([(OWN, self._own)] if self.has_own_port else [])]

    def receive(self) -> Iterator[tuple[str, bytes]]:
        """Polled, because a Python callback would make the MIDI system's own thread wait for the interpreter."""
        for name, port in self._all():
            while message := port.get_message():
                yield lasting_name(name), bytes(message[0])

    def send(self, data: bytes) -> None:
        for _, port in self._all():
            with suppress(_rtmidi().RtMidiError):  # unplugged since the last scan
                port.send_message(data)
