"""Listening to a whole signal at once."""

import numpy as np

from benchmarks._microphone import RATE, clock, note, scene, with_hiss
from tests.sounds import hz
from ttaudio.hearing.listener import Listener


def hear_all(audio, played=None, *, rate=RATE, sensitivity=0, **options):
    audio = audio.reshape(len(audio), -1)
    listener = Listener(rate, audio.shape[1], speakers=0 if played is None else played.shape[1], **options)
    listener.sensitivity = sensitivity
    return listener.hear(audio, played)


def hear(audio, played=None, **options):
    """What the reflex acts on."""
    return quick(hear_all(audio, played, **options))


def quick(heard):
    return [each for each in heard if each.kind in ("onset", "call", "release")]


def notes(audio, **options):
    return of("note", hear_all(with_hiss(audio), **options))


def tune(keys, instrument="voice", start=0.5):
    """A note every 0.6 s."""
    sounds = [(start + 0.6 * index, note(key, 0.4, instrument)) for index, key in enumerate(keys)]
    return scene(start + 0.6 * len(keys) + 0.5, sounds)


def whistle(pitch, seconds):
    time = clock(seconds)
    return 0.3 * np.sin(2 * np.pi * hz(pitch) * time) * np.minimum(1, np.minimum(time, seconds - time) / 0.03)


def of(kind, heard):
    return [each for each in heard if each.kind == kind]


def kinds(heard):
    return [each.kind for each in heard]


def pitches(heard):
    return [call.pitch and round(call.pitch) for call in of("call", heard)]
