import numpy as np
import pytest

from ttaudio.gallery.soundcheck.sweep import arrival, sweep


def returned(sound, rate, paths, noise=1e-3):
    recorded = np.random.default_rng(0).normal(0, noise, 3 * rate)
    for delay, gain in paths:
        recorded[round(delay * rate) :][: len(sound)] += gain * sound
    return recorded


@pytest.mark.parametrize("rate", [8000, 44_100, 96_000])
@pytest.mark.parametrize(("delay", "gain"), [(0.002, 1), (0.031, -0.1), (0.9, 0.01)])
def test_delay_and_bleed_are_measured(rate, delay, gain):
    sound = sweep(rate, -18)
    found = arrival(sound, returned(sound, rate, [(delay, gain)]), rate)
    assert found.delay == pytest.approx(delay, abs=2e-4)
    assert found.bleed == pytest.approx(20 * np.log10(abs(gain)), abs=1)


def test_a_louder_reflection_is_not_the_round_trip():
    sound = sweep(48_000, -18)
    found = arrival(sound, returned(sound, 48_000, [(0.02, 0.06), (0.045, 0.1)]), 48_000)
    assert found.delay == pytest.approx(0.02, abs=2e-4)


@pytest.mark.parametrize("intruder", ["zeros", "hiss", "hum", "clap", "note"])
def test_other_sounds_are_not_a_loudspeaker(intruder):
    times = np.arange(144_000) / 48_000
    hiss = np.random.default_rng(0).normal(0, 1e-3, len(times))
    burst = (times > 0.9) * np.exp(-abs(times - 0.9) / 0.03)
    recorded = {
        "zeros": 0 * times,
        "hiss": hiss,
        "hum": hiss + 0.1 * np.sin(2 * np.pi * 300 * times),
        "clap": hiss * (1 + 300 * burst),
        "note": hiss + 0.3 * burst * np.sin(2 * np.pi * 880 * times),
    }
    assert arrival(sweep(48_000, -18), recorded[intruder], 48_000) is None


def test_the_sweep_keeps_to_its_level_and_does_not_click():
    sound = sweep(48_000, -30)
    assert abs(sound).max() == pytest.approx(10 ** (-30 / 20), rel=1e-3)
    assert abs(sound[[0, -1]]).max() < 1e-6
