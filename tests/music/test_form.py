import random
import tomllib
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

from tests.rehearsal import Rehearsal
from ttaudio.music.form import expected_seconds


def piece(*sections, tempo=120, bar=4, form=(), choir=(), **tables):
    choirs = {"a": {"agents": 3, "steps": 2, **dict(choir)}}
    clock, learning = {"tempo": tempo, "bar": bar}, {"rehearsed": True}
    return {"clock": clock, "learning": learning, "form": dict(form), "sections": sections, "choirs": choirs, **tables}


def bar_lines(played):
    return [beat["time"] for beat in played.of("beat") if beat["bar"]]


def starts(played):
    """Each section's name, with the number of the bar that it begins."""
    return [(each["name"], np.searchsorted(bar_lines(played), each["time"])) for each in played.of("section")]


@pytest.mark.parametrize("seed", range(12))
def test_any_form_keeps_its_bars_metres_and_tempos_and_ends_in_its_last_bar(seed):
    rng = random.Random(seed)
    sections = [
        {"name": str(number), "bars": rng.randint(1, 5), "tempo": rng.randint(90, 280), "bar": bar}
        for number, bar in enumerate(rng.choices([[1], [3], [2, 2, 3], [3, 2]], k=rng.randint(1, 4)))
    ]
    form = {"repeat": False, "ritardando": 1, "ending": rng.choice([None, 0, 3, 60])}
    played = Rehearsal(piece(*sections, form=form)).play(70)
    lengths = [sum(each["bar"]) * 60 / each["tempo"] for each in sections for _ in range(each["bars"])]
    lines = bar_lines(played)[: len(lengths) + 1]
    assert np.diff(lines) == pytest.approx(lengths, abs=1e-4)
    firsts = np.cumsum([0, *(each["bars"] for each in sections)])
    assert starts(played) == [(each["name"], first) for each, first in zip(sections, firsts, strict=False)]
    assert [each["groups"] for each in played.of("metre")] == [bar for bar, _ in groupby(s["bar"] for s in sections)]
    assert lines[-1] - 1.5 < played.times()[-1] < lines[-1]
    ending = played.band.conductor.form.ending
    assert lines[-1] + 2.9 < ending.end == pytest.approx(expected_seconds(played.band.preset), abs=0.1)


def test_a_form_in_seconds_ends_on_the_next_bar_line():
    played = Rehearsal(piece({"seconds": 9}, form={"repeat": False, "ritardando": 1, "ending": 0})).play(20)
    assert 9.5 < played.times()[-1] < bar_lines(played)[5]


@pytest.mark.parametrize(("ritardando", "curve", "halfway"), [(1, 1, 120), (0.5, 1, 90), (0.5, 2, 105)])
def test_the_ritardando_has_the_depth_and_shape_that_the_preset_gives(ritardando, curve, halfway):
    form = {"repeat": False, "ending": 10.5, "ritardando": ritardando, "curve": curve}
    tempos = [beat["tempo"] for beat in Rehearsal(piece({"bars": 8}, form=form)).play(30).of("beat")][:32]
    assert tempos[:16] == [120] * 16
    assert (tempos[23], tempos[31]) == pytest.approx((halfway, 120 * ritardando), abs=0.5)


def test_the_ritardando_before_a_duration_can_be_turned_off():
    slowed, kept = (Rehearsal(piece(form={"ritardando": r}), ending=30).play(30) for r in (0.78, 1))
    assert slowed.of("beat")[-1]["tempo"] < 100
    assert {beat["tempo"] for beat in kept.of("beat")} == {120}


@pytest.mark.parametrize(
    ("length", "wait", "bars"),
    [({"bars": 2}, None, 2), ({"bars": 2}, 8, 6), ({"seconds": 4}, 0, 2), ({"seconds": 4}, None, None)],
)
def test_the_form_waits_for_a_player_who_never_stops_only_as_long_as_it_is_told(length, wait, bars):
    sections = {"name": "a", **length}, {"name": "b", "bars": 99}
    preset = piece(*sections, form={"wait": wait}, people={"manner": "converse", "patience": 600})
    played = Rehearsal(preset).play(30, [(time, time + 0.24, 60 + int(time) % 5) for time in np.arange(0, 30, 0.25)])
    assert dict(starts(played)).get("b") == (bars and pytest.approx(bars, abs=bool(wait)))


def test_a_pause_and_a_count_in_use_up_no_bars():
    played = Rehearsal(piece({"bars": 2, "bar": 3}, {"name": "b", "bars": 9})).control("pause").play(5)
    played.control("start").play(15)
    assert played.times()[0] >= 6.5
    assert played.of("section")[0]["time"] == pytest.approx(5.06 + 3 * 1.5, abs=0.01)


def test_a_section_sets_a_choirs_level_and_manner_until_it_ends():
    played = Rehearsal(piece({"bars": 1}, {"bars": 1, "level": {"a": -9}, "manner": {"a": "accompany"}}))
    desks = [played.play(time).desk.state()["desks"]["a"] for time in (1, 3, 5)]
    assert [(desk["level"], desk["manner"]) for desk in desks] == [(0, "join"), (-9, "accompany"), (0, "join")]


def test_figures_and_accents_follow_the_bars_groups():
    played = Rehearsal(piece(bar=[2, 2, 3], choir={"steps": 1, "lengths": [2]})).play(40)
    assert set(np.round((played.times(10) - 0.06) * 2) % 7) == {0, 2, 4}
    played = Rehearsal(piece(bar=[2, 2, 3], choir={"steps": 1, "accent": 0.6})).play(60)
    places, strengths = np.round((played.times() - 0.06) * 2) % 7, np.array([c["strength"] for c in played.calls()])
    assert set(np.argsort([-strengths[places == place].mean() for place in range(7)])[:3]) == {0, 2, 4}


def test_the_procession_plays_each_section_once_and_ends():
    played = Rehearsal("procession").play(200)
    preset = played.band.preset
    assert [name for name, _ in starts(played)] == [section.name for section in preset.sections]
    assert np.diff(played.times()).max() < 3
    assert played.band.conductor.form.ending.end == pytest.approx(expected_seconds(preset), abs=3)


def test_the_piece_in_the_manual_plays_and_ends():
    page = (Path(__file__).parents[2] / "docs" / "composing.md").read_text(encoding="utf-8")
    played = Rehearsal(tomllib.loads(page.split("```toml")[1].split("```")[0])).play(50)
    assert starts(played) == [("walk", 0), ("run", 8)]
    assert bar_lines(played)[19] < played.times()[-1] < bar_lines(played)[20]
