from dataclasses import replace

import numpy as np
import pytest

from tests.rehearsal import Rehearsal, manners, midi, phrases
from tests.removal import duet, in_rests, spoken, two_people
from ttaudio.agents.manners import ignored_settings
from ttaudio.hearing.heard import Heard, Source
from ttaudio.settings.library import load_preset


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


def test_without_learning_they_treat_everybody_as_a_stranger():
    played = phrases(np.random.default_rng(1), 12, pause=0.6)
    assert manners(played[6:], converse(played, learning=False).times())[0] > 0.6


def test_someone_who_stops_taking_their_turn_is_waited_for_less():
    rng = np.random.default_rng(0)
    played = spoken(rng, [*two_people(rng, 6), *[(6, 45, 4)] * 5])
    waits = [
        calls[0] - phrase[-1][1]
        for calls, phrase in zip(in_rests(played, duet(played))[12:], played[12:], strict=False)
    ]
    assert waits[0] > 1.4 > 0.5 > waits[-1]


def test_two_people_who_each_want_an_answer_are_each_answered_at_once():
    played = spoken(np.random.default_rng(0), [(6, low, 3.5) for low in [45, 76] * 5])
    rests = zip(in_rests(played, duet(played)), played, strict=False)
    assert max(calls[0] - phrase[-1][1] for calls, phrase in rests) < 0.5


def test_a_phrase_that_is_misheard_as_two_peoples_makes_nobody_wait():
    piece, mic = Rehearsal("duet"), Source("audio")
    for time, member in (2, "Ana"), (2.7, "Ben"), (7, "Ana"):
        call = Heard("call", time, time, mic, 60, 0.5, member)
        piece.hear(time + 0.65, [call, replace(call, kind="release", time=time + 0.6, known_at=time + 0.6)])
    assert piece.play(9).times(7)[0] < 8.1


def test_a_slow_thinker_is_not_hurried():
    played = spoken(np.random.default_rng(0), [(5, 60, 10)] * 5)
    first, *later = (calls[-1] - calls[0] for calls in in_rests(played, duet(played)))
    assert first > 5 > 2 > max(later)


def test_two_people_who_overlap_are_two_phrases():
    piece, tunes = Rehearsal("duet"), {"low": [48, 50, 52, 53, 55], "high": [79, 77, 76, 74, 72]}
    messages = [
        message._replace(port=port)
        for late, (port, keys) in enumerate(tunes.items())
        for message in midi((2 + 0.3 * i + 0.1 * late, 2.28 + 0.3 * i + 0.1 * late, key) for i, key in enumerate(keys))
    ]
    piece.hear(6, piece.ears.hear(6, messages=sorted(messages)))
    kept = piece.band.choirs[0].agents[0].repertoire.tunes
    assert [each.figure.pitches.tolist() for each in kept] == list(tunes.values())
    assert min(piece.times(2.05)) > 3.58


def test_left_alone_they_invite_and_then_go_on_among_themselves():
    piece = Rehearsal("duet").play(60, [(1, 1.3, 60), (1.4, 1.7, 62), (1.8, 2.2, 64)])
    times = piece.times(2, choir="answer")
    assert np.diff(np.flatnonzero(np.diff(times) > 3)).tolist() == [3, 3]  # after the reply and each invitation
    assert len(times) > 60


def test_the_ground_joins_someone_who_plays_on_and_the_answers_return_with_room():
    arpeggio = [(2 + i / 4, 2.24 + i / 4, (60, 64, 67, 72)[i % 4]) for i in range(320)]
    piece = Rehearsal("duet", "people.patience=20").play(90, arpeggio)
    assert not piece.calls(2.01, 16)
    assert not piece.calls(2.01, 82, "answer")
    assert np.diff([18, *piece.times(18, 82, "ground"), 82]).max() < 5
    assert len(piece.calls(82, 86, "answer")) >= 3


def test_a_change_of_manner_in_mid_phrase_leaves_no_reply_owed_for_ever():
    piece = Rehearsal("duet").play(2.1, [(2, 2.5, 60)]).control("manner", "accompany", "answer")
    piece.play(20, [(2, 2.5, 60)]).control("manner", "converse", "answer")
    assert piece.play(30).calls(20, choir="answer")


def test_a_choir_that_has_just_been_told_to_converse_can_answer_before_the_next_beat():
    piece = (
        Rehearsal("gallery").play(5.05).control("manner", "converse", "birds").control("manner", "converse", "glass")
    )
    assert piece.play(8, [(5.06, 5.16, 60)]).of("reply")


def test_a_phrase_played_in_a_pause_is_not_answered_minutes_later():
    piece = Rehearsal("duet").control("pause").play(100, [(2, 2.5, 60)]).control("pause", 0).play(105)
    assert piece.calls(100)
    assert not piece.of("reply")


def test_a_choir_has_a_manner_of_its_own():
    piece = Rehearsal("duet", "choirs.ground.manner=accompany").play(12, [(2 + i, 2.9 + i, 60) for i in range(10)])
    assert piece.calls(4, 12, "ground")
    assert not piece.calls(2.01, 12, "answer")


@pytest.mark.parametrize(
    ("preset", "setting"),
    [("forest", "people.partner=true"), ("duet", "people.cycle=x.x"), ("forest", "people.manner=support")],
)
def test_a_setting_that_no_manner_uses_is_reported(preset, setting):
    assert not ignored_settings(load_preset(preset))
    assert len(ignored_settings(load_preset(preset, settings=[setting]))) == 1


def test_the_form_waits_while_a_person_plays():
    played = phrases(np.random.default_rng(0), 20, pause=0.2)
    assert len(converse(played).of("section")) == 1 < len(Rehearsal("duet").play(100).of("section"))


def test_claps_are_answered_on_the_agents_own_notes():
    piece, mic = Rehearsal("duet"), Source("audio")
    claps = [
        Heard(kind, time + late, time + late + 0.05, mic, None, 0.5, "human-1")
        for time in (5, 5.25, 5.5, 5.75)
        for kind, late in (("call", 0), ("release", 0.1))
    ]
    piece.hear(9, claps)
    assert len(piece.calls(5.8, choir="answer")) >= 3


def test_a_cough_after_a_tune_does_not_lose_its_answer():
    piece, mic = Rehearsal("duet"), Source("audio")
    for i, pitch in enumerate([60, 62, 64, 67, None]):
        time = 2 + i / 4 + (pitch is None)
        call = Heard("call", time, time, mic, pitch, 0.5, "human-1", duration=0.2, musical=pitch is not None)
        ends = (
            replace(call, kind=kind, time=at, known_at=time + 0.2)
            for kind, at in (("release", time + 0.2), ("note", time))
        )
        piece.hear(time + 0.21, [call, *ends])
    assert {call.get("origin") for call in piece.play(6).calls(4.2, choir="answer")} == {"human-1"}


def entries_off_the_step(played, *settings):
    """By what share of a step each reply's first call misses it."""
    piece = converse(played, *settings)
    beats, times = [beat["time"] for beat in piece.of("beat")], piece.times(choir="answer")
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
