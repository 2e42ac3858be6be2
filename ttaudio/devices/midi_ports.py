"""MIDI ports, opened by part of their name and found again when they come back."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ttaudio.devices.cards import DeviceError, Direction, lasting_name, matching

CLIENT = "ttaudio"
OWN = f"{CLIENT} (own port)"


class NoMidiSystem(DeviceError):
    pass


def _rtmidi() -> Any:
    try:
        import rtmidi
    except ImportError as error:
        remedy = "pip install 'ttaudio[midi]'"
        if sys.platform == "linux":
            remedy = f"sudo apt install g++ pkg-config libasound2-dev libjack-jackd2-dev, then {remedy}"
        raise NoMidiSystem(f"MIDI ports need python-rtmidi, which is missing here. Run: {remedy}") from error
    return rtmidi


def _client(direction: Direction, api: int) -> Any:
    if direction == "output":
        return _rtmidi().MidiOut(api, CLIENT)
    client = _rtmidi().MidiIn(api, CLIENT)
    client.ignore_types(sysex=True, timing=False, active_sense=True)
    return client


class Ports:
    """The ports of one direction, on every MIDI system that is running. A wanted name of "" means all inputs."""

    def __init__(self, direction: Direction, *, jack: bool = True) -> None:
        self.direction: Direction = direction
        self._open: dict[str, Any] = {}
        self._scanners: dict[int, Any] = {}
        rtmidi = _rtmidi()
        for api in rtmidi.get_compiled_api():
            if api == rtmidi.API_UNIX_JACK and not jack:
                continue
            with suppress(rtmidi.RtMidiError):
                scanner = _client(direction, api)
                # JACK's client is made whether or not there is a server; only opening a port tells.
                scanner.open_virtual_port("in" if direction == "input" else "out")
                if api != rtmidi.API_UNIX_JACK or self._sees_own_port(api):
                    self._scanners[api] = scanner
        if not self._scanners:
            raise NoMidiSystem("No MIDI system is running. On Linux, run `sudo modprobe snd-seq` or start JACK.")

    def _sees_own_port(self, api: int) -> bool:
        opposite = _client("output" if self.direction == "input" else "input", api)
        try:
            return bool(opposite.get_ports())
        finally:
            opposite.delete()

    @property
    def connected(self) -> list[str]:
        return [lasting_name(name) for name in self._open]

    def available(self) -> dict[str, tuple[int, int]]:
        """Others' ports by name, each with its system and its number there."""
        found: dict[str, tuple[int, int]] = {}
        for api, scanner in self._scanners.items():
            with suppress(_rtmidi().RtMidiError, UnicodeError):  # a port went away during the scan
                found |= {name: (api, number) for number, name in enumerate(scanner.get_ports()) if name}
        return {name: place for name, place in found.items() if not name.startswith(CLIENT)}

    def connect(self, wanted: str) -> bool:
        """Open what has appeared and close what has gone. True if a port was opened."""
        available = self.available()
        names = list(available)
        if wanted:
            names = [names[index] for index in matching(wanted, names)][: None if self.direction == "input" else 1]
        elif self.direction == "output":
            names = []
        for name in self._open.keys() - names:
            self._open.pop(name).delete()
        new = [name for name in names if name not in self._open]
        for name in new:
            api, number = available[name]
            with suppress(_rtmidi().RtMidiError):  # it is tried again at the next scan
                self._open[name] = _client(self.direction, api).open_port(number, self.direction)
        return any(name in self._open for name in new)

    def _all(self) -> list[tuple[str, Any]]:
        return [*self._open.items(), *((OWN, scanner) for scanner in self._scanners.values())]

    def receive(self) -> Iterator[tuple[str, bytes]]:
        """Polled, because a Python callback would make the MIDI system's own thread wait for the interpreter."""
        for name, port in self._all():
            while message := port.get_message():
                yield lasting_name(name), bytes(message[0])

    def send(self, data: bytes) -> None:
        for _, port in self._all():
            with suppress(_rtmidi().RtMidiError):  # unplugged since the last scan
                port.send_message(data)
