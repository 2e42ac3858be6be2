import gc
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sounds import RATE, decibels, hz, rendered, share_db, synthesizer, tone
from ttaudio.settings.preset import Room
from ttaudio.sound.agenda import FAST_BLOCK
from ttaudio.sound.patches import patch_names

PATCHES = list(patch_names())


def busy(synth, offset=0):
    """A second of everything at once: stealing, damping, releases, a ramp and the limiter."""
    chance = Random(1)
    for _ in range(150):
        start, number = offset + chance.randrange(RATE), chance.randrange(6)
        patch, place = chance.choice([*PATCHES, "string", "string"]), (chance.uniform(-1, 1), 0)
        synth.play(tone(patch, start, 50 + 5 * number, number=number, place=place, stem=patch))
        if chance.random() < 0.1:
            synth.damp(start + 700, [f"agent-{number}"])
            synth.release(start + 300, "agent-1", 55)
    synth.ramp(offset + 20_011, 0.4, 0.2)
    return synth


def full(**more):
    return synthesizer(*PATCHES, room=Room(), channels=2, **more)


@pytest.mark.parametrize("patch", ["marimba", "marmoset"])
@given(start=st.integers(0, 3000), block=st.sampled_from([64, 100, 256, 2048]))
@settings(max_examples=10)
def test_a_call_starts_on_its_sample(patch, start, block):
    early, late = (rendered(synthesizer(patch, block=block), at + 2000, [tone(patch, at)]) for at in (0, start))
    assert not late[:start].any() and late[start : start + 2].any()
    np.testing.assert_allclose(late[start:], early, atol=1e-7)


def test_a_seed_fixes_the_samples():
    first, again, other = (rendered(busy(full(seed=seed)), RATE) for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("block", [64, 250, 2048, 30_000])
def test_block_size_changes_only_rounding(block):
    expected = rendered(busy(full(block=FAST_BLOCK)), 2 * RATE)
    np.testing.assert_allclose(rendered(busy(full(block=block)), 2 * RATE), expected, atol=2e-6)


def test_it_is_the_same_after_ninety_days():
    old = full()
    old.position = 90 * 86_400 * RATE
    assert np.array_equal(rendered(busy(old, old.position), RATE), rendered(busy(full()), RATE))


def test_synthesizers_side_by_side_do_not_meet():
    alone = rendered(busy(full()), RATE)
    one, other = busy(full()), busy(full(rate=22_050, seed=5))
    blocks = []
    for i in range(10):
        blocks.append(one.render().copy())
        if i < 5:
            other.render()
        else:
            other.close()
    assert np.array_equal(np.concatenate(blocks), alone)


def test_hundreds_can_be_made_and_dropped_without_a_word():
    script = """
from tests.sounds import *
for i in range(300):
    synth = synthesizer("drum")
    synth.itself = synth
    rendered(synth, 1, [tone("drum")])
    if i % 2:
        synth.close()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_memory_does_not_grow_with_calls():
    synth, chance = full(rate=8000, block=400), Random(0)

    def used(calls):
        for i in range(calls):
            synth.play(tone(PATCHES[i % len(PATCHES)], synth.position, chance.uniform(50, 80), number=i % 4))
            if i % 9 == 8:
                synth.render()
                synth.damp(synth.position, [f"agent-{n}" for n in range(4)])
        gc.collect()
        return sys.getallocatedblocks()

    before = used(900)
    assert used(2700) - before < 500


def test_damping_silences_only_those_named():
    synth = synthesizer("glass", channels=2)
    synth.damp(5000, ["agent-0"])
    audio = rendered(synth, 9600, [tone("glass", place=(-1, 0)), tone("glass", number=1, place=(1, 0))])
    assert decibels(audio[4500:5000, 0]) > -30 and decibels(audio[5400:, 0]) < -120 and decibels(audio[5400:, 1]) > -30


def test_release_ends_only_that_held_pitch():
    synth = synthesizer("voice")
    synth.release(RATE // 4, "agent-0", 60)
    audio = rendered(synth, RATE, [tone("voice", pitch=pitch, duration=np.inf) for pitch in (60, 71)])[:, 0]
    assert share_db(audio[: RATE // 4], 240, 280) > -15
    assert share_db(audio[RATE // 2 :], 240, 280) < -40 < decibels(audio[-2000:])


def test_a_struck_bar_rings_on_when_released():
    synth = synthesizer("marimba")
    synth.release(1000, "agent-0", 69)
    assert np.array_equal(*(rendered(s, RATE, [tone("marimba")]) for s in (synth, synthesizer("marimba"))))


def test_hush_ends_voices_reverb_and_what_was_waiting():
    synth = busy(full())
    rendered(synth, RATE // 2)
    synth.hush()
    audio = rendered(synth, RATE)
    assert audio[:100].any() and not audio[RATE // 100 :].any()
    assert rendered(synth, 4800, [tone("bell", synth.position)]).any()


def test_a_ramp_starts_and_ends_on_its_samples():
    synth = synthesizer(block=256)
    synth.ramp(300, 0, 0.01)
    audio = np.concatenate([synth.render(np.full(256, 0.5))[:, 0].copy() for _ in range(4)])
    assert (audio[:301] == 0.5).all() and audio[310] < 0.5 and audio[770] > 0 and not audio[780:].any()
    assert abs(np.diff(audio)).max() < 0.002


def test_an_interrupted_ramp_goes_on_from_where_it_was():
    synth = synthesizer()
    synth.ramp(0, 0, 0)
    synth.ramp(100, 1, 0.05)
    synth.ramp(1300, 0, 0)
    audio = synth.render(np.full(4800, 0.5))[:, 0]
    assert not audio[:100].any() and audio.max() == pytest.approx(0.25, abs=0.01) and abs(np.diff(audio)).max() < 0.002


def test_added_sound_is_central_and_made_safe():
    wave = 0.1 * np.sin(np.arange(4800) / 10)
    np.testing.assert_allclose(full().render(wave), np.outer(wave, [0.5**0.5] * 2), atol=1e-7)
    wave[[5, 9]] = np.nan, np.inf
    assert abs(full().render(wave)).max() < 10 ** (-1 / 20)


def test_stems_add_up_to_the_mix_and_do_not_change_it():
    synth, plain = busy(full(stems=PATCHES)), busy(full())
    for _ in range(12):
        mix = synth.render()
        np.testing.assert_allclose(mix, plain.render(), atol=2e-6)
        np.testing.assert_allclose(sum(synth.stems.values()), mix, atol=2e-6)
    assert all(stem.any() for stem in synth.stems.values())


def test_dry_is_the_calls_without_the_room():
    synth = synthesizer("marimba", room=Room(reverb=0.8), channels=8)
    rendered(synth, 4800, [tone("marimba", place=(0.3, 0.6))])
    np.testing.assert_allclose(synth.dry, rendered(synthesizer("marimba"), 4800, [tone("marimba")])[:, 0], atol=1e-6)
    assert share_db(synth.dry, 0.9 * hz(69), 1.1 * hz(69)) > -3


@pytest.mark.parametrize("wrong", [{"pitch": np.nan}, {"strength": np.inf}, {"duration": np.nan}, {"level": np.nan}])
def test_a_tone_that_is_not_a_number_is_not_played(wrong):
    assert not rendered(full(), 4800, [tone("bell", **wrong)]).any()
