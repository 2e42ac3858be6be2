import re

import pytest

from ttaudio.errors import UserError
from ttaudio.settings.learned_controllers import keep_controller
from ttaudio.settings.venue import Controller, default_venue_path, load_venue, local_venue, update_venue


def test_an_update_keeps_comments_and_other_settings(tmp_path):
    path = tmp_path / "hall.toml"
    path.write_text("version = 1\n# The neighbours complain.\nceiling = -12\n[audio]\nblock = 128  # tested\n")
    update_venue(path, {"round_trip": 0.02, "audio.output": "USB"})
    venue = load_venue(path)
    assert (venue.ceiling, venue.round_trip, venue.audio.block, venue.audio.output) == (-12, 0.02, 128, "USB")
    assert "# The neighbours complain." in path.read_text()
    assert "# tested" in path.read_text()


def test_a_wrong_update_changes_nothing(tmp_path):
    path = tmp_path / "hall.toml"
    path.write_text("version = 1\n")
    with pytest.raises(UserError, match="ceiling"):
        update_venue(path, {"ceiling": 6})
    assert path.read_text() == "version = 1\n"


def test_the_users_own_venue_is_the_default_and_options_change_it():
    update_venue(default_venue_path(), {"audio.output": "USB", "audio.block": 128})
    audio = local_venue(None, {"audio.block": 64}).audio
    assert (audio.output, audio.block) == ("USB", 64)


def test_a_missing_position_is_not_a_dead_loudspeaker(tmp_path):
    (path := tmp_path / "hall.toml").write_text(
        "version = 1\nspace = { channels = 3, loudspeakers = [[0, 1], [1, 1]] }"
    )
    with pytest.raises(UserError, match="3 channels but 2 positions"):
        load_venue(path)


@pytest.mark.parametrize(
    "line",
    ['hours.monday = ["10-"]', 'hours.daily = ["25:00-26:00"]', 'osc.output = "x:y"', "audio.outputs = [1, 1]"],
)
def test_a_mistake_names_its_key_and_a_value_that_works(tmp_path, line):
    (path := tmp_path / "hall.toml").write_text(f"version = 1\n{line}")
    with pytest.raises(UserError, match=rf"hall.toml: {line.split()[0]}.*Try"):
        load_venue(path)


TABLES = """version = 1  # one
# two
[[midi.controllers]]  # three
control = "freeze"   # four
number = 64
hold = true  # five

# six
[[ midi.controllers ]]
control = "tempo"
number = 7
value = 92   # seven

# eight
[hours]
daily = ["10:00-18:00"]
"""
A_LIST = """version = 1
[midi]  # one
controllers = [  # two
    { control = "freeze", number = 64, hold = true },  # three
    # four
    { control = "tempo", number = 7, value = 92 },  # five
]
"""
INLINE = """version = 1
midi = { controllers = [{ control = "freeze", number = 64 }, { control = "tempo", number = 7, value = 92 }] }  # one
"""


@pytest.mark.parametrize("text", [TABLES, A_LIST, INLINE])
@pytest.mark.parametrize(
    ("control", "number", "mapped"),
    [("tap", 1, "freeze tap tempo"), ("tap", 64, "tap tempo"), ("freeze", 1, "freeze tempo"), ("freeze", 7, "freeze")],
)
def test_a_learned_controller_displaces_its_rivals_and_no_comment(tmp_path, text, control, number, mapped):
    (path := tmp_path / "hall.toml").write_text(text)
    keep_controller(path, new := Controller(control=control, number=number))
    keep_controller(path, new)
    update_venue(path, {"midi.input": "keys"})
    controllers = load_venue(path).midi.controllers
    assert new in controllers
    assert sorted(each.control for each in controllers) == mapped.split()
    assert set(re.findall(r"# (\w+)$", path.read_text(), re.M)) == set(re.findall(r"# (\w+)$", text, re.M))


@pytest.mark.parametrize("line", ["", 'midi.input = ""', 'midi = { input = "" }', '[midi]\ninput = ""\n[audio]'])
def test_the_first_controller_fits_any_layout(tmp_path, line):
    (path := tmp_path / "hall.toml").write_text(f"version = 1\n{line}")
    keep_controller(path, new := Controller(control="piece", number=1, target='a "b" # c'))
    assert load_venue(path).midi.controllers == (new,)
