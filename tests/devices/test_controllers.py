import pytest

from ttaudio.controls import CONTROLS, checked
from ttaudio.devices.controllers import Controllers
from ttaudio.settings.venue import Controller


def cc(value, number=64):
    return bytes([0xB0, number, value])


@pytest.mark.parametrize("control", CONTROLS.values(), ids=CONTROLS)
def test_every_control_can_be_learned_and_worked(control):
    controllers = Controllers([])
    assert controllers.learn(cc(0), control.name, 2 if control.kind == "agent" else None, "bells")
    name, value, target = controllers.move(cc(127))
    assert (name, value, target) == (control.name, checked(name, value), "bells")


def test_a_knob_sweeps_the_whole_range():
    controllers = Controllers([Controller(control="volume", number=64)])
    assert [controllers.move(cc(level))[1] for level in (0, 127)] == [-60, 6]


def test_a_half_pedal_is_one_press():
    controllers = Controllers([Controller(control="pause", number=64)])
    assert [level for level in (20, 70, 100, 127, 90, 0, 127) if controllers.move(cc(level))] == [70, 127]


def test_a_latching_pedal_holds_its_switch():
    controllers = Controllers([Controller(control="freeze", number=64, hold=True)])
    assert [controllers.move(cc(level))[1] for level in (127, 0)] == [1, 0]


def test_a_mapped_pad_is_not_a_call_even_when_let_go():
    controllers = Controllers([Controller(control="tap", kind="note", number=36)])
    assert controllers.owns(b"\x80\x24\x40")
    assert controllers.move(b"\x80\x24\x40") is None
    assert not controllers.owns(b"\x90\x25\x40")


def test_playing_a_key_does_not_map_it_to_a_knobs_control():
    assert not Controllers([]).learn(b"\x90\x3c\x40", "volume", None)


def test_a_knob_still_turning_is_not_learned_twice():
    controllers = Controllers([])
    assert controllers.learn(cc(10), "volume", None)
    assert not controllers.learn(cc(11), "tempo", None)


def test_learning_again_replaces_the_earlier_controller():
    controllers = Controllers([Controller(control="volume", number=7)])
    controllers.learn(cc(10, number=11), "volume", None)
    assert [controller.number for controller in controllers.mapped.values()] == [11]


def test_each_choir_can_have_its_own_fader():
    controllers = Controllers([Controller(control="choir_level", number=7, target="bells")])
    controllers.learn(cc(10, number=11), "choir_level", None, "drums")
    assert [controllers.move(cc(0, number))[2] for number in (7, 11)] == ["bells", "drums"]
