from types import SimpleNamespace

import numpy as np
import pytest

from ttaudio.devices.routes import Device, Route
from ttaudio.engine import Engine, Setup
from ttaudio.live import player
from ttaudio.live.inbox import Inbox
from ttaudio.settings.library import load_preset


@pytest.mark.parametrize("light_one_in", [3, 10_000])
def test_a_report_waits_for_a_light_block_but_not_for_ever(monkeypatch, light_one_in):
    setup, clock = Setup(), SimpleNamespace(now=0.0)
    engine = Engine(load_preset(), setup)
    process, reported = engine.process, []

    def costly(*inputs):
        clock.now += 0.004 * bool(engine.position // setup.block % light_one_in)
        return process(*inputs)

    monkeypatch.setattr(engine, "process", costly)
    monkeypatch.setattr(player, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    playing = player.Player(
        engine, setup, Route(Device(name="card", channels=2, rate=0), setup.rate, (1, 2)), None, Inbox()
    )
    for block in range(setup.rate // setup.block):
        playing.play(None, np.empty((setup.block, 2), np.float32), None)
        if not playing.results.empty():
            reported += [block for result in playing.results.get() if result[0] == "report"]
    engine.close()
    assert len(reported) >= 10
    assert all(block % 3 == 0 for block in reported) or light_one_in != 3
