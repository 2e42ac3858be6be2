from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stage.stand_in import PENTATONIC, StandIn
from ttaudio.hearing.heard import Message
from ttaudio.hearing.midi import MidiListener
from ttaudio.stage import pads as module
from ttaudio.stage.pads import LEAVING, MOST, REST, Pads, pads_for

MAJOR = [0, 2, 4, 5, 7, 9, 11, 12]


class Player:
    port = "page test"


class Rig:
    def __init__(self, preset, monkeypatch):
        self.performance, self.now = StandIn(preset), 0.0
        monkeypatch.setattr(module, "time", type("Clock", (), {"monotonic": lambda: self.now}))
        self.pads = Pads(self.performance)
        self.pads.retune()

    def tap(self, pad):
        self.pads.press(Player, pad)
        self.pads.lift(Player, pad)

    def after(self, seconds, **sounding):
        """The first pad's pitch."""
        self.now += seconds
        state = self.performance.state
        self.performance.state = state | {"time": self.now, "sounding": state["sounding"] | sounding}
        self.pads.retune()
        return self.pads.tuning[0].pitch


@pytest.mark.parametrize(("key", "names"), [(4, "E F♯ G♯ A B C♯ D♯ E"), (3, "E♭ F G A♭ B♭ C D E♭")])
def test_pads_are_spelled_as_their_key_is(key, names):
    assert [pad.name for pad in pads_for({"key": key, "home": key, "steps": MAJOR})] == names.split()


def test_a_low_reference_moves_the_pitch_and_not_the_name():
    home = pads_for({"key": 0, "home": -1.01, "steps": MAJOR})[0]
    assert (home.name, home.pitch) == ("C", 58.99)


@given(st.lists(st.floats(0.1, 20), min_size=1, max_size=60), st.integers(0, 11), st.floats(-2.6, 1.6))
def test_any_scale_gives_a_few_rising_pads_that_are_in_it_and_are_heard_in_tune(gaps, key, sharp):
    steps = [0, *accumulate(gaps)]
    performance = StandIn()
    performance.state["sounding"] = {"key": key, "home": key + sharp, "steps": steps}
    pads = Pads(performance)
    pads.retune()
    pitches = [pad.pitch for pad in pads.tuning]
    assert 1 <= len(pitches) <= MOST
    assert all(low < high < pitches[0] + 13 for low, high in pairwise(pitches))
    assert all(min(abs((pitch - pitches[0] + 0.01) % steps[-1] - step) for step in steps) < 0.02 for pitch in pitches)
    for pad in range(len(pitches)):
        pads.press(Player, pad)
        pads.lift(Player, pad)
    messages = [Message(0.2 * place, bytes(data), port) for place, (data, port) in enumerate(performance.asked)]
    calls = [each.pitch for each in MidiListener(20).hear(60, messages) if each.kind == "call"]
    assert calls == pytest.approx(pitches, abs=0.011)


def test_pads_do_not_chase_the_key_that_their_own_notes_suggest(monkeypatch):
    rig = Rig("duet", monkeypatch)
    rig.tap(2)
    assert [rig.after(LEAVING / 2, key=6, home=6.0), rig.after(LEAVING)] == [62, 66]


def test_the_operators_key_reaches_the_pads_after_a_short_rest_and_only_once(monkeypatch):
    rig = Rig("duet", monkeypatch)
    rig.tap(2)
    rig.pads.hear({"type": "control", "name": "key", "time": 0.0})
    assert [rig.after(REST / 2, key=5, home=5.0), rig.after(REST)] == [62, 65]
    rig.tap(2)
    assert rig.after(2 * REST, key=7, home=7.0) == 65


def test_a_new_section_never_retunes_a_held_pad(monkeypatch):
    rig = Rig("forest", monkeypatch)
    rig.pads.press(Player, 0)
    assert rig.after(100, **PENTATONIC | {"key": 4, "home": 4.0}) == 62
    rig.pads.lift(Player, 0)
    assert [rig.after(REST / 2), rig.after(REST)] == [62, 64]
    assert [data for data, _ in rig.performance.asked] == [(0x90, 62, 96), (0x90, 62, 0)]
