"""The same calls for SuperCollider's server: SynthDefs and a non-realtime score, written without sclang.

Each call gets as many resonators (Klank) and oscillators (SinOsc) as its patch starts here, for as long as it sounds
here, with vibrato and envelope at control rate, as a SuperCollider user would write them. Then GVerb and Limiter.
"""

import struct
from collections import Counter
from collections.abc import Iterator, Sequence

from pythonosc.osc_message_builder import build_msg

from ttaudio.settings.preset import Room
from ttaudio.settings.venue import Space
from ttaudio.sound.pool import Pool
from ttaudio.sound.studio import Studio
from ttaudio.sound.tone import Tone

CONTROL, AUDIO = 1, 2
ADD, MULTIPLY = 0, 2
FREE_WHEN_DONE = 2
SEND_BUS = 16
CONTROLS = "hz", "gain", "pan", "seconds"

Wire = tuple[int, int]  # a unit generator and one of its outputs


class SynthDef:
    """Version 2 of the format in SuperCollider's "Synth Definition File Format"."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._constants: dict[float, int] = {}
        self._units: list[bytes] = []
        self.controls = self.units("Control", CONTROL, outputs=len(CONTROLS))

    def units(self, kind: str, rate: int, *inputs: float | Wire, outputs: int, special: int = 0) -> list[Wire]:
        wires = [
            x if isinstance(x, tuple) else (-1, self._constants.setdefault(x, len(self._constants))) for x in inputs
        ]
        head = _text(kind) + struct.pack(">biih", rate, len(wires), outputs, special)
        self._units.append(head + b"".join(struct.pack(">ii", *wire) for wire in wires) + bytes([rate] * outputs))
        return [(len(self._units) - 1, output) for output in range(outputs)]

    def unit(self, kind: str, rate: int, *inputs: float | Wire, special: int = 0) -> Wire:
        return self.units(kind, rate, *inputs, outputs=1, special=special)[0]

    def __bytes__(self) -> bytes:
        parts = [
            b"SCgf" + struct.pack(">ih", 2, 1) + _text(self.name),
            struct.pack(f">i{len(self._constants)}f", len(self._constants), *self._constants),
            struct.pack(f">i{len(CONTROLS)}fi", len(CONTROLS), *[0] * len(CONTROLS), len(CONTROLS)),
            *(_text(name) + struct.pack(">i", index) for index, name in enumerate(CONTROLS)),
            struct.pack(">i", len(self._units)),
            *self._units,
            struct.pack(">h", 0),
        ]
        return b"".join(parts)


def _text(text: str) -> bytes:
    return bytes([len(text)]) + text.encode()


def _voice(name: str, resonators: int, oscillators: int) -> SynthDef:
    voice = SynthDef(name)
    hz, gain, pan, seconds = voice.controls
    sources = []
    if resonators:
        modes = [value for n in range(1, resonators + 1) for value in (n, 1 / n, 1 / n**0.5)]
        sources.append(voice.unit("Klank", AUDIO, voice.unit("Impulse", AUDIO, 0, 0), hz, 0, seconds, *modes))
    for n in range(oscillators):
        pitch = voice.unit("MulAdd", CONTROL, voice.unit("SinOsc", CONTROL, 6 + n, 0), 5, hz)
        sources.append(voice.unit("SinOsc", AUDIO, pitch, 0))
    sound = sources[0]
    for source in sources[1:]:
        sound = voice.unit("BinaryOpUGen", AUDIO, sound, source, special=ADD)
    envelope = voice.unit("Line", CONTROL, gain, 0, seconds, FREE_WHEN_DONE)
    sound = voice.unit("BinaryOpUGen", AUDIO, sound, envelope, special=MULTIPLY)
    voice.units("OffsetOut", AUDIO, 0, *voice.units("Pan2", AUDIO, sound, pan, 1, outputs=2), outputs=0)
    voice.units("OffsetOut", AUDIO, SEND_BUS, sound, outputs=0)
    return voice


def _room() -> SynthDef:
    room = SynthDef("room")
    wet = room.units(
        "GVerb", AUDIO, room.unit("In", AUDIO, SEND_BUS), 50, 2.2, 0.5, 0.5, 15, 0, 0.1, 0.2, 51, outputs=2
    )
    dry = room.units("In", AUDIO, 0, outputs=2)
    mix = [room.unit("BinaryOpUGen", AUDIO, *pair, special=ADD) for pair in zip(dry, wet, strict=True)]
    room.units("ReplaceOut", AUDIO, 0, *(room.unit("Limiter", AUDIO, side, 0.89, 0.001) for side in mix), outputs=0)
    return room


def _messages(tones: Sequence[Tone], rate: int) -> Iterator[tuple[float, str, list]]:
    members = Counter(patch for patch, _ in {(tone.patch, tone.member) for tone in tones})
    pool, defined = Pool(Studio(rate=rate, block=1, voices=members, room=Room(), space=Space())), set()
    yield 0, "/d_recv", [bytes(_room())]
    yield 0, "/s_new", ["room", -1, 1, 0]
    for tone in tones:
        pool.play(tone.start, tone)
        call, time = pool.sounding.pop(), tone.start / rate
        oscillators = sum(stream.isOutputting() for stream in call.voice.streams)
        resonators = sum(modes.ringing.count for modes in call.voice.modes if modes.ringing)
        name = f"voice-{resonators}-{oscillators}"
        if name not in defined:
            defined.add(name)
            yield time, "/d_recv", [bytes(_voice(name, resonators, oscillators))]
        values = 440 * 2 ** ((tone.pitch - 69) / 12), 0.1, tone.place[0], (call.end - call.start) / rate
        settings = [word for name, value in zip(CONTROLS, values, strict=True) for word in (name, float(value))]
        yield time, "/s_new", [name, -1, 0, 0, *settings]


def score(tones: Sequence[Tone], rate: int, seconds: float) -> bytes:
    bundles = []
    for time, address, words in (*_messages(tones, rate), (seconds, "/c_set", [0, 0])):
        message = build_msg(address, words).dgram
        bundle = b"#bundle\0" + struct.pack(">Qi", round(time * 2**32), len(message)) + message
        bundles.append(struct.pack(">i", len(bundle)) + bundle)
    return b"".join(bundles)
