import os
from collections.abc import Iterator
from contextlib import contextmanager


def devices() -> None:
    """List the sound cards, microphones and MIDI ports."""
    from ttaudio.devices.cards import DeviceError, Direction, find_device, list_devices
    from ttaudio.devices.midi_ports import Ports

    def audio(direction: Direction) -> list[str]:
        default = find_device(None, direction)
        return [
            f"{device['name']}  ({device[f'max_{direction}_channels']} channels, {device['default_samplerate']:.0f} Hz"
            + (", the default)" if device == default else ")")
            for device in list_devices(direction)
        ]

    def midi(direction: Direction) -> list[str]:
        return list(Ports(direction).available()) or ["None is connected."]

    for heading, find, direction in (
        ("Sound cards, for --device", audio, "output"),
        ("Microphones, for --mic", audio, "input"),
        ("MIDI inputs, for --midi", midi, "input"),
        ("MIDI outputs, for --midi-out", midi, "output"),
    ):
        try:
            with _quiet_libraries():
                lines = find(direction)  # type: ignore[arg-type]
        except DeviceError as error:
            lines = [str(error)]
        print(f"{heading}:", *lines, sep="\n  ")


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
