from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rehearsal import turns
from tests.removal import duet
from ttaudio.turns.rapport import Rapport

TUNE = 61, 63, 65, 68, 66, 65, 63, 61


def sung(*tunes, velocity=90):
    return [
        [(2 + 7 * k + 0.3 * i, 2.28 + 7 * k + 0.3 * i, key, velocity) for i, key in enumerate(tune)]
        for k, tune in enumerate(tunes)
    ]


def replies(played, *settings):
    piece = duet(played, *settings)
    return [piece.calls(phrase[-1][1], phrase[0][0] + 7, "answer") for phrase in played]


def keys(reply):
    return [round(call["pitch"]) for call in reply]


def test_a_reply_is_about_as_long_in_the_same_key_about_as_strong_and_shared():
    for reply in replies(sung(*[TUNE] * 4, velocity=38)):
        assert 1.5 < reply[-1]["time"] - reply[0]["time"] < 3
        assert {key % 12 for key in keys(reply)} <= {key % 12 for key in TUNE}
        assert [call["strength"] for call in reply] == pytest.approx([0.3] * len(reply), abs=0.05)
        assert len(turns(reply)) >= 4


def test_a_reply_swells_and_comes_to_rest_on_one_of_the_persons_commonest_notes():
    for reply in replies(sung(*[(60, 64, 67, 64, 62, 60, 67, 60)] * 4)):
        strengths = [call["strength"] for call in reply]
        assert strengths[0] < max(strengths) > strengths[-1]
        assert keys(reply)[-1] % 12 in (0, 4, 7)


def test_one_phrase_played_again_and_again_gets_other_tunes_and_rhythms():
    answers = replies(sung(*[TUNE] * 12))
    assert len({tuple(keys(reply)) for reply in answers}) >= 10
    assert len({tuple(np.diff([call["time"] for call in reply]).round(2)) for reply in answers}) >= 8


def test_a_figure_from_minutes_ago_comes_back():
    answers = replies(sung((62, 64, 65, 70, 69, 74, 73, 69), *[(60, 62, 64, 65, 64, 62, 64, 65)] * 40))
    assert any("5, -1, 5" in str(np.diff(keys(reply)).tolist()) for reply in answers[17:])


def test_a_misheard_blip_does_not_move_the_reply():
    played = sung(TUNE)
    blipped = [[*played[0][:4], (3.185, 3.2, 101), *played[0][4:]]]
    assert abs(np.mean(keys(replies(blipped)[0])) - np.mean(keys(replies(played)[0]))) < 5


@settings(max_examples=10)
@given(
    st.lists(st.lists(st.integers(21, 108), min_size=1, max_size=10), min_size=1, max_size=3),
    st.integers(40, 80),
    st.integers(4, 24),
)
def test_whatever_is_played_each_reply_stays_in_the_register(tunes, low, width):
    for reply in replies(sung(*tunes), f"choirs.answer.pitches=[{low}, {low + width}]"):
        assert len(reply) >= 3
        assert all(low <= call["pitch"] <= low + width for call in reply)


@pytest.mark.parametrize(("way", "direction"), [("imitate", 1), ("invert", -1), ("contrast", 0)])
def test_each_of_the_partners_ways_is_plain_and_has_variety(way, direction):
    with patch.object(Rapport, "respond", return_value=way):
        answers = [keys(reply) for reply in replies(sung(*[TUNE] * 8), "people.partner=true")]
    assert len(set(map(tuple, answers))) >= 3
    for answer in answers:
        if direction:
            assert np.sign(np.diff(answer))[:6].tolist() == (direction * np.sign(np.diff(TUNE)))[:6].tolist()
        else:
            assert len(set(answer[::2])) == 1
            assert np.mean(answer) > np.mean(TUNE) + 5
