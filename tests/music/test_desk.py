import json
import random

import numpy as np
import pytest

from tests.music.test_form import bar_lines, piece, starts
from tests.rehearsal import Rehearsal
from ttaudio.controls import CONTROLS, OUTSIDE_THE_ENGINE
from ttaudio.files.as_played import as_played
from ttaudio.files.cues import cue_line, read_cues
from ttaudio.settings.library import load_preset
from ttaudio.settings.revision import revision

SECTIONS = (
    {"name": "a", "bars": 8},
    {"name": "b", "bars": 8, "tempo": 180},
    {"name": "c", "bars": 8, "level": {"a": -9}},
)


def outcome(played, *control):
    return played.control(*control).of("control")[-1].get("outcome")


def cast(played):
    return [
        (choir.name, choir.level, choir.muted, choir.manner_name, singer.muted, singer.length, line.home, line.reach)
        for choir in played.band.choirs
        for singer in choir.singers
        for line in singer.lines
    ]


def steered(preset, seed):
    rng, played = random.Random(seed), Rehearsal(preset)
    names = [*(set(CONTROLS) - {*OUTSIDE_THE_ENGINE, "end", "tap"}), *["remove"] * 5, *["add"] * 3]
    for time in np.arange(1, 60) / 5:
        control = CONTROLS[rng.choice(sorted(names))]
        value = rng.randint(1, 9) if control.kind == "agent" else round(rng.uniform(control.low, control.high), 1)
        choir = rng.choice(played.band.choirs).name if control.target == "choir" else None
        played.control(control.name, value, choir).play(time).desk.state()
    return played


def test_the_next_or_a_named_section_begins_at_the_next_bar_line():
    played = Rehearsal(piece(*SECTIONS)).play(1).control("section", None, "c")
    assert played.desk.state()["next_section"] == "c"
    played.play(5).control("section").play(7).control("section").play(12)
    assert starts(played) == [("a", 0), ("c", 1), ("a", 3), ("b", 4)]


def test_there_is_no_section_after_the_last_of_a_form_that_plays_once():
    played = Rehearsal(piece(SECTIONS[0], form={"repeat": False})).play(2.6).control("section").play(20)
    assert played.times()[-1] < bar_lines(played)[2]
    assert outcome(played, "section", None, "a") == "The piece is already ending."


def test_nudges_ride_on_what_the_sections_give():
    played = Rehearsal(piece(*SECTIONS)).control("tempo", 132).control("choir_level", -3, "a").play(1)
    assert played.control("section").play(4).desk.state()["sounding"]["tempo"] == 198
    state = played.control("section").play(8).desk.state()
    assert (state["sounding"]["tempo"], state["desks"]["a"]["level"]) == (132, -12)


def test_the_state_gives_what_is_sounding():
    state = Rehearsal(piece({"transpose": 3, "speed": 1.5, "scale": [0, 700]}), learning=False).play(1).desk.state()
    assert state["sounding"] == {"tempo": 180, "key": 5, "scale": "custom", "home": 65, "steps": [0, 7, 12]}
    assert (state["learning"], state["ending"], state["next_bar"]) == (False, False, pytest.approx(0.06 + 4 / 3))


def test_the_muted_are_silent_and_never_expected():
    played = Rehearsal(piece()).play(5).control("mute", 2)
    expected = {name for time in np.arange(5, 9, 0.1) for name in played.play(time).desk.state()["expected"]}
    assert expected == {"a-1", "a-3"}
    assert not played.control("choir_mute", None, "a").play(12).calls(9)
    assert not played.desk.state()["expected"]
    assert played.control("choir_mute", None, "a").play(14).calls(12)


def test_a_control_says_why_it_did_nothing():
    played = Rehearsal(piece({"present": {"a": 0}}, choir={"agents": 1}))
    assert outcome(played, "remove") == "Every choir is down to one agent."
    assert "not all of a sing" in outcome(played, "add")
    assert "was not singing" in outcome(played, "remove")
    assert outcome(played, "mute", 7) == "There is no agent 7."
    assert outcome(played, "choir_level", 0, "z") == "There is no choir called 'z'. Use one of: a."


@pytest.mark.parametrize("seed", range(6))
def test_a_new_band_restored_from_a_takes_cue_stands_as_the_old_one_did(seed, tmp_path):
    preset = ("procession", "duet", "forest")[seed % 3]
    old = steered(preset, seed)
    (tmp_path / "cues").write_text("{}\n" + cue_line(0, ("restore", old.desk.state()["standing"])))
    new, [(_, (_, standing))] = Rehearsal(preset, seed=99), read_cues(tmp_path / "cues")
    new.desk.restore(0, standing)
    assert cast(new) == cast(old)
    assert [singer.number for singer in new.band.singers] == [singer.number for singer in old.band.singers]
    for key in ("section", "choirs"):
        assert new.desk.state()[key] == old.desk.state()[key]
    assert new.desk.values() == old.desk.values()
    assert [event["name"] for event in new.of("section")] == [old.desk.state()["section"]]
    assert {event["member"] for event in new.of("join")} == {each["name"] for each in new.desk.state()["members"]}


def test_a_restored_band_goes_on_from_its_bar_and_an_edit_beats_a_nudge():
    old = Rehearsal(piece(*SECTIONS)).control("tempo", 100).control("key", 7).play(0.06 + 5 * 2.4 + 0.2)
    new = Rehearsal(piece(*SECTIONS, tempo=140))
    new.desk.restore(0, json.loads(json.dumps(old.desk.state()["standing"])))
    assert (new.desk.values()["tempo"], new.desk.values()["key"]) == (140, 7)
    assert starts(new.play(8)) == [("a", 0), ("b", 3)]


@pytest.mark.parametrize("seed", range(6))
def test_a_preset_saved_as_played_sounds_as_it_was_left(seed):
    old = steered(("procession", "duet", "forest")[seed % 3], seed)
    new = Rehearsal(as_played(old.band.preset, old.desk.state() | {"controls": old.desk.values()}))
    new.desk.restore(0, {"place": old.desk.state()["standing"]["place"]})
    for ours, theirs in zip(cast(new), cast(old), strict=True):
        assert ours == pytest.approx(theirs)
    for name in ("volume", "density", "tempo", "key", "reference", "follow"):
        assert new.desk.values()[name] == pytest.approx(old.desk.values()[name], abs=0.02)


def test_a_saved_preset_is_heard_from_the_next_bar_with_nothing_relearned(tmp_path):
    played = Rehearsal(piece(*SECTIONS, learning={})).control("density", 0.5).play(6.5)
    harmony, choir = {"key": "C", "scale": [0, 250, 750]}, {"pitches": [40, 55]}
    saved = load_preset(piece(*SECTIONS, tempo=90, bar=3, learning={}, harmony=harmony, choir=choir))
    (tmp_path / "cues").write_text("{}\n" + cue_line(0, ("revise", revision(played.band.preset, saved))))
    [(_, (_, change))], agents = read_cues(tmp_path / "cues"), list(played.band.choirs[0].agents)
    played.desk.revise(played.now, change)
    played.play(17)
    assert np.diff(bar_lines(played)[:8]) == pytest.approx([2] * 7, abs=1e-4)
    assert [beat["tempo"] for beat in played.of("beat")[15:17]] == [120, 90]
    assert min(call["pitch"] for call in played.calls(0, 8)) >= 60
    assert {call["pitch"] % 12 for call in played.calls(8)} <= {0, 2.5, 7.5}
    assert max(call["pitch"] for call in played.calls(8)) <= 55
    assert (starts(played), played.desk.values()["density"]) == ([("a", 0), ("b", 8)], 0.5)
    assert played.band.choirs[0].agents == agents


def test_another_instrument_needs_a_new_engine():
    assert revision(load_preset(piece()), load_preset(piece(choir={"patch": "bell"}))) is None
