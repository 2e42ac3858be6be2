import numpy as np
import pytest

from tests.music.test_form import piece
from tests.rehearsal import Rehearsal


def off(calls, home, cents, period=1200):
    """The furthest that a call lies from the scale, in cents."""
    above = np.array([100 * (call["pitch"] - home) for call in calls])
    return abs((above[:, None] - cents + period / 2) % period - period / 2).min(axis=1).max()


@pytest.mark.parametrize("seed", range(12))
def test_every_call_is_in_any_scale_and_in_its_register(seed, tmp_path, monkeypatch):
    rng = np.random.default_rng(seed)
    period = rng.choice([78.0, 702.0, 1200.0, 1902.0, 2400.0])
    cents = np.sort(rng.uniform(0, period, int(period / 90))).round(3)
    (tmp_path / "a.scl").write_text(f"\n{len(cents) + 1}\n" + "\n".join(f"{note:.3f}" for note in (*cents, period)))
    monkeypatch.chdir(tmp_path)
    harmony = {"key": "E", "scale": "a.scl", "reference": 380, "chords": [1, 9, [2, 5]], "bars": 1}
    calls = Rehearsal(piece(harmony=harmony, choir={"pitches": ["C3", "C6"]}), ending=20).play(20).calls()
    assert off(calls, 64 + 12 * np.log2(380 / 440), np.r_[0, cents], period) < 0.1
    assert all(48 <= call["pitch"] <= 84 for call in calls)
    assert len({call["pitch"] for call in calls}) > 4


def test_a_section_has_its_own_scale_and_a_choir_keeps_its_own():
    preset = piece({"bars": 4}, {"bars": 4, "scale": [0, 150, 850]}, harmony={"key": "C", "scale": "phrygian"})
    preset["choirs"]["b"] = {"scale": [0, 240, 480, 720, 960]}
    played = Rehearsal(preset).play(24)
    assert off(played.calls(0, 8, "a") + played.calls(16.05, 24, "a"), 60, [0, 100, 300, 500, 700, 800, 1000]) < 0.1
    assert off(played.calls(8.05, 16, "a"), 60, [0, 150, 850]) < 0.1
    assert off(played.calls(choir="b"), 60, [0, 240, 480, 720, 960]) < 0.1


def test_a_sections_chords_begin_with_it_and_may_be_spelled_out():
    sections = {"bars": 3}, {"bars": 4, "chords": [[2, 4], 5], "chord_bars": 2}
    harmony = {"key": "C", "scale": "major"}
    played = Rehearsal(piece(*sections, harmony=harmony, choir={"wander": 0, "agents": 6})).play(14)
    classes = [{round(call["pitch"]) % 12 for call in played.calls(*span)} for span in ((0, 6), (6, 10), (10, 14))]
    assert classes[0] == {0, 4, 7}
    assert {2, 5} <= classes[1] != classes[2] <= {7, 11, 2}
