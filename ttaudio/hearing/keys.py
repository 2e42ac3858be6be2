"""The one reader of people's MIDI notes: keys, with their bend, breath, pedal and MPE zone."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from typing import Literal, NamedTuple

from ttaudio.hearing.heard import Message

NOTE_OFF, NOTE_ON, CONTROL_CHANGE, PRESSURE, BEND, SYSTEM_RESET = 0x80, 0x90, 0xB0, 0xD0, 0xE0, 0xFF
BREATH, DATA, EXPRESSION, DATA_FINE, PEDAL, RESET_CONTROLLERS = 2, 6, 11, 38, 64, 121
UNREGISTERED, REGISTERED_FINE, REGISTERED = (98, 99), 100, 101  # these choose the parameter that DATA sets
BEND_RANGE, MPE_ZONE, NO_PARAMETER = (0, 0), (0, 6), (127, 127)
ALL_SOUND_OFF, ALL_NOTES_OFF = 120, 123  # the mode messages, from 124, end all notes too
CHANNELS = range(1, 17)
DRUM_CHANNEL = 10
USUAL_RANGE, MPE_RANGE = 2.0, 48.0  # semitones
BLOWING = 0.5  # seconds. Expression that is sent twice within this is a player's breath, and not a mixer's setting
MAX_PORTS = 64


class Touch(NamedTuple):
    """A key goes `down`, comes `up`, and is `damped` then or when the pedal lifts. Between, it may be `moved`."""

    what: Literal["down", "moved", "up", "damped"]
    channel: int
    key: int
    pitch: float | None = None  # with its bend; None for a drum
    strength: float = 0.0


def note_on(data: bytes) -> tuple[int, int, int] | None:
    """The channel, key and velocity of a message that starts a note."""
    if len(data) == 3 and data[0] & 0xF0 == NOTE_ON and data[1] < 128 and 0 < data[2] < 128:
        return (data[0] & 0x0F) + 1, data[1], data[2]
    return None


class Keys:
    """Keeps the controllers of the latest `MAX_PORTS` ports."""

    def __init__(self) -> None:
        self._ports: dict[str, _Port] = {}

    def read(self, message: Message) -> list[Touch]:
        time, data, name = message
        if data == bytes([SYSTEM_RESET]):
            port = self._ports.pop(name, _Port())
            return [touch for channel in port.channels for touch in channel.silence()]
        if not data or not NOTE_OFF <= data[0] < 0xF0 or len(data) != (2 if data[0] & 0xF0 == PRESSURE else 3):
            return []
        if max(data[1:]) > 127:
            return []
        port = self._ports[name] = self._ports.pop(name) if name in self._ports else _Port()
        if len(self._ports) > MAX_PORTS:
            del self._ports[next(iter(self._ports))]
        return list(port.read(time, data))


@dataclass(slots=True)
class _Channel:
    number: int
    manager: "_Channel | None" = None  # in an MPE zone, the channel whose bend and pedal act on this one too
    held: dict[int, float] = field(default_factory=dict)  # each key's velocity, from 0 to 1
    pedalled: set[int] = field(default_factory=set)
    parameter: tuple[int, int] = NO_PARAMETER
    bend: float = 0.0
    bend_range: float = USUAL_RANGE
    pedal: bool = False
    breath: float = 0.0
    pressure: float = 0.0
    expression: float = 1.0
    expressed: tuple[float, float] = (-inf, -inf)  # the last two times

    def touch(self, what: Literal["down", "moved"], key: int, time: float) -> Touch:
        bend = self.bend * self.bend_range + (self.manager.bend * self.manager.bend_range if self.manager else 0)
        is_drum = self.number == DRUM_CHANNEL and not self.manager
        blown = self.breath or (self.expression if time - self.expressed[0] < BLOWING else 0)
        strength = max(blown or self.held[key] * self.expression, self.pressure, 1 / 127)
        return Touch(what, self.number, key, None if is_drum else min(max(key + bend, 0.0), 127.0), strength)

    def lift(self, key: int) -> Iterator[Touch]:
        if self.held.pop(key, None):
            self.pedalled.add(key)
        yield Touch("up", self.number, key)
        yield from self.damp()

    def damp(self) -> Iterator[Touch]:
        if not (self.pedal or (self.manager and self.manager.pedal)):
            yield from (Touch("damped", self.number, key) for key in sorted(self.pedalled))
            self.pedalled.clear()

    def silence(self) -> Iterator[Touch]:
        for key in [*self.held, *sorted(self.pedalled)]:
            yield from (Touch("up", self.number, key), Touch("damped", self.number, key))
        self.held.clear()
        self.pedalled.clear()


class _Port:
    def __init__(self) -> None:
        self.channels = [_Channel(number) for number in CHANNELS]
        self._rotation = 1, -inf  # the channel and time that notes have reached by stepping up from channel 2

    def read(self, time: float, data: bytes) -> Iterator[Touch]:
        status, channel = data[0] & 0xF0, self.channels[data[0] & 0x0F]
        if note := note_on(data):
            _, key, velocity = note
            self._notice_rotation(channel.number, time)
            channel.held[key] = velocity / 127
            channel.pedalled.discard(key)
            yield channel.touch("down", key, time)
        elif status in (NOTE_ON, NOTE_OFF):
            yield from channel.lift(data[1])
        elif status == BEND:
            channel.bend = (data[2] << 7 | data[1]) / 8192 - 1
            yield from self._moved(channel, time)
        elif status == PRESSURE:
            channel.pressure = data[1] / 127
            yield from self._moved(channel, time)
        elif status == CONTROL_CHANGE:
            yield from self._control(channel, data[1], data[2], time)

    def _control(self, channel: _Channel, number: int, value: int, time: float) -> Iterator[Touch]:
        if number == BREATH:
            channel.breath = value / 127
            yield from self._moved(channel, time)
        elif number == EXPRESSION:
            channel.expression = value / 127
            if time > channel.expressed[1]:
                channel.expressed = channel.expressed[1], time
            yield from self._moved(channel, time)
        elif number in (PEDAL, RESET_CONTROLLERS):
            channel.pedal = number == PEDAL and value >= 64
            if number == RESET_CONTROLLERS:
                channel.bend = channel.breath = channel.pressure = 0.0
                channel.expression, channel.parameter = 1.0, NO_PARAMETER
            for each in self._zone(channel):
                yield from each.damp()
        elif number == ALL_SOUND_OFF or number >= ALL_NOTES_OFF:
            for each in self._zone(channel):
                yield from each.silence()
        else:
            self._set_parameter(channel, number, value)

    def _set_parameter(self, channel: _Channel, number: int, value: int) -> None:
        if number == REGISTERED:
            channel.parameter = value, channel.parameter[1]
        elif number == REGISTERED_FINE:
            channel.parameter = channel.parameter[0], value
        elif number in UNREGISTERED:
            channel.parameter = NO_PARAMETER
        elif number in (DATA, DATA_FINE) and channel.parameter == BEND_RANGE:
            semitones = value if number == DATA else int(channel.bend_range) + value / 100
            for each in self._zone(channel.manager)[1:] if channel.manager else [channel]:
                each.bend_range = semitones
        elif number == DATA and channel.parameter == MPE_ZONE and channel.number in (CHANNELS[0], CHANNELS[-1]):
            self._make_zone(channel, value)

    def _make_zone(self, manager: _Channel, size: int) -> None:
        for channel in self._zone(manager):
            channel.manager, channel.bend_range = None, USUAL_RANGE
        for channel in self.channels:
            if 0 < abs(channel.number - manager.number) <= size:
                channel.manager, channel.bend_range = manager, MPE_RANGE

    def _notice_rotation(self, number: int, time: float) -> None:
        """An MPE controller that was switched on before us announces no zone, but gives each note the next channel."""
        reached, when = self._rotation
        self._rotation = (number, time) if number == 2 or (number == reached + 1 and time > when) else (1, -inf)
        if self._rotation[0] == DRUM_CHANNEL and not self.channels[1].manager:
            self._make_zone(self.channels[0], len(CHANNELS) - 1)

    def _zone(self, channel: _Channel) -> list[_Channel]:
        """The channel, and then any that it manages."""
        return [channel, *(each for each in self.channels if each.manager is channel)]

    def _moved(self, channel: _Channel, time: float) -> Iterator[Touch]:
        return (each.touch("moved", key, time) for each in self._zone(channel) for key in each.held)
