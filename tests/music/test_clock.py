import numpy as np
import pytest

from benchmarks._grooves import drummer
from tests.keys import save
from tests.rehearsal import Rehearsal, clashing
from ttaudio.files.takes import open_take
from ttaudio.offline.listening import hear_take
from ttaudio.settings.preset import People

FOLLOWING = "clock.follow=true", "sections=[]"


def beats(rehearsal, start=0.0, end=np.inf):
    return np.array([beat["time"] for beat in rehearsal.of("beat") if start <= beat["time"] < end])


def drumming(times):
    """A low, strong note on each beat and a soft one between."""
    between = (times[1:] + times[:-1]) / 2
    return [(t, t + 0.08, 43, 110) for t in times] + [(t, t + 0.05, 52, 45) for t in between]


def off_the_beat(rehearsal, times, start, end):
    return abs(beats(rehearsal, start, end)[:, None] - times).min(axis=1).max()


def test_calls_fall_on_the_grid_to_the_sample_and_beats_are_known_ahead():
    forest = Rehearsal("forest", "clock.tempo=97", "sections=[]").play(30)
    steps = (forest.times() - 0.06) / (15 / 97)
    assert abs(steps - steps.round()).max() * 15 / 97 * 48_000 <= 0.55
    assert all(beat["time"] - beat["known_at"] >= 0.05 for beat in forest.of("beat"))


def test_timing_on_day_90_is_as_on_day_1():
    forest, later = Rehearsal("forest", "clock.tempo=97", "sections=[]"), 90 * 86_400
    forest.band.clock.restart(later)
    forest.band.reschedule(later + 0.06)
    steps = (forest.play(later + 60).times() - later - 0.06) / (15 / 97)
    assert len(steps) > 100
    assert abs(steps - steps.round()).max() * 15 / 97 * 48_000 <= 0.55


def test_swing_delays_every_second_step():
    steps = (Rehearsal("forest", "clock.swing=0.3").play(30).times() - 0.06) / 0.15
    assert set(np.round(steps % 2, 2) % 2) == {0, 1.3}


def test_it_follows_a_gradual_change_holds_through_a_rest_and_never_lurches():
    times = 1 + np.cumsum(60 / np.r_[np.full(30, 108), np.linspace(108, 126, 50), np.full(40, 126)])
    forest = Rehearsal("forest", *FOLLOWING).play(times[-1], drumming(times[:95]))
    assert off_the_beat(forest, times, times[25], times[105]) < 0.05
    lengths = np.diff(beats(forest))
    assert abs(np.diff(np.log(lengths))).max() < 0.2


def test_the_round_trip_is_compensated():
    times = 1 + 0.55 * np.arange(50)
    forest = Rehearsal("forest", *FOLLOWING, round_trip=0.16).play(times[-1], drumming(times))
    assert off_the_beat(forest, times - 0.08, 18, 27) < 0.02


def test_a_fixed_tempo_ignores_people():
    forest = Rehearsal("forest", "sections=[]").play(20, drumming(1 + 0.5 * np.arange(36)))
    assert np.diff(beats(forest)) == pytest.approx(0.6, abs=1e-4)


def test_taps_set_the_tempo_and_the_beat():
    forest = Rehearsal("forest")
    for tap in 3.1 + 0.45 * np.arange(4):
        forest.play(tap).control("tap")
    assert off_the_beat(forest.play(12), 3.1 + 0.45 * np.arange(30), 6, 12) < 1e-3


def test_an_outside_clock_gives_the_tempo_and_the_bar():
    forest = Rehearsal("forest")
    for now in np.arange(1, 12, 0.1):
        forest.play(now).band.clock.sync((now - 0.37) * 2.2, now, 132)
    bars = np.array([beat["time"] for beat in forest.of("beat") if beat["bar"] and beat["time"] > 4])
    assert (bars - 0.37) * 2.2 / 4 == pytest.approx(np.round((bars - 0.37) * 2.2 / 4), abs=1e-3)
    assert np.all(np.diff(forest.times()) >= 0)


def test_start_counts_in_one_bar():
    forest = Rehearsal("forest").control("pause").play(3.3).control("start").play(12)
    assert forest.times()[0] == pytest.approx(3.36 + 2.4, abs=0.31)
    assert forest.times()[0] >= 3.36 + 2.4 - 1e-4


def test_the_ending_slows_and_comes_home():
    forest = Rehearsal("forest", ending=120).play(120)
    assert np.diff(beats(forest, 114)).min() > 0.66
    assert {round(call["pitch"] - 4) % 12 for call in forest.calls(114.2)} <= {0, 4, 7}
    assert 115 < forest.times()[-1] < 117
    assert clashing(forest.calls(106)) == 0


def test_the_piece_and_listen_have_one_beat(tmp_path):
    strokes, _ = drummer("funk", np.random.default_rng(1), 20)
    with open_take([save(tmp_path / "funk.mid", strokes)], 48_000) as take:
        heard = [event for event in hear_take(take, People()) if event["type"] == "beat" and 8 < event["time"] < 19]
    hocket = Rehearsal("hocket")
    hocket.hear(20, hocket.ears.hear(20, messages=strokes))
    played = [beat for beat in hocket.of("beat") if heard[0]["time"] - 0.1 < beat["time"] < heard[-1]["time"] + 0.1]
    assert [beat["time"] for beat in played] == pytest.approx([beat["time"] for beat in heard], abs=0.01)
    assert [beat["bar"] for beat in played] == [beat["bar"] for beat in heard]
