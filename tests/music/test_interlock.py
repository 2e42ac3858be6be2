import mir_eval
import numpy as np
import pytest

from benchmarks.accompanying import interlocked, scripted_drummer
from tests.keys import on
from tests.rehearsal import Rehearsal, clashing, tapped, taps, turns

CLAVE, BELL = "x..x..x...x.x...", "x.x.xx.x.x.x"


def carried(hocket, pattern, step, cycles, start=2.0):
    truth = tapped(pattern, step, cycles, start)
    span = truth[0] - step / 2, truth[-1] + step / 2
    return mir_eval.onset.f_measure(truth, hocket.times(*span))[0], hocket.calls(*span)


@pytest.mark.parametrize(("pattern", "step"), [(CLAVE, 0.16), (BELL, 0.12), ("x.x.xx.", 0.14)])
def test_a_tapped_cycle_is_carried_on_with_each_stroke_kept_by_one_agent(pattern, step):
    notes = taps(tapped(pattern, step, range(6)), np.random.default_rng(0))
    score, calls = carried(Rehearsal("hocket").play(40, notes), pattern, step, range(8, 12))
    assert score > 0.95
    singers, strokes = [call["member"] for call in calls], pattern.count("x")
    assert singers[:strokes] == singers[-strokes:]
    assert len(set(singers)) == min(strokes, 7)


def test_without_learning_it_is_not():
    notes = taps(tapped(CLAVE, 0.15, range(6)), np.random.default_rng(0))
    assert carried(Rehearsal("hocket", learning=False).play(40, notes), CLAVE, 0.15, range(7, 11))[0] < 0.5


def test_its_pitches_and_accents_are_kept_even_when_the_strokes_are_even():
    tune = [(60, 120), (67, 50), (65, 50), (63, 90), (62, 50)] * 5
    notes = [(2 + 0.3 * i, 2.2 + 0.3 * i, *note) for i, note in enumerate(tune)]
    calls = Rehearsal("hocket").play(20, notes).calls(2 + 0.3 * 29.5, 2 + 0.3 * 34.5)
    assert [(call["pitch"], round(call["strength"] * 127)) for call in calls] == tune[:5]


def test_a_swung_cycle_keeps_its_swing():
    times = np.concatenate([2 + 1.6 * cycle + np.array([0, 0.25, 0.4, 0.8, 1.05]) for cycle in range(12)])
    calls = Rehearsal("hocket").play(22, taps(times[:25], np.random.default_rng(0), 0)).times(times[40] - 0.1)
    assert calls[:15] == pytest.approx(times[40:55], abs=0.02)


def test_a_new_cycle_replaces_the_old():
    rng = np.random.default_rng(0)
    notes = taps(tapped(CLAVE, 0.15, range(4)), rng) + taps(tapped(BELL, 0.13, range(5), 20), rng)
    assert carried(Rehearsal("hocket").play(45, notes), BELL, 0.13, range(7, 11), 20)[0] > 0.95


def test_a_closing_roll_does_not_replace_the_cycle():
    times = np.r_[tapped(CLAVE, 0.15, range(5)), 14 + 0.15 * np.arange(9)]
    hocket = Rehearsal("hocket").play(40, taps(times, np.random.default_rng(0), 0.005))
    assert carried(hocket, CLAVE, 0.15, range(8, 12))[0] > 0.95


def test_muting_an_agent_leaves_a_hole_that_the_others_fill():
    hocket = Rehearsal("hocket").play(
        2 + 2.4 * 8 - 0.05, taps(tapped(CLAVE, 0.15, range(5)), np.random.default_rng(0), 0)
    )
    muted = hocket.calls()[-1]
    hocket.control("mute", muted["number"]).play(60)
    assert carried(hocket, CLAVE, 0.15, [8])[0] < 0.95
    score, calls = carried(hocket, CLAVE, 0.15, range(16, 20))
    assert score == 1
    assert muted["member"] not in turns(calls)


def test_an_agent_that_joins_later_gets_a_stroke():
    hocket = Rehearsal("hocket", "sections=[]").play(20).control("add").play(90)
    assert len(turns(hocket.calls(70, choir="hocket"))) == 8


def test_a_presets_cycle_is_learned():
    hocket = Rehearsal("hocket", "people.cycle=X..x..x.", "clock.tempo=120", "sections=[]").play(20)
    calls = hocket.calls(8, 16, "hocket")
    assert [round((call["time"] - 0.06) / 0.125) % 8 for call in calls] == [0, 3, 6] * 8
    assert clashing(calls) == 0


@pytest.mark.parametrize("pattern", [CLAVE, BELL])
def test_they_play_in_the_gaps_of_a_person_who_keeps_playing(pattern):
    strokes = tapped(pattern, 0.14, range(14))
    hocket = Rehearsal("hocket").play(strokes[-1], taps(strokes, np.random.default_rng(0)))
    times = hocket.times(2 + 8 * 0.14 * len(pattern))
    assert len(times) > 4 * pattern.count(".")
    assert np.mean(abs(times[:, None] - strokes).min(axis=1) < 0.05) < 0.05
    assert len(hocket.of("section")) == 1


def test_a_cycle_with_a_dropped_and_an_added_stroke_is_carried_on_without_them():
    times = np.sort(np.r_[np.delete(tapped(CLAVE, 0.15, range(5)), 7), 2 + 0.15 * (3 * 16 + 8)])
    hocket = Rehearsal("hocket").play(40, taps(times, np.random.default_rng(0)))
    assert carried(hocket, CLAVE, 0.15, range(7, 11))[0] > 0.95


def test_they_keep_to_the_gaps_of_a_person_who_drops_a_stroke_in_every_round():
    rng = np.random.default_rng(0)
    strokes = np.delete(tapped(BELL, 0.14, range(16)), 7 * np.arange(16) + rng.integers(7, size=16))
    times = Rehearsal("hocket").play(strokes[-1], taps(strokes, rng)).times(2 + 8 * 0.14 * len(BELL))
    assert len(times) > 4 * BELL.count(".")
    assert np.mean(abs(times[:, None] - strokes).min(axis=1) < 0.05) < 0.05


def test_freeze_keeps_the_old_cycle_and_forget_drops_it():
    rng = np.random.default_rng(0)
    hocket = Rehearsal("hocket", "people.cycle=x...").play(18, taps(tapped(CLAVE, 0.15, range(5)), rng))
    hocket.control("freeze").play(40, taps(tapped("xx.x....", 0.15, range(8), 21.2), rng))
    assert [cycle["pattern"] for cycle in hocket.of("cycle")] == [CLAVE]
    assert intervals(hocket.times(34, choir="hocket"), 0.15) == {2, 3, 4}
    hocket.control("freeze", 0).control("forget").play(50)
    assert intervals(np.unique(hocket.times(41, choir="hocket")), 0.15) <= {4, 8}


def intervals(times, step):
    return set(np.round(np.diff(times) / step))


def test_an_agent_who_missed_the_person_learns_their_cycle_from_the_others():
    hocket = Rehearsal("hocket", "sections=[]").play(
        16, taps(tapped(BELL, 0.13, range(6)), np.random.default_rng(0), 0)
    )
    hocket.control("remove").play(20).control("add", 1, "hocket").play(60)
    assert carried_by(hocket.times(20.2, choir="hocket"), tapped(BELL, 0.13, range(50))) == 1
    newcomer = hocket.band.choirs[0].singers[-1].lines[0].agent
    assert len(newcomer.forecast._groove.strokes) == BELL.count("x")


def carried_by(times, strokes):
    return np.mean(abs(times[:, None] - strokes).min(axis=1) < 0.05)


def test_they_play_between_a_drummers_kick_and_snare_and_carry_the_groove_on():
    take = scripted_drummer("funk", np.random.default_rng(3))
    taught, untaught = (interlocked(take, condition) for condition in ("as shipped", "without learning"))
    assert taught["on a kick or snare"] < untaught["on a kick or snare"] / 2
    assert taught["groove carried on, F"] > untaught["groove carried on, F"] + 0.2


def drummed(parts, bars, step=0.14):
    strokes = [on(time, key, channel=10) for key, part in parts.items() for time in tapped(part, step, range(bars))]
    hocket = Rehearsal("hocket")
    return hocket.hear(45, hocket.ears.hear(45, messages=sorted(strokes)))


def test_a_kick_is_carried_on_low_and_a_snare_high_and_the_other_choirs_come_in():
    hocket = drummed({42: "xxxxxxxxxxxxxxxx", 36: "x.....x.x.......", 38: "....x.......x..."}, 16)
    assert hocket.calls(28, 37, "drums")
    places = {round((call["time"] - 2) / 0.14) % 16: call["pitch"] for call in hocket.calls(40, choir="hocket")}
    assert sorted(places) == [0, 4, 6, 8, 12]
    assert max(places[0], places[6], places[8]) + 12 < min(places[4], places[12])


def test_sixteenths_on_the_hi_hat_do_not_silence_them():
    assert len(drummed({42: "xxxxxxxxxxxxxxxx"}, 8).calls(8, 19)) > 30


def test_they_take_a_shuffles_triplets():
    times = drummed({42: "x.xx.xx.xx.x", 36: "x....xx.....", 38: "...x.....x.."}, 10, 0.19).times(12, 24)
    assert len(times) > 20
    assert carried_by(times, 2 + 0.19 * np.arange(200)) == 1
