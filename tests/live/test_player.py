from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from ttaudio.devices.routes import Device, Route
from ttaudio.engine import Engine, Setup
from ttaudio.live import engine_process, player
from ttaudio.live.inbox import Inbox
from ttaudio.music.memory import assembled
from ttaudio.settings.library import load_preset

SETUP = Setup(rate=16_000, block=256)


@pytest.fixture
def engine():
    with closing(Engine(load_preset(), SETUP)) as made:
        yield made


def blocks(engine, seconds, inbox=None):
    """The results of each block."""
    card = Route(Device(name="card", channels=2, rate=0), SETUP.rate, (1, 2))
    playing = player.Player(engine, SETUP, card, None, inbox or Inbox(), held=0, ahead=False)
    for _ in range(round(seconds * SETUP.rate / SETUP.block)):
        playing.play(None, np.empty((SETUP.block, 2), np.float32), None)
        assert not playing.error
        yield [] if playing.results.empty() else playing.results.get()


@pytest.mark.parametrize("light_one_in", [2, 10_000])
def test_a_report_waits_for_a_light_block_but_not_for_ever(engine, monkeypatch, light_one_in):
    clock, process = SimpleNamespace(now=0.0), engine.process

    def costly(*inputs):
        clock.now += 0.004 * bool(engine.position // SETUP.block % light_one_in)
        return process(*inputs)

    monkeypatch.setattr(engine, "process", costly)
    monkeypatch.setattr(player, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    reported = [n for n, results in enumerate(blocks(engine, 1)) for result in results if result[0] == "report"]
    assert len(reported) >= 9
    assert all(block % 2 == 0 for block in reported) or light_one_in != 2


def test_the_memory_leaves_a_part_to_a_block_and_forgetting_begins_it_again(engine, monkeypatch):
    monkeypatch.setattr(player, "MEMORY_INTERVAL", 0.5)
    inbox, numbers, parts = Inbox(), [], []
    for results in blocks(engine, 5, inbox):
        if ("memory whole",) in results:
            break
        chores = [result for result in results if result[0] in ("memory part", "report")]
        assert len(chores) <= 1
        for _, number, part in (chore for chore in chores if chore[0] == "memory part"):
            numbers.append(number)
            parts[number:] = [part]
            if numbers == [0, 1]:
                inbox.orders.append(("control", "forget_tunes", None))
    assert numbers == [0, 1, *range(len(list(engine.memory_parts())))]
    assert assembled(parts)["pieces"]["forest"]["agents"].keys() == engine.memory()["pieces"]["forest"]["agents"].keys()


def test_a_failure_in_a_block_is_not_taken_for_the_end_of_the_piece(engine, monkeypatch):
    monkeypatch.setattr(engine, "process", lambda *_: 1 / 0)
    card, inbox = Route(Device(name="card", channels=2, rate=0), SETUP.rate, (1, 2)), Inbox()
    playing = player.Player(engine, SETUP, card, None, inbox, held=0, ahead=False)
    playing.play(None, np.empty((SETUP.block, 2), np.float32), None)
    with pytest.raises(ZeroDivisionError):
        engine_process._relay(SimpleNamespace(push=lambda: None), playing, inbox)
