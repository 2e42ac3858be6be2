import json

import numpy as np
import pytest

from tests.rehearsal import Rehearsal, clashing, midi, turns
from ttaudio.hearing.heard import Heard, Source
from ttaudio.music.memory import assembled

STEADY = (
    "learning.pace=1",
    "learning.rehearsed=true",
    "choirs.marmoset.agents=4",
    "choirs.marmoset.rests=0",
    "sections=[]",
)


@pytest.mark.parametrize("seed", range(4))
def test_forest_goes_from_clashing_to_clean_turns_in_about_a_minute(seed):
    forest = Rehearsal("forest", seed=seed).play(120)
    assert clashing(forest.calls(0, 25)) > 0.35
    assert clashing(forest.calls(80, 120)) < 0.1
    assert len(turns(forest.calls(80))) == 8


def test_forest_never_rests_and_first_dissolves_after_two_minutes():
    forest = Rehearsal("forest").play(600)
    sung_until = np.maximum.accumulate([call["time"] + call["duration"] for call in forest.calls()])
    assert (forest.times()[1:] - sung_until[:-1]).max() < 2
    assert forest.of("section")[1]["time"] > 120
    storm = next(section["time"] for section in forest.of("section") if section["name"] == "storm")
    assert clashing(forest.calls(storm, storm + 15)) > 0.3 > clashing(forest.calls(storm + 75, storm + 95))


def test_a_rehearsed_piece_starts_clean():
    assert clashing(Rehearsal("forest", *STEADY).play(10).calls()) == 0


def test_agents_hold_back_while_a_person_sounds_and_count_their_presence():
    forest = Rehearsal("forest", *STEADY).play(8.2, [(5, 8, 60)])
    assert not forest.calls(5.001, 8.2)
    assert [member["presence"] for member in forest.desk.state()["members"] if member["human"]] == [1]
    assert forest.play(10).calls(8.2)


def test_a_person_who_leaves_or_plays_at_random_does_not_stall_the_group():
    starts = np.sort(np.random.default_rng(0).uniform(0, 120, 25))
    forest = Rehearsal("forest", *STEADY).play(200, [(start, start + 0.15, 60) for start in starts])
    alone = Rehearsal("forest", *STEADY).play(200)
    assert len(forest.calls(0, 120)) > 0.65 * len(alone.calls(0, 120))
    assert len(forest.calls(150)) > 0.95 * len(alone.calls(150))
    assert clashing(forest.calls()) < 0.03
    assert [event["human"] for event in forest.of("leave")] == [True]


def test_a_round_goes_on_over_playing_that_never_lets_up_until_a_lull():
    din = [(time, time + 0.2, 60) for time in np.arange(5, 40, 0.2)]
    piece = Rehearsal("forest", "people.patience=10").play(50, [*din, (44, 48, 60)])
    assert not piece.calls(5.01, 14.5)
    assert len(piece.calls(16, 40)) > 20
    assert not piece.calls(44.01, 48)


def test_members_get_more_or_fewer_turns_as_they_want():
    forest = Rehearsal("forest", *STEADY, "choirs.marmoset.turns=[2, 1, 1, 0.5]").play(200)
    counts = turns(forest.calls(20))
    assert [counts[f"marmoset-{i}"] / counts["marmoset-2"] for i in (1, 3, 4)] == pytest.approx([2, 1, 0.5], rel=0.1)
    assert clashing(forest.calls(20)) < 0.02


def test_the_gallery_changes_when_visitors_come():
    gallery = Rehearsal("gallery").play(150, [(time, time + 0.4, 62) for time in range(40, 70, 6)])
    assert not gallery.calls(0, 40, "birds")
    assert len(gallery.calls(45, 90, "birds")) > 20
    assert not gallery.calls(110, 150, "birds")


@pytest.mark.parametrize("preset", ["mirror", "gallery"])
def test_hundreds_of_visitors_leave_a_bounded_memory(preset):
    piece, sizes = Rehearsal(preset, "clock.follow=false", "clock.tempo=40", agents=3), []
    for visit in range(160):
        now = piece.now
        notes = midi((now + i / 4, now + i / 4 + 0.2, 60 + (visit * i) % 7) for i in range(4))
        piece.hear(now + 4, piece.ears.hear(now + 4, messages=[note._replace(port=f"{visit}") for note in notes]))
        piece.band.keep_only(piece.ears.members)
        sizes.append(len(json.dumps(assembled(piece.band.memory.parts()))) if visit in (79, 159) else 0)
    assert sizes[159] < 1.15 * sizes[79]
    assert not piece.play(piece.now + 40).band.people.present


def test_a_person_who_holds_a_note_has_not_left():
    forest = Rehearsal("forest", "people.patience=100").play(50, [(2, 45, 60)])
    assert not [event for event in forest.of("leave") if event["human"]]


def test_stray_sounds_do_not_keep_a_visitor_in_the_room():
    sounds = [
        Heard(kind, time + late, time + late, Source("audio"), None, 0.3, "human-1", visit=time == 2)
        for time in range(2, 60, 8)
        for kind, late in (("call", 0), ("release", 0.1))
    ]
    assert not Rehearsal("gallery").hear(60, sounds).band.people.present
