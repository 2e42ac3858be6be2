from types import SimpleNamespace

import numpy as np
import pytest

from ttaudio.stage.mix import FULL_SCALE, HEADER, Packer

RATE, BLOCK = 48_000, 256


def stream(packer, performance, sound, start):
    """As a performance gives it: blocks, with a new state between some of them."""
    for number, first in enumerate(range(0, len(sound), BLOCK)):
        if number % 13 == 3:
            performance.state = {"time": start + first / performance.rate}
        elif number % 13 == 8:
            performance.state = performance.state | {"controls": {}}  # a press changes the state, but not its time
        packer.take(sound[first : first + BLOCK])


@pytest.fixture
def rig():
    performance, packets = SimpleNamespace(rate=RATE, state={"time": 0.0}), []

    def unpack(packet):
        time, rate, channels = HEADER.unpack_from(packet)
        packets.append((time, rate, np.frombuffer(packet, "<i2", offset=HEADER.size).reshape(-1, channels)))

    return Packer(performance, unpack), performance, packets


def test_packets_hold_the_mix_and_its_time_to_the_sample_after_ninety_days(rig):
    packer, performance, packets = rig
    sound, start = np.random.default_rng(0).uniform(-1, 1, (100 * BLOCK, 2)), 90 * 86_400
    stream(packer, performance, sound, start)
    position = 3 * BLOCK  # the blocks before the first new state have no known time
    for time, rate, frames in packets:
        assert round((time - start) * rate) == position
        np.testing.assert_allclose(frames / FULL_SCALE, sound[position : position + len(frames)], atol=1 / FULL_SCALE)
        position += len(frames)
    assert position > 90 * BLOCK


@pytest.mark.parametrize("channels", [1, 8])
def test_a_call_in_any_loudspeaker_reaches_both_ears(rig, channels):
    packer, performance, packets = rig
    sound = np.zeros((20 * BLOCK, channels))
    sound[:, -1] = 0.5
    stream(packer, performance, sound, 0)
    np.testing.assert_allclose(packets[0][2] / FULL_SCALE, 0.5 / channels**0.5, atol=1e-4)
    assert packets[0][2].shape[1] == 2


def test_a_new_engine_is_dated_afresh(rig):
    packer, performance, packets = rig
    stream(packer, performance, np.zeros((21 * BLOCK, 2)), 0)
    stream(packer, performance, np.full((21 * BLOCK, 2), 0.5), 100)
    time, _, frames = packets[-1]
    assert time > 100
    assert frames.all()
