import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sounds import RATE, decibels, spectrum
from ttaudio.sound.master import Limiter


def limited(mix, ceiling=-1, block=240):
    limiter, mix = Limiter(RATE, block, ceiling), np.atleast_2d(mix).astype(np.float32)
    for start in range(0, mix.shape[1], block):
        if (gains := limiter.gains(mix[:, start : start + block])) is not None:
            mix[:, start : start + block] *= gains
    return mix


def sine(hz, seconds=1):
    return np.sin(2 * np.pi * hz * np.arange(seconds * RATE) / RATE)


@given(ceiling=st.floats(-60, -1), loudness=st.floats(-2, 6), seed=st.integers(0, 99))
def test_nothing_passes_the_ceiling_even_in_sixteen_bits(ceiling, loudness, seed):
    spiky = np.random.default_rng(seed).standard_cauchy((3, 2400)) * 10**loudness
    assert np.ceil(abs(limited(spiky, ceiling)).max() * 32768) / 32768 <= 10 ** (ceiling / 20)


def test_quiet_sound_passes_untouched_and_undelayed():
    quiet = (0.6 * sine(440)).astype(np.float32)
    assert np.array_equal(limited(quiet)[0], quiet)


@pytest.mark.parametrize(("hz", "most"), [(55, -45), (440, -60)])
def test_a_tone_twelve_decibels_over_is_not_distorted(hz, most):
    frequencies, power = spectrum(limited(4 * sine(hz))[0])
    assert 10 * np.log10(power[frequencies > 1.5 * hz].sum() / power.sum()) < most


def test_the_image_holds_still_and_the_level_comes_back():
    left = 0.1 * sine(440, 2)
    left[:480] *= 30
    out = limited([left, left / 4])
    np.testing.assert_allclose(out[1], out[0] / 4, atol=1e-7)
    assert decibels(out[0, 1000:2000]) < decibels(left[1000:2000]) - 6
    np.testing.assert_allclose(out[0, RATE:], left[RATE:], atol=1e-7)
