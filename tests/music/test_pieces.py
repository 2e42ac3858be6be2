from collections import Counter

import numpy as np
import pytest

from tests.rehearsal import Rehearsal, turns
from ttaudio.settings.library import load_preset
from ttaudio.settings.tuning import SCALES

PRESETS = "forest", "duet", "hocket", "kotekan", "swarm", "gallery", "mirror"


@pytest.mark.parametrize("name", PRESETS)
def test_with_nobody_there_a_piece_goes_on_changes_and_keeps_its_registers(name):
    piece, choirs = Rehearsal(name).play(240), load_preset(name).choirs
    assert np.diff(piece.times(15)).max() < 12
    keys = [round(call["pitch"]) for call in piece.calls(60)]
    figures = Counter(zip(*(keys[i:] for i in range(8)), strict=False))
    assert len(figures) > 0.3 * figures.total()
    for call in piece.calls():
        low, high = choirs[call["choir"]].pitches
        assert low - 6 <= call["pitch"] <= high + 6


@pytest.mark.parametrize("scale", SCALES)
def test_every_call_is_in_the_scale_and_the_key_at_the_reference_pitch(scale):
    forest = Rehearsal("forest", f"harmony.scale={scale}", "harmony.key=A", "harmony.reference=442").play(40)
    degrees = np.array([call["pitch"] - 69 - 12 * np.log2(442 / 440) for call in forest.calls()])
    assert abs((degrees[:, None] - SCALES[scale] + 6) % 12 - 6).min(axis=1).max() < 0.002


@pytest.mark.parametrize("name", ["forest", "duet", "kotekan", "swarm"])
def test_everyone_who_is_present_gets_turns(name):
    piece, stay = Rehearsal(name, seed=2).play(500), {}
    for event in piece.events:
        if event["type"] == "join":
            stay[event["member"]] = event["time"]
        elif event["type"] == "call":
            assert event["time"] - stay.get(event["member"], event["time"]) < 120
            stay[event["member"]] = event["time"]
        elif event["type"] == "leave":
            assert event["time"] - stay.pop(event["member"]) < 120


def test_choirs_sound_together_at_their_own_rates():
    kotekan = Rehearsal("kotekan").play(100)
    rates = [len(kotekan.calls(70, 100, choir)) for choir in ("gongs", "melody", "kotekan")]
    assert 0 < 3 * rates[0] < rates[1] < rates[2] / 3


def test_the_swarm_is_dense():
    swarm = Rehearsal("swarm").play(120)
    assert len(turns(swarm.calls())) == 64
    assert min(len(swarm.calls(start, start + 10)) for start in range(0, 120, 10)) > 40


def test_density_thins_and_thickens():
    sparse, plain, dense = (len(Rehearsal("duet").control("density", d).play(45).calls(10)) for d in (0.4, 1, 2))
    assert 2 * sparse < plain < dense / 1.5


def test_agents_are_added_and_removed_while_playing():
    forest = Rehearsal("forest", "learning.pace=1", agents=3).play(10).control("add").play(40)
    assert len(turns(forest.calls(30))) == 4
    for _ in range(5):
        forest.control("remove")
    assert len(turns(forest.play(60).calls(40))) == 1
