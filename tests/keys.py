"""MIDI playing for tests."""

import mido

from ttaudio.hearing.ears import Ears
from ttaudio.hearing.heard import Message
from ttaudio.settings.preset import People


def on(time, key, velocity=90, channel=1, port=""):
    return Message(time, bytes([0x8F + channel, key, velocity]), port)


def off(time, key, channel=1, port=""):
    return Message(time, bytes([0x7F + channel, key, 64]), port)


def melody(keys, start=0.0, step=0.5, length=0.3, **where):
    times = [start + index * step for index in range(len(keys))]
    notes = zip(times, keys, strict=True)
    return sorted(edge for time, key in notes for edge in (on(time, key, **where), off(time + length, key, **where)))


def hear(messages, until=100.0, **people):
    return Ears(48_000, People(**people)).hear(until, messages=sorted(messages, key=lambda message: message.time))


def only(kind, heard):
    return [each for each in heard if each.kind == kind]


def save(path, messages):
    track, last = mido.MidiTrack(), 0
    for message in messages:
        tick = round(message.time * 960)
        track.append(mido.Message.from_bytes(message.data, time=tick - last))
        last = tick
    mido.MidiFile(tracks=[track], ticks_per_beat=480).save(path)
    return path
