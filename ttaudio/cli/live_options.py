"""Options of the commands that open devices. Each changes a setting of the venue for one run."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ttaudio.errors import UserError

# Each option's key in the venue, and a value that works.
SETTINGS = {
    "--device": ("audio.output", "Scarlett"),
    "--outputs": ("audio.outputs", "3,4"),
    "--mic": ("audio.input", "Scarlett"),
    "--inputs": ("audio.inputs", "1"),
    "--rate": ("audio.rate", "48000"),
    "--block": ("audio.block", "256"),
    "--midi": ("midi.input", "Keystation"),
    "--midi-out": ("midi.output", "Minilogue"),
    "--clock-in": ("midi.clock_in", ""),
    "--clock-out": ("midi.clock_out", ""),
    "--link": ("link", ""),
    "--link-start-stop": ("link_start_stop", ""),
    "--osc-out": ("osc.output", "127.0.0.1:9000"),
    "--osc-in": ("osc.input", "9001"),
    "--osc-allow": ("osc.allow", "192.168.1.20"),
}


def venue_changes(given: dict[str, Any]) -> dict[str, Any]:
    """From the options that were given, by their names, to checked values by their keys in the venue."""
    from ttaudio.settings.venue import check_setting

    changes = {}
    for option, typed in given.items():
        if typed is not None and typed is not False:
            key, example = SETTINGS[option]
            try:
                changes[key] = _channels(typed) if option in ("--inputs", "--outputs") else typed
                check_setting(key, changes[key])
            except ValueError as error:
                shown = " ".join(typed) if isinstance(typed, list) else str(typed)
                raise UserError(f"{option} is {shown!r:.60}, but {error}. Try {option} {example}.") from error
    return changes


def _channels(text: str) -> tuple[int, ...]:
    channels: list[int] = []
    for part in text.split(","):
        first, dash, last = part.strip().partition("-")
        last = last if dash else first
        if not (first.isdecimal() and last.isdecimal() and len(first + last) < 7 and int(first) <= int(last)):
            raise ValueError("it should be channels, written like 3 or 3,4 or 1-8")
        channels += range(int(first), int(last) + 1)
    return tuple(channels)


Device = Annotated[str | None, typer.Option(metavar="NAME", help="Part of the sound card's name, or `page`.")]
Mic = Annotated[str | None, typer.Option(metavar="[NAME]", help="Listen to a microphone: the default, or by name.")]
Inputs = Annotated[str | None, typer.Option(metavar="LIST", help="Input channels, such as 3. Default: the first two.")]
Outputs = Annotated[str | None, typer.Option(metavar="LIST", help="Output channels, such as 3,4 or 1-8.")]
Block = Annotated[int | None, typer.Option(min=32, max=4096, metavar="FRAMES", help="Block size. Default: 256.")]
Midi = Annotated[str | None, typer.Option(metavar="[NAME]", help="Listen to MIDI: every port, or by name.")]
MidiOut = Annotated[str | None, typer.Option(metavar="[NAME]", help="Send the calls as MIDI notes.")]
ClockIn = Annotated[bool, typer.Option("--clock-in", help="Follow MIDI clock, start and stop.")]
ClockOut = Annotated[bool, typer.Option("--clock-out", help="Send MIDI clock, start and stop.")]
Link = Annotated[bool, typer.Option("--link", help="Join the Ableton Link session on the network.")]
LinkStartStop = Annotated[bool, typer.Option("--link-start-stop", help="With --link, share start and stop too.")]
OscOut = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Send the events as OSC.")]
OscIn = Annotated[str | None, typer.Option(metavar="[HOST:]PORT", help="Receive controls and calls as OSC.")]
OscAllow = Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="Another machine that may send OSC.")]
Learn = Annotated[
    list[str] | None, typer.Option(metavar="CONTROL[:NAME][=VALUE]", help="Map the next controller you move.")
]
Next = Annotated[list[str] | None, typer.Option("--next", metavar="PRESET", help="The set list. Default: all presets.")]
Wait = Annotated[bool, typer.Option("--wait", help="Stay paused until the `start` control.")]
Record = Annotated[Path | None, typer.Option(metavar="FILE", help="Record the mix as WAV, and the events beside it.")]
RecordInputs = Annotated[bool, typer.Option("--record-inputs", help="Record the microphone and MIDI too.")]
Port = Annotated[int | None, typer.Option(min=0, max=65_535, metavar="N", help="The page's port.")]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="Where the page listens. Off loopback it needs a token.")]
Token = Annotated[str | None, typer.Option(metavar="WORD", envvar="TTAUDIO_TOKEN", help="The page's token.")]
Certificate = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Serve the page over HTTPS, so that other devices can sing into it.")
]
CertificateKey = Annotated[Path | None, typer.Option(metavar="FILE", help="The certificate's key, if it is apart.")]
Qr = Annotated[bool, typer.Option("--qr", help="Show the visitors' link on the wall as a QR code.")]
Watch = Annotated[bool, typer.Option("--watch", help="Take up the preset whenever it is saved.")]
State = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Where the log and a gallery's files are kept.")]
