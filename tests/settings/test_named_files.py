from pathlib import Path

import pytest

from ttaudio import UserError
from ttaudio.settings.copies import copy_files, preset_text
from ttaudio.settings.library import load_preset

TEXT = 'version = 1\nharmony.scale = "a.scl"\n[choirs.a]\nsamples = "my voice"\nmaterial = ["tunes/a.mid"]\n'
FILES = {"a.scl": "fifth\n2\n3/2\n2/1\n", "my voice/soft/C4.wav": "c", "my voice/D4.wav": "d", "tunes/a.mid": "m"}


@pytest.fixture
def piece(tmp_path):
    for name, text in (FILES | {"mine.toml": TEXT, "my voice/.DS_Store": ""}).items():
        (path := tmp_path / "piece" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (tmp_path / "other").mkdir()
    return tmp_path / "piece" / "mine.toml"


def contents(preset):
    files = ((setting, file) for setting, name in preset.file_names.items() for file in preset.files(name))
    read = {"harmony.scale": lambda _: preset.scale(preset.harmony.scale)}
    return [(setting, file.name, read.get(setting, Path.read_text)(file)) for setting, file in files]


def test_files_are_found_beside_the_preset_and_a_dicts_in_the_working_directory(piece, monkeypatch):
    preset = load_preset(piece, settings=["clock.tempo=90"], agents=2)
    assert (preset.name, len(contents(preset))) == ("mine", len(FILES))
    monkeypatch.chdir(piece.parent)
    assert contents(load_preset(preset.model_dump())) == contents(preset)


@pytest.mark.parametrize("name", ["../other", "ABSOLUTE", "link", "holds a link"])
def test_a_preset_cannot_name_a_file_outside_its_folder(piece, name):
    other = piece.parents[1] / "other"
    (other / "private.wav").touch()
    (piece.parent / "link").symlink_to(other)
    (piece.parent / "holds a link").mkdir()
    (piece.parent / "holds a link" / "a.wav").symlink_to(other / "private.wav")
    with pytest.raises(UserError, match=r"choirs\.a\.samples: .* outside the preset's folder"):
        load_preset(piece, settings=[("choirs.a.samples", name.replace("ABSOLUTE", str(other)))])


def test_a_missing_file_is_named_on_loading(piece):
    (piece.parent / "tunes/a.mid").unlink()
    with pytest.raises(UserError, match=r"material\.0: There is no file or folder 'tunes/a\.mid'"):
        load_preset(piece)


def test_copies_elsewhere_share_their_files_and_outlive_a_change_to_the_original(piece):
    other, preset = piece.parents[1] / "other", load_preset(piece)
    before = contents(preset)
    for name in ("one.toml", "two.toml"):
        (other / name).write_text(preset_text(preset, other))
    assert len(list(other.rglob("D4.wav"))) == 1
    (piece.parent / "my voice/D4.wav").write_text("sung again")
    (other / "three.toml").write_text(preset_text(preset, other))
    assert contents(load_preset(other / "two.toml")) == before
    assert contents(load_preset(other / "three.toml")) == contents(preset) != before


def test_a_copy_keeps_the_scale_that_was_played(piece):
    other, preset = piece.parents[1] / "other", load_preset(piece)
    (piece.parent / "a.scl").write_text("edited meanwhile\n1\n2/1\n")
    (other / "take.toml").write_text(preset_text(preset, other))
    copy = load_preset(other / "take.toml")
    assert copy.scale(copy.harmony.scale) == preset.scale("a.scl")


def test_a_copy_for_editing_keeps_its_files_names_and_replaces_nothing(piece):
    other, preset = piece.parents[1] / "other", load_preset(piece)
    copy_files(preset, other)
    assert contents(preset.placed(folder=other)) == contents(preset)
    (other / "a.scl").write_text("my own")
    with pytest.raises(UserError, match="another file"):
        copy_files(preset, other)
    assert (other / "a.scl").read_text() == "my own"
