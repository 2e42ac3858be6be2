import pytest

from ttaudio.settings.library import load_preset
from ttaudio.settings.preset import Preset
from ttaudio.stage.messages import describe


def pads(section="", **controls):
    preset = Preset(version=1, harmony={"scale": "major"}, sections=[{"name": "up", "transpose": 2}])
    return describe(preset, {"controls": controls, "section": section})["pads"]


@pytest.mark.parametrize(("key", "names"), [(4, "E F♯ G♯ A B C♯ D♯ E"), (3, "E♭ F G A♭ B♭ C D E♭")])
def test_pads_are_spelled_as_their_key_is(key, names):
    assert [pad["name"] for pad in pads(key=key)] == names.split()


def test_pads_follow_the_section_and_the_reference():
    home = pads("up", key=0, reference=415.3)[0]
    assert (home["key"], home["pitch"]) == (62, pytest.approx(61, abs=0.01))


def test_the_page_learns_whether_the_engine_sounds_a_persons_notes():
    state = {"controls": {}, "section": ""}
    assert describe(load_preset("forest", settings=["people.voice=bell"]), state)["voiced"]
    assert not describe(Preset(version=1), state)["voiced"]
