import gc
import re
import textwrap
from pathlib import Path

import numpy as np
import pytest

from tests.sounds import RATE, hz, rendered, share_db, synthesizer, tone
from ttaudio.errors import UserError
from ttaudio.settings.preset import Room
from ttaudio.sound.patches import patch_names

MANUAL = Path(__file__).parents[2] / "docs" / "patches.md"
SINE = '''"""A plain sine."""
import pyo
from ttaudio.sound.parts import Patch
class Mine(Patch):
    def __init__(self):
        self.sine = pyo.Sine().out()
    def play(self, call):
        self.sine.freq = call.hz
'''


@pytest.fixture
def mine(tmp_path):
    def build(source, *others, **more):
        (tmp_path / "mine.py").write_text(source)
        return synthesizer("mine", *others, patch_folders=[tmp_path], **more)

    return build


def test_every_shipped_patch_is_described_and_in_the_manual():
    names = patch_names()
    assert set(names) == set(re.findall(r"^\| `(\w+)` \|.*\|.*\|$", MANUAL.read_text(encoding="utf-8"), re.MULTILINE))
    assert all(description.endswith(".") for description in names.values())


def test_an_unknown_patch_lists_the_known():
    with pytest.raises(UserError, match=r"no patch called '\.\./kazoo'.*marimba"):
        synthesizer("../kazoo")


def test_a_users_patch_plays_only_from_a_named_folder(mine, tmp_path, monkeypatch):
    audio = rendered(mine(SINE), RATE // 2, [tone("mine")])[:, 0]
    assert share_db(audio, hz(68), hz(70)) > -0.5
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError):
        synthesizer("mine")


def test_the_example_in_the_manual_plays(mine):
    example = re.search(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    assert share_db(rendered(mine(example), RATE // 2, [tone("mine")])[:, 0], hz(68), hz(70)) > -3


def test_listing_runs_nothing_and_survives_a_broken_file(tmp_path):
    (tmp_path / "marimba.py").write_text('"""My own."""\nraise SystemExit')
    (tmp_path / "bad.py").write_text("def (")
    names = patch_names([tmp_path, tmp_path / "missing"])
    assert names["marimba"] == "My own." and names["bad"].startswith("Broken")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("def play(self, call):", "def play(self, call)", r"mine\.py, line 7: SyntaxError"),
        ("import pyo", "import pyoo", r"mine\.py, line 2: ModuleNotFoundError"),
        ("pyo.Sine()", "pyo.Sine('A')", r"mine\.py, line 6: PyoArgumentTypeError"),
        ("call.hz", "call.pitch", r"mine\.py, line 8: AttributeError"),
        ("Mine(Patch)", "Mine", r"mine\.py has no patch"),
        ("def play", "def sing", r"mine\.py: .*needs a method play"),
        (".out()", "", r"mine\.py makes no sound"),
        ("self.sine.freq = call.hz", "self.sine = pyo.Sine(call.hz).out()", r"mine\.py makes pyo objects in play"),
        ("self.sine.freq = call.hz", "self.release = None", r"mine\.py: .*must return how many seconds"),
        ("self.sine.freq = call.hz", "self.attack = -1", r"mine\.py: .*0 to 60 seconds"),
    ],
)
def test_a_broken_patch_is_named(mine, capfd, right, wrong, message):
    with pytest.raises(UserError, match=message):
        mine(SINE.replace(right, wrong))
    gc.collect()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("fault", ["self.sine.mul = float('nan')", "self.sine.mul = 1e30", "1 / 0"])
def test_a_patch_that_fails_while_playing_spoils_nothing_else(mine, capfd, fault):
    synth = mine(SINE + textwrap.indent(f"if call.hz > 600: {fault}", " " * 8), "marimba", room=Room())
    audio = rendered(synth, RATE, [tone("marimba"), tone("mine", 100, 90)])
    np.testing.assert_allclose(audio, rendered(synthesizer("marimba", room=Room()), RATE, [tone("marimba")]), atol=1e-6)
    assert "mine.py" in synth.problems[0] and capfd.readouterr() == ("", "")


@pytest.mark.filterwarnings("error")
def test_a_patch_that_refers_to_itself_is_freed_quietly(mine, capfd):
    synth = mine(SINE.replace(".out()", ".out(); self.itself = self; self.more = pyo.Tone(self.sine * 2).out()"))
    assert rendered(synth, 100, [tone("mine")]).any()
    synth.close()
    gc.collect()
    assert capfd.readouterr() == ("", "")
