import re

import pytest

from ttaudio import UserError
from ttaudio.settings.library import find_preset, load_preset, user_folder
from ttaudio.settings.preset import Choir


def load(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "mine.toml"
    path.write_bytes(text.encode(encoding))
    return load_preset(path)


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("clock", "tempo = 9000"),
        ("clock", "tempo = nan"),
        ("clock", 'follow = "perhaps"'),
        ("clock", 'bar = "7/8"'),
        ("form", "ritardando = 2"),
        ("harmony", 'key = "H"'),
        ("harmony", 'scale = "bluish"'),
        ("harmony", "chords = [1, 0]"),
        ("choirs.a", "pitches = [80, 60]"),
        ("choirs.a", "lengths = []"),
        ("people", 'cycle = "x-x-"'),
        ("learning.paper", "gain = 2"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_a_value_that_works(tmp_path, table, line):
    with pytest.raises(UserError) as refusal:
        load(tmp_path, f"version = 1\n[{table}]\n{line}\n")
    assert f"mine.toml: {table}.{line.split()[0]}" in str(refusal.value)
    remedy = re.search(r"Try (.*)\.$", str(refusal.value))[1]
    assert load(tmp_path, f"version = 1\n[{table}]\n{remedy}\n")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "version is missing. Try version = 1"),
        ("version = 1\nlearning = {learner = 'paper', identification = 'acquired'}", 'identification = "given"'),
        ("version = 2", "later ttaudio"),
        ("version = 1\n[clock]\ntempoo = 90", "Did you mean tempo?"),
        ("version = 1\ntempo = 90", "Did you mean clock.tempo or sections.N.tempo?"),
        ("version = 1\n[room]\npatch = 'bell'", "Did you mean choirs.NAME.patch?"),
        ("version = 1\nharmony.chords = 1", "a list, in square brackets"),
        ("version = 1\nchoirs.a.pitches = [50, 60, 70]", "at most 2 values"),
        ("version = 1\nlearning.paper.gain = 0.3", 'Use learner = "paper"'),
        ("version = 1\n[choirs.a]\nPatch = 'bell'", "Did you mean patch?"),
        ("version = 1\n[[sections]]\nforget = ['b']", "Use: choir"),
        ("version = 1\n[choirs.a]\nagents = 200\n[choirs.b]\nagents = 200", "400 agents"),
        ("version = 1\nabout = \u201cmine\u201d", "line 2"),
    ],
)
def test_other_mistakes_are_explained(tmp_path, text, said):
    with pytest.raises(UserError, match=re.escape(said)):
        load(tmp_path, text)


def test_a_list_of_wrong_values_is_not_also_called_empty(tmp_path):
    with pytest.raises(UserError) as refusal:
        load(tmp_path, 'version = 1\nharmony.chords = ["IV"]')
    assert len(str(refusal.value).splitlines()) == 1


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = find_preset("duet").read_text(encoding="utf-8")
    assert load(tmp_path, text.replace("\n", "\r\n"), "utf-8-sig") == load_preset("duet")
    with pytest.raises(UserError, match="UTF-8"):
        load(tmp_path, text, "utf-16")


def test_set_reaches_any_key():
    preset = load_preset(settings=["harmony.key=Db", "sections.1.seconds = 5", ("choirs.marmoset.lengths", [2])])
    assert (preset.harmony.key, preset.sections[1].seconds, preset.choirs["marmoset"].lengths) == ("C#", 5, (2,))


@pytest.mark.parametrize(
    "word", ["tempo", "tempo=90", "sections.99.seconds=1", "clock.tempo.x=1", "=", "choirs.marmosets.agents=2"]
)
def test_a_wrong_set_is_refused(word):
    with pytest.raises(UserError, match="--set"):
        load_preset(settings=[word])


@pytest.mark.parametrize("agents", [1, 3, 10, 64, 256])
def test_agents_are_shared_among_the_choirs(agents):
    assert load_preset("swarm", agents=agents).agents == agents


def test_set_leaves_every_default_as_it_was(tmp_path):
    plain = load(tmp_path, "version = 1\n[[sections]]\n[[people.members]]\nname = 'Ana'")
    assert load_preset(tmp_path / "mine.toml", settings=["version=1"]) == plain


def test_a_users_preset_has_a_name():
    user_folder("presets").mkdir(parents=True)
    (user_folder("presets") / "mine.toml").write_text("version = 1\nabout = 'own'")
    assert load_preset("mine").about == "own"


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("harmony.scale=phrigian", 'Did you mean "phrygian"'),
        ("sections.0.manner.marmoset=acompany", 'Did you mean "accompany"'),
        ("sections.99.bars=3", "counted from 0"),
    ],
)
def test_a_near_miss_is_told_what_was_meant(setting, advice):
    with pytest.raises(UserError, match=advice):
        load_preset("forest", settings=[setting])


def test_a_choir_that_is_given_material_sings_it_unless_told_not_to():
    assert (
        Choir(material=("tune.mid",)).imitates > Choir(material=("tune.mid",), imitation=0).imitates == Choir().imitates
    )
