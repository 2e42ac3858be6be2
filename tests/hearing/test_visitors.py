import json

import numpy as np
import pytest

from tests.keys import hear, melody, on, only
from ttaudio.hearing.ears import Ears
from ttaudio.hearing.heard import Heard, Source
from ttaudio.hearing.visitors import MAX_VISITORS, Visitors
from ttaudio.settings.preset import People

MICROPHONE = Source("audio")


def sung(pitches, visitors=None, silence=0.2, source=MICROPHONE):
    """The number of the member who is credited with each pitch."""
    visitors = visitors or Visitors(set())
    calls = (Heard("call", time, time, source, pitch) for time, pitch in enumerate(pitches))
    return [int(visitors.name(call, silence).removeprefix("human-")) for call in calls]


def players(messages):
    return [call.member for call in only("call", hear(messages, until=1000))]


def test_two_registers_are_two_members_from_the_newcomers_second_note():
    assert sung([48, 50, 52, 74, 76, 72, 47, 50, 79]) == [1, 1, 1, 1, 2, 2, 1, 1, 2]


def test_after_a_pause_the_first_note_is_enough():
    assert sung([48, 74, 50], silence=3) == [1, 2, 1]


def test_a_misheard_pitch_is_nobody_new():
    assert set(sung([60, 62, 81, 64, 62, 60, 59, 41, 60])) == {1}


def test_the_odd_ringing_drum_among_strokes_is_nobody_new():
    assert set(sung([74, *[None] * 6, 52, *[None] * 6, 52])) == {1}


def test_a_scale_through_three_octaves_is_one_singer():
    assert set(sung([*range(50, 86, 2), *range(86, 50, -2)])) == {1}


def test_members_who_drift_together_merge():
    visitors = Visitors(set())
    names = sung([48, 63, 63, 54, 54, 54, 60, 60, 60, 54, 60], visitors)
    assert 2 in names
    assert len(visitors.names) == 1


def test_a_clap_belongs_to_the_person_last_heard():
    assert sung([None, 48, None, 74, 76, None, 50, None]) == [1, 1, 1, 1, 2, 2, 1, 1]


def test_a_pianists_leaps_are_one_member():
    keys = np.random.default_rng(0).integers(24, 105, 200).tolist()
    assert set(players(melody(keys))) == {"human-1"}


def test_two_people_who_take_turns_at_one_keyboard_are_two():
    turns = [melody([[40, 43, 47], [79, 76, 84]][turn % 2], start=3 * turn) for turn in range(4)]
    assert players([edge for turn in turns for edge in turn]) == (["human-1"] * 3 + ["human-2"] * 3) * 2


def test_a_drum_kit_is_one_member():
    assert set(players([on(key, key, channel=10) for key in range(27, 88)])) == {"human-1"}


def test_each_port_has_its_own_player():
    assert players(melody([60], port="a") + melody([60], start=0.01, port="b")) == ["human-1", "human-2"]


def test_thousands_of_visitors_leave_only_the_latest():
    visitors = Visitors(set())
    for number in range(3000):
        sung([60], visitors, source=Source("midi", 1, f"phone {number}"))
    assert visitors.names == [f"human-{number}" for number in range(3001 - MAX_VISITORS, 3001)]


def restarted(ears, known=(), **people):
    again = Ears(48_000, People(**people))
    again.recall(json.loads(json.dumps(ears.memory())), known)
    return again


def test_an_unnamed_player_is_known_again_after_weeks_and_on_another_socket():
    ears = Ears(48_000, People())
    ears.hear(30 * 86_400, messages=melody([60, 62], port="Keystation:Keystation MIDI 1 24:0"))
    later = melody([64], port="Keystation:Keystation MIDI 1 28:0")
    twin = melody([64], start=1, port="Keystation:Keystation MIDI 1 32:0")
    calls = only("call", restarted(ears).hear(2, messages=later + twin))
    assert [call.member for call in calls] == ["human-1", "human-2"]


def test_a_named_player_is_kept_through_pieces_that_do_not_name_them():
    ears = Ears(48_000, People(members=[{"name": "Ana"}]))
    assert list(restarted(restarted(ears)).members) == ["Ana"]


def test_a_memory_of_version_1_keeps_its_named_and_unnamed_people():
    visitor = {
        "name": "human-4",
        "source": ["midi", 1, ""],
        "calls": 9,
        "centre": 60,
        "low": 55,
        "high": 65,
        "last": 60,
    }
    ears = Ears(48_000, People())
    ears.recall({"arrivals": 4, "visitors": [visitor]}, known=["Ana", "human-2", "human-4"])
    assert list(ears.members) == ["Ana", "human-4"]
    assert only("call", ears.hear(1, messages=melody([62])))[0].member == "human-4"


def test_people_keep_their_names_over_a_restart():
    before, after = Visitors(set()), Visitors(set())
    sung([48, 50, 74, 76], before)
    after.recall(json.loads(json.dumps(before.memory())))
    assert sung([75, 49], after) == [2, 1]


@pytest.mark.parametrize("memory", [[], {"arrivals": -1}, {"visitors": [{"name": "x"}]}, {"visitors": 3}])
def test_a_damaged_memory_is_refused_and_changes_nothing(memory):
    visitors = Visitors(set())
    sung([60], visitors)
    with pytest.raises(ValueError, match="validation error"):
        visitors.recall(memory)
    assert visitors.names == ["human-1"]
