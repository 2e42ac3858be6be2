import numpy as np
import pytest

from ttaudio.devices.drift import RESAMPLING, Bridge, bridge_delay

RATE, BLOCK = 8000, 64


def carried(seconds, ppm, rate_in=RATE, stalls=()):
    """The delay and the samples of each block pulled. The microphone records the time of day, as a ramp."""
    bridge, rng = Bridge(rate_in, RATE, 1, BLOCK), np.random.default_rng(1)
    true_rate, pushed, delays, blocks = rate_in * (1 + ppm / 1e6), 0, [], []
    for now in np.arange(0, seconds, BLOCK / RATE):
        if any(start <= now < start + 0.4 for start in stalls):
            continue
        while (ready := (pushed + BLOCK) / true_rate) <= now:
            ramp = np.arange(pushed, pushed + BLOCK) / true_rate % 4 / 4
            bridge.push(ramp.astype(np.float32)[:, None], ready + rng.uniform(0, 0.0005))
            pushed += BLOCK
        blocks.append(bridge.pull(now)[:, 0])
        delays.append((now - 4 * np.median(blocks[-1])) % 4)
    return np.array(delays), np.array(blocks)


@pytest.mark.parametrize(("ppm", "rate_in"), [(400, RATE), (-400, RATE), (100, 11_025)])
def test_drift_builds_no_delay_and_leaves_no_gap(ppm, rate_in):
    delays, blocks = carried(150, ppm, rate_in)
    middle, last = np.median(delays[8000:9000]), np.median(delays[-1000:])
    assert last < 0.07
    assert last == pytest.approx(middle, abs=0.0005)
    assert blocks[100:].any(axis=1).all()


def test_a_day_of_drift_builds_no_delay_and_leaves_no_gap():
    """Few, long blocks make a day cheap. Uncorrected, 100 ppm would be 8.6 s."""
    rate, block, day = 250, 100, 86_400
    bridge, true_rate, pushed = Bridge(rate, rate, 1, block), rate * (1 + 100e-6), 0
    ramp = np.arange(block)[:, None] / true_rate
    times, heard = np.arange(0, day, block / rate), []
    for now in times.tolist():
        while (ready := (pushed + block) / true_rate) <= now:
            bridge.push((1 + (pushed / true_rate + ramp) % 100).astype(np.float32), ready)
            pushed += block
        heard.append(bridge.pull(now)[0, 0])
    hourly = np.median(((times - heard + 1) % 100).reshape(24, -1), axis=1)
    assert np.ptp(hourly) < 0.004  # a sample
    assert np.all(heard[10:])


@pytest.mark.parametrize(("microphone", "card"), [(1024, 1024), (1024, 256), (256, 1024), (480, 441), (4096, 256)])
def test_hosts_that_call_in_bursts_lose_nothing_and_the_delay_is_as_foreseen(microphone, card):
    rate, block, blocks, rng = 48_000, 256, np.arange(1000), np.random.default_rng(2)
    pushes = np.ceil((blocks + 1) * block / microphone) * microphone / rate + 0.001
    pulls = (blocks[:-20] * block // card * card) / rate
    calls = sorted((time, pull, n) for pull, times in enumerate((pushes, pulls)) for n, time in enumerate(times))
    bridge, delays = Bridge(rate, rate, 2, block), []
    for time, pull, n in calls:
        time += rng.uniform(0, 0.0003)
        if pull:
            recorded, gain = bridge.pull(time)[0]
            delays.append(n * block / rate - recorded / gain if gain else np.nan)
        else:
            bridge.push(np.c_[(n * block + np.arange(block)) / rate, np.ones(block)].astype(np.float32), time)
    ahead = max(n * block / rate - time for n, time in enumerate(pulls))  # which the card counts as its own latency
    foreseen = bridge_delay(block / rate, microphone / rate) + RESAMPLING / rate + 0.001 + ahead
    assert np.ptp(delays[100:]) < 0.0005
    assert delays[-1] == pytest.approx(foreseen, abs=0.001)


@pytest.mark.parametrize("side", ["microphone", "card"])
def test_after_one_side_drops_a_block_the_delay_is_soon_as_it_was(side):
    """Worked off slowly, it would smear the echo for many seconds."""
    bridge, delays = Bridge(RATE, RATE, 2, BLOCK), []
    for n in range(500):
        now = n * BLOCK / RATE
        if (n, side) != (300, "microphone"):
            bridge.push(np.c_[now + np.arange(-BLOCK, 0) / RATE, np.ones(BLOCK)].astype(np.float32), now)
        if (n, side) != (300, "card"):
            recorded, gain = bridge.pull(now + 0.001)[0]
            delays.append(now - recorded / (gain or np.nan))
    assert delays[420:] == pytest.approx([delays[250]] * len(delays[420:]), abs=0.0003)


def test_stalls_build_no_delay():
    delays, _ = carried(30, 0, stalls=range(5, 25))
    assert np.median(delays[-300:]) == pytest.approx(np.median(delays[100:400]), abs=0.003)


def test_a_lost_microphone_is_silence():
    bridge = Bridge(RATE, RATE, 2, BLOCK)
    for n in range(-30, 1):
        bridge.push(np.ones((BLOCK, 2), np.float32), n * BLOCK / RATE)
    blocks = [bridge.pull(n * BLOCK / RATE) for n in range(20)]
    assert blocks[0].any()
    assert blocks[-1].shape == (BLOCK, 2)
    assert not blocks[-1].any()
