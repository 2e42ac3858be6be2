import numpy as np
import pytest

from tests.sounds import (
    BANDS,
    BELOW,
    RATE,
    cents_off,
    decibels,
    hz,
    one_call,
    rendered,
    share_db,
    spectrum,
    synthesizer,
    tone,
    usual_loudness,
)
from ttaudio.sound.patches import patch_names

pytestmark = pytest.mark.parametrize("patch", patch_names())


def brightness(samples):
    power = abs(np.fft.rfft(samples)) ** 2
    return np.average(np.fft.rfftfreq(len(samples), 1 / RATE), weights=power)


def bands(samples):
    """A timbre: the level of each third of an octave, against the whole."""
    power = abs(np.fft.rfft(samples)) ** 2
    edges = np.searchsorted(np.fft.rfftfreq(len(samples), 1 / RATE), 220 * 2 ** (np.arange(-0.5, 15) / 3))
    return 10 * np.log10(np.add.reduceat(power, edges) / power.sum() + 1e-5)


@pytest.mark.parametrize(
    ("rate", "pitch"), [(8000, 100), (22_050, 45.3), (44_100, 69.5), (48_000, 115), (48_000, 36), (192_000, 81)]
)
def test_in_tune_to_ten_cents(patch, rate, pitch):
    for number in range(3):
        samples = one_call(patch, pitch, rate=rate, duration=0.6, number=number, strength=0.3 + 0.3 * number)
        assert abs(cents_off(samples, pitch, rate, BANDS.get(patch, 0.35))) < 10


@pytest.mark.parametrize("pitch", [48, 72, 96, 108])
def test_its_pitch_is_there_in_the_first_tenth_of_a_second(patch, pitch):
    for number in range(4):
        samples = one_call(patch, pitch, seconds=0.1, number=number, strength=0.9)
        window = np.hanning(len(samples))
        probe = window * np.exp(-2j * np.pi * hz(pitch) * np.arange(len(samples)) / RATE)
        at_pitch = abs(probe @ samples) / window.sum() * np.sqrt(2)
        assert 20 * np.log10(at_pitch) > decibels(samples) - 12


@pytest.mark.parametrize("register", [40, 62, 84, 100])
def test_three_calls_a_second_come_to_minus_twenty_lufs(patch, register):
    assert usual_loudness(patch, register) == pytest.approx(-20, abs=2)


def test_a_stronger_call_is_louder_and_brighter(patch):
    soft, strong = (one_call(patch, 60 + BELOW.get(patch, 0), strength=strength) for strength in (0.2, 0.9))
    assert decibels(strong) > decibels(soft) + 9
    assert brightness(strong) - hz(60) > 1.25 * abs(brightness(soft) - hz(60))


def test_no_two_calls_are_the_same(patch):
    synth = synthesizer(patch)
    first = rendered(synth, RATE // 2, [tone(patch)])
    synth.hush()
    rendered(synth, RATE // 2)
    second = rendered(synth, RATE // 2, [tone(patch, synth.position)])
    assert decibels(first - second) > decibels(first) - 45


def test_members_differ_by_more_than_chance(patch):
    """With the same seed, only the member's character can tell these apart."""
    timbres = [bands(one_call(patch, 57, number=number, duration=0.5)) for number in range(4)]
    for i, timbre in enumerate(timbres):
        assert all(abs(timbre - other).max() > 1 for other in timbres[:i])


@pytest.mark.parametrize("ending", ["natural", "damped", "stolen", "released", "hushed"])
def test_no_click_and_no_dc_however_it_ends(patch, ending):
    synth = synthesizer(patch)
    tones = [tone(patch, 100 + 301 * i, 57, duration=0.4, level=-20) for i in range(40 if ending == "stolen" else 1)]
    if ending == "damped":
        synth.damp(2411, ["agent-0"])
    if ending == "released":
        synth.release(2411, "agent-0", 57)
    head = rendered(synth, 4800, tones)
    if ending == "hushed":
        synth.hush()
    samples = np.concatenate((head, rendered(synth, RATE)))[:, 0]
    samples[-2400:] *= np.hanning(4800)[2400:]
    assert share_db(samples, 12_000) < -65
    assert abs(samples.mean()) < 0.003 * abs(samples).max()


@pytest.mark.parametrize(("rate", "pitch"), [(8000, 98), (16_000, 108), (48_000, 113)])
def test_nothing_aliases(patch, rate, pitch):
    """What folds back from a high note lands, sooner or later, well beneath it."""
    samples = one_call(patch, pitch, rate=rate, strength=1, duration=0.6, level=-12)
    frequencies, power = spectrum(samples[rate // 12 : rate // 2], rate)
    assert power[frequencies < 0.7 * hz(pitch - BELOW.get(patch, 0))].sum() < 1e-5 * power.sum()


@pytest.mark.parametrize("rate", [8000, 192_000])
def test_every_extreme_is_finite_and_ends(patch, rate):
    synth = synthesizer(patch, rate=rate, block=rate // 4)
    corners = [(p, d, s) for p in (12, 115) for d in (0, 0.03, 1) for s in (0, 1)]
    audio = rendered(synth, 11 * rate, [tone(patch, 0, p, duration=d, strength=s) for p, d, s in corners])
    assert np.isfinite(audio).all() and audio.any() and not audio[-100:].any()
    assert not synth.problems
