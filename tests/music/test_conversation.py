import numpy as np
import pytest

from tests.rehearsal import Rehearsal, manners, phrases, turns


def converse(played, *settings, **options):
    notes = [note for phrase in played for note in phrase]
    return Rehearsal("duet", *settings, **options).play(notes[-1][1] + 4, notes)


@pytest.mark.parametrize(
    ("style", "longest_wait"),
    [({"pause": 0.1}, 0.3), ({"pause": 0.5}, 0.75), ({"pause": 1.1, "last": (0.6, 0.8)}, 0.35)],
)
def test_they_learn_when_each_kind_of_player_has_finished(style, longest_wait):
    played = phrases(np.random.default_rng(0), 25, **style)
    cut_in, wait = manners(played[10:], converse(played).times())
    assert cut_in <= 0.1
    assert wait < longest_wait


def test_unrehearsed_agents_learn_not_to_cut_in_and_untaught_ones_do_not():
    played = phrases(np.random.default_rng(1), 25, pause=0.5)
    assert manners(played[10:], converse(played, "learning.rehearsed=false").times())[0] <= 0.15
    assert manners(played[10:], converse(played, learning=False).times())[0] > 0.6


def test_a_reply_is_about_as_long_in_the_same_key_as_strong_and_shared():
    tune = [61, 63, 65, 68, 66, 65, 63, 61]
    played = [[(9 * k + 0.3 * i, 9 * k + 0.3 * i + 0.28, key, 38) for i, key in enumerate(tune)] for k in range(1, 5)]
    reply = converse(played).calls(38.3, choir="answer")
    assert reply[-1]["time"] - reply[0]["time"] == pytest.approx(2.1, abs=0.3)
    assert {round(call["pitch"]) % 12 for call in reply} <= {key % 12 for key in tune}
    assert [call["strength"] for call in reply] == pytest.approx([0.3] * len(reply), abs=0.03)
    assert len(turns(reply)) >= 4


def test_left_alone_they_invite_and_then_go_on_among_themselves():
    duet = Rehearsal("duet").play(60, [(1, 1.3, 60), (1.4, 1.7, 62), (1.8, 2.2, 64)])
    times = duet.times(2, choir="answer")
    waits = np.flatnonzero(np.diff(times) > 3)
    assert list(waits) == [2, 5, 8]  # after the reply and after each invitation
    assert len(times) > 60


def test_the_form_waits_while_a_person_plays():
    played = phrases(np.random.default_rng(0), 20, pause=0.2)
    assert len(converse(played).of("section")) == 1 < len(Rehearsal("duet").play(100).of("section"))


def test_claps_are_answered_on_the_agents_own_notes():
    from ttaudio.hearing.heard import Heard, Source

    duet, mic = Rehearsal("duet"), Source("audio")
    claps = [
        Heard(kind, time + late, time + late + 0.05, mic, None, 0.5, "human-1")
        for time in (5, 5.25, 5.5, 5.75)
        for kind, late in (("call", 0), ("release", 0.1))
    ]
    duet.hear(9, claps)
    assert len(duet.calls(5.8, choir="answer")) >= 3


def entries_off_the_step(played, *settings):
    """By what share of a step each reply's first call misses it."""
    duet = converse(played, *settings)
    beats, times = [beat["time"] for beat in duet.of("beat")], duet.times(choir="answer")
    steps = 4 * np.interp([times[times > phrase[-1][1]][0] for phrase in played[5:]], beats, range(len(beats)))
    return abs(steps - steps.round())


def test_a_reply_to_free_playing_need_not_wait_for_the_step_unless_the_tempo_is_fixed():
    played = phrases(np.random.default_rng(0), 15, pause=0.3)
    assert entries_off_the_step(played).mean() > 0.1
    assert entries_off_the_step(played, "clock.follow=false").max() < 0.01


def test_a_reply_to_playing_in_time_begins_on_a_step():
    beat = 60 / 116
    starts = 0.06 + beat * (4 + 12 * np.arange(12)[:, None] + [0, 1, 1.5, 2, 3, 4])
    played = [[(start, start + 0.2, 62) for start in phrase] for phrase in starts]
    assert entries_off_the_step(played).max() < 0.01
