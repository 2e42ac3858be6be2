import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ttaudio.errors import UserError
from ttaudio.settings.library import load_preset, preset_paths, user_folder
from ttaudio.stage.saving import save_preset


def test_every_shipped_preset_survives_saving():
    for name in preset_paths():
        preset = load_preset(name)
        saved = load_preset(save_preset(preset, name))
        assert saved.file_names.keys() == preset.file_names.keys()
        text = saved.model_dump_json()
        for setting, copy in saved.file_names.items():
            text = text.replace(copy, preset.file_names[setting])
        assert text == preset.model_dump_json()


def test_saving_neither_replaces_nor_hides_a_preset():
    first = save_preset(load_preset("forest"), "forest")
    written = first.read_text()
    second = save_preset(load_preset("duet"), "forest")
    assert (first.name, second.name, first.read_text()) == ("forest-2.toml", "forest-3.toml", written)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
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


@pytest.mark.parametrize("name", ["हिन्दी", "เพลงใหม่", "می\u200cروم", "café"])
def test_a_name_keeps_its_combining_marks(name):
    assert save_preset(load_preset("forest"), unicodedata.normalize("NFD", name)).stem == name
