import pickle
import random
import re
from math import log2

import pytest

from ttaudio import UserError
from ttaudio.settings.library import load_preset
from ttaudio.settings.tuning import note_name, pitch_named

SCALA = "! mine.scl\n!\nA third, a fifth and a twelfth\n 3\n!\n 386.3\n 3/2\n 3/1\n"


def scale_of(tmp_path, text, encoding="utf-8"):
    (tmp_path / "mine.scl").write_bytes(text.encode(encoding))
    (tmp_path / "mine.toml").write_text('version = 1\nharmony.scale = "mine.scl"')
    return load_preset(tmp_path / "mine.toml").scale("mine.scl")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SCALA, "utf-8"),
        (SCALA.replace("\n", "\r\n"), "utf-8-sig"),
        (SCALA.replace("\n", "\r"), "utf-8"),
        (SCALA.rstrip(), "utf-8"),
        (SCALA + "\n\nMeasured in 1998.\n", "utf-8"),
        (SCALA.replace("A third", "Größe"), "latin-1"),
        (SCALA.replace("A third, a fifth and a twelfth", ""), "utf-8"),
        (SCALA.replace("386.3", "\t386.3 cents").replace("3/2", "3/2 ! i.e. G").replace("3/1", "3"), "utf-8"),
        (SCALA.replace("386.3\n 3/2", "3/2\n 386.3"), "utf-8"),
    ],
)
def test_a_scala_file_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    scale = scale_of(tmp_path, text, encoding)
    assert (*scale.steps, scale.period) == pytest.approx((0, 3.863, 12 * log2(1.5), 12 * log2(3)))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("386.3", "386,3", "Line 6"),
        ("386.3", "386", "with a point"),
        ("386.3", "E.", "Line 6"),
        ("3/2", "3:2", "Line 7"),
        ("3/2", "3/0", "mine.scl"),
        ("3/2", "-3/2", "mine.scl"),
        (" 3\n", " 4\n", "the number of notes"),
        (" 3\n", " 2\n", "lists more"),
        (" 3\n", " 0\n", "the number of notes"),
        ("3/1", "1/1", "where it repeats"),
        (SCALA, "", "not a Scala file"),
    ],
)
def test_a_mistake_in_a_scala_file_is_named(tmp_path, old, new, said):
    with pytest.raises(UserError, match=re.escape(said)):
        scale_of(tmp_path, SCALA.replace(old, new))


def test_a_scala_file_is_read_once_and_travels_with_its_preset(tmp_path):
    scale = scale_of(tmp_path, SCALA)
    preset = load_preset(tmp_path / "mine.toml", settings=["clock.tempo=90"], agents=2)
    (tmp_path / "mine.scl").unlink()
    assert pickle.loads(pickle.dumps(preset)).scale("mine.scl") == scale


@pytest.mark.parametrize(
    ("cents", "steps", "period"),
    [
        ([0, 350, 700], (0, 3.5, 7), 12),
        ([350, 700, 1200], (0, 3.5, 7), 12),
        ([0, 350, 1300, 1902], (0, 3.5, 13), 19.02),
    ],
)
def test_a_list_of_cents_repeats_at_the_octave_unless_it_goes_further(cents, steps, period):
    preset = load_preset({"harmony": {"scale": cents}})
    scale = preset.scale(preset.harmony.scale)
    assert (scale.steps, scale.period) == (steps, period)


@pytest.mark.parametrize(
    ("scale", "said"),
    [([0, 2, 4, 7, 9], "in cents"), ([0, 700, 300], "should rise"), ([], "list of cents"), ("mine.tun", ".scl")],
)
def test_what_is_no_scale_is_refused(scale, said):
    with pytest.raises(UserError, match=said):
        load_preset({"harmony": {"scale": scale}})


def test_pitches_may_be_note_names():
    for pitch in random.Random(1).sample(range(12, 116), 40):
        assert pitch_named(note_name(pitch)) == pitch
    assert load_preset({"choirs": {"a": {"pitches": ["b♭2", "B#4"]}}}).choirs["a"].pitches == (46, 72)
    with pytest.raises(UserError, match="with its octave"):
        load_preset({"choirs": {"a": {"pitches": ["C", "G5"]}}})
