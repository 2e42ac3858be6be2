import numpy as np
import pytest

from tests.sounds import RATE, share_db
from ttaudio.settings.preset import Room
from ttaudio.sound.reverb import Reverb


def response(seconds=2.0, brightness=0.5, rate=RATE, channels=2, length=1.0):
    frames = round((seconds + 0.2) * length * rate)
    impulse, out = np.eye(1, frames, dtype=np.float32)[0], np.zeros((channels, frames), np.float32)
    Reverb(rate, channels, Room(seconds=seconds, brightness=brightness)).add(impulse, out)
    return out


def band(samples, low, high, rate=RATE):
    frequencies = np.fft.rfftfreq(2 * samples.shape[-1], 1 / rate)
    taper = np.sin(np.pi * np.clip((frequencies - low) / (high - low), 0, 1))
    return np.fft.irfft(np.fft.rfft(samples, 2 * samples.shape[-1]) * taper)[..., : samples.shape[-1]]


def ringing(samples, rate=RATE):
    """Seconds to fall 60 dB, from Schroeder's backward integral between -5 and -35 dB."""
    left = np.cumsum(np.sum(samples**2, axis=0)[::-1])[::-1]
    return 2 * (np.argmax(left < left[0] * 10**-3.5) - np.argmax(left < left[0] * 10**-0.5)) / rate


@pytest.mark.parametrize(("rate", "seconds"), [(8000, 2), (44_100, 0.4), (48_000, 8), (192_000, 1)])
def test_it_rings_as_long_as_asked(rate, seconds):
    assert ringing(band(response(seconds, rate=rate), 100, 800, rate), rate) == pytest.approx(seconds, rel=0.12)


@pytest.mark.parametrize(("seconds", "channels"), [(0.2, 2), (2, 1), (2, 64), (12, 2)])
def test_its_level_does_not_depend_on_length_or_channels(seconds, channels):
    out = response(seconds, channels=channels, length=0.7)
    frequencies = np.fft.rfftfreq(out.shape[1], 1 / RATE)
    power = np.sum(abs(np.fft.rfft(out)) ** 2, axis=0)[(frequencies > 80) & (frequencies < 800)]
    assert 10 * np.log10(power.mean()) == pytest.approx(0, abs=1.5)


def test_a_brighter_room_keeps_more_treble_for_longer():
    dark, bright = response(brightness=0), response(brightness=1)
    assert share_db(bright[0], 3000) > share_db(dark[0], 3000) + 3
    assert ringing(band(bright, 3000, 6000)) > 1.5 * ringing(band(dark, 3000, 6000))


def test_the_tail_is_as_dense_as_noise_and_has_no_flutter():
    tail = response()[0, 7200 : 7200 + RATE].reshape(20, -1)
    levels = tail.std(axis=1)
    assert np.mean(abs(tail) > levels[:, None], axis=1).min() > 0.27  # 0.32 for Gaussian noise
    decibels, time = 20 * np.log10(levels), np.arange(20)
    assert abs(decibels - np.polyval(np.polyfit(time, decibels, 2), time)).max() < 1.5


def test_no_mode_rings_out_above_the_rest():
    late = response(4)[0, RATE : 2 * RATE] * 10 ** (0.75 * np.arange(RATE) / RATE)
    power = abs(np.fft.rfft(late * np.hanning(RATE)))[200:1200] ** 2
    assert power.max() < 14 * power.mean()  # the largest of a thousand bins of noise is about 7


def test_channels_are_uncorrelated():
    assert abs(np.corrcoef(response(channels=8)) - np.eye(8)).max() < 0.2


def test_it_falls_to_true_silence():
    reverb, out = Reverb(RATE, 1, Room(seconds=0.2)), np.zeros((12, 1, 4800), np.float32)
    for i, block in enumerate(out):
        reverb.add(None if i else np.ones(4800, np.float32), block)
    assert out[3].any() and not out[-1].any()
