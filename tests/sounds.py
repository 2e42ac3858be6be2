"""Playing tones through a synthesizer, and measuring what comes out."""

import numpy as np
import pyloudnorm

from ttaudio.settings.preset import Room
from ttaudio.settings.venue import Space
from ttaudio.sound.studio import Studio
from ttaudio.sound.synthesizer import Synthesizer
from ttaudio.sound.tone import Tone

RATE = 48_000
DRY = Room(reverb=0)
BELOW = {"grove": 24}  # semitones from a call down to its lowest partial
BANDS = {"grove": 0.12}  # within this share of the pitch there is no other partial


def synthesizer(*patches, rate=RATE, block=4800, room=DRY, channels=1, **more):
    voices = dict.fromkeys(patches, 1)
    return Synthesizer(Studio(rate=rate, block=block, voices=voices, room=room, space=Space(channels=channels), **more))


def tone(patch, start=0, pitch=69, *, duration=0.25, strength=0.6, number=0, place=(0, 0), **more):
    return Tone(start, f"agent-{number}", number, patch, pitch, duration, strength, place, **more)


def rendered(synth, frames, tones=()):
    for each in tones:
        synth.play(each)
    blocks, end = [], synth.position + frames
    while synth.position < end:
        blocks.append(synth.render().copy())
    return np.concatenate(blocks)[:frames]


def one_call(patch, pitch=69, *, seconds=1, rate=RATE, **more):
    return rendered(synthesizer(patch, rate=rate), round(seconds * rate), [tone(patch, 0, pitch, **more)])[:, 0]


def hz(pitch):
    return 440 * 2 ** ((pitch - 69) / 12)


def spectrum(samples, rate=RATE):
    """Frequencies and their power, finely spaced and without leakage from the edges."""
    size = 2 * len(samples)
    return np.fft.rfftfreq(size, 1 / rate), abs(np.fft.rfft(samples * np.kaiser(len(samples), 12), size)) ** 2


def share_db(samples, low, high=np.inf, rate=RATE):
    """How much of the energy lies in this band."""
    padded = np.pad(samples, len(samples))
    frequencies, power = spectrum(padded, rate)
    return 10 * np.log10(power[(frequencies >= low) & (frequencies < high)].sum() / power.sum() + 1e-30)


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)) + 1e-30)


def cents_off(samples, pitch, rate, band=0.35):
    """Where the fundamental spends its energy: the weighted median of its frequency from moment to moment."""
    frequencies = np.fft.fftfreq(len(samples), 1 / rate)
    fundamental = np.fft.ifft(np.fft.fft(samples) * np.exp(-(((frequencies / hz(pitch) - 1) / band) ** 4)))
    turns = fundamental[1:] * fundamental[:-1].conj()
    momentary = np.angle(turns) * rate / (2 * np.pi)
    return 1200 * np.log2(np.quantile(momentary, 0.5, weights=abs(turns), method="inverted_cdf") / hz(pitch))


def usual_loudness(patch, register):
    """LUFS of three calls a second around this pitch, at strength 0.6, in stereo and the default room."""
    tones = [tone(patch, i * RATE // 3, register - 5 + i * 5 % 12, number=i % 6) for i in range(18)]
    audio = rendered(synthesizer(patch, room=Room(), channels=2), 6 * RATE, tones)
    return pyloudnorm.Meter(RATE).integrated_loudness(audio)
