import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ttaudio.engine import Engine, Setup
from ttaudio.errors import UserError
from ttaudio.settings.library import load_preset, preset_paths, user_folder
from ttaudio.stage.saving import as_played, save_preset


def test_the_saved_preset_has_the_settings_as_they_are_now():
    forest = load_preset("forest")
    engine = Engine(forest, Setup())
    for name, value in ("tempo", 77), ("key", 3), ("reference", 432), ("follow", 1), ("add", None), ("add", None):
        engine.control(name, value)
    save_preset(as_played(forest, engine.state()), "Mine")
    engine.close()
    mine = load_preset("mine")
    assert (mine.clock.tempo, mine.clock.follow, mine.harmony.key, mine.harmony.reference) == (77, True, "Eb", 432)
    assert mine.agents == forest.agents + 2
    assert (mine.sections, mine.room, mine.learning) == (forest.sections, forest.room, forest.learning)


def test_every_shipped_preset_survives_saving():
    for name in preset_paths():
        preset = load_preset(name)
        assert load_preset(save_preset(preset, name)) == preset


def test_saving_neither_replaces_nor_hides_a_preset():
    first = save_preset(load_preset("forest"), "forest")
    written = first.read_text()
    second = save_preset(load_preset("duet"), "forest")
    assert (first.name, second.name, first.read_text()) == ("forest-2.toml", "forest-3.toml", written)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(max_size=300) | st.sampled_from(["../../up", "/root", ".hidden", "-", "a\0b", "𠀀" * 300]))
def test_any_name_gives_a_file_in_the_users_folder_that_loads_by_name(name):
    forest = load_preset("forest")
    path = save_preset(forest, name)
    assert path.parent == user_folder("presets")
    assert path.name[0] not in ".-"
    assert load_preset(path.stem) == forest


def test_a_folder_that_cannot_be_made_is_explained():
    user_folder("presets").parent.mkdir(parents=True)
    user_folder("presets").write_text("a file")
    with pytest.raises(UserError, match="Cannot save in"):
        save_preset(load_preset("forest"), "mine")


def test_there_is_nothing_to_save_before_the_engine_has_played():
    with pytest.raises(UserError, match="Nothing has played yet"):
        as_played(load_preset("forest"), {"controls": {"tempo": 90}})
