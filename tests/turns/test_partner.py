import json
import random

import numpy as np
import pytest

from ttaudio import Partner, UserError
from ttaudio.experiments.teaching import Teacher, learned_after

SEEDS = range(7)


def taught(habit="repeats", exchanges=60, seed=0):
    partner, teacher = Partner(2, seed), Teacher(2, habit, True, seed)
    teacher.teach(partner.answer, exchanges)
    return partner, teacher


@pytest.mark.parametrize("wants_imitation", [True, False])
@pytest.mark.parametrize("habit", ["repeats", "cycles"])
@pytest.mark.parametrize("gestures", [2, 3, 5])
def test_a_wish_is_learned_and_so_is_a_change_of_mind(gestures, habit, wants_imitation):
    learning, relearning = [], []
    for seed in SEEDS:
        partner, teacher = Partner(gestures, seed), Teacher(gestures, habit, wants_imitation, seed)
        learning.append(learned_after(teacher.teach(partner.answer, 60)))
        teacher.wants_imitation = not wants_imitation
        relearning.append(learned_after(teacher.teach(partner.answer, 60)))
    assert np.median(learning) <= 20
    assert np.median(relearning) <= 40


def test_a_teacher_may_keep_to_two_of_five_gestures_when_pleased():
    lessons = [Teacher(5, "alternates", True, seed).teach(Partner(5, seed).answer, 50) for seed in range(15)]
    assert np.median([learned_after(pleased) for pleased in lessons]) <= 20


@pytest.mark.parametrize("numbers", [(0, 1, 2, 3), (4, 0, 3, 1), (2, 4, 1, 0)])
def test_a_habit_is_learned_as_soon_whatever_numbers_the_gestures_have(numbers):
    def lesson(seed):
        partner, teacher = Partner(5, seed, ways=3), Teacher(4, "cycles", True, seed)
        return learned_after([teacher.react(partner.choose(numbers[teacher.gesture]) == 0) for _ in range(50)])

    assert np.median([lesson(seed) for seed in SEEDS]) <= 12


def test_an_indifferent_teacher_leaves_no_preference_in_any_run():
    for seed in SEEDS:
        assert 0.25 < Teacher(2, None, True, seed).teach(Partner(2, seed).answer, 200).mean() < 0.75


def test_a_habit_that_one_step_counts_cannot_see_is_learned_and_read():
    lessons = [taught("doubles", 200, seed) for seed in SEEDS]
    found = [{(finding.history, finding.test) for finding in partner.findings()} for partner, _ in lessons]
    assert sum(((0, 0), ((0, 1),)) in findings for findings in found) > len(SEEDS) / 2
    assert np.mean([teacher.teach(partner.answer, 50) for partner, teacher in lessons]) > 0.85


def test_a_wish_may_differ_by_gesture():
    pleased = []
    for seed in SEEDS:
        partner, rng, gesture = Partner(2, seed), random.Random(seed), 0
        for _ in range(80):
            pleased.append(partner.answer(gesture) == 0)
            gesture = 1 - gesture if pleased[-1] else rng.randrange(2)
    assert np.reshape(pleased, (-1, 80))[:, 40:].mean() > 0.9


def test_answers_follow_the_predictions_of_the_core_tests(monkeypatch):
    partner, _ = taught()
    assert [partner.choose(0, learning=False) for _ in range(5)] == [0] * 5
    predict = partner.grounding.psr.one_step
    monkeypatch.setattr(partner.grounding.psr, "one_step", lambda *states: predict(*states)[..., ::-1, :])
    assert partner.choose(0, learning=False) == 1


def test_discovery_waits_for_the_error_to_settle():
    partner, teacher = taught(exchanges=8)
    assert not partner.grounding.discovered
    teacher.teach(partner.answer, 40)
    assert partner.grounding.discovered
    assert len(partner.grounding.psr.core_tests) == 2


def test_a_seed_fixes_the_answers():
    first, again, other = (Teacher(3, None, True, 0).teach(Partner(3, seed).answer, 40).tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_counts_stay_bounded_and_finite_through_a_long_monotony():
    partner = Partner()
    for _ in range(2000):
        partner.answer(1)
    assert partner.grounding.dynamics.counts.sum() <= 60
    assert learned_after(Teacher(2, "cycles", False, 0).teach(partner.answer, 100)) <= 60


def test_a_recalled_partner_needs_no_teaching():
    partner = Partner(2, 5)
    partner.recall(json.loads(json.dumps(taught()[0].memory())))
    assert Teacher(2, "repeats", True, 1).teach(partner.answer, 10).all()


def test_a_memory_of_another_size_is_refused():
    with pytest.raises(UserError, match="number of gestures"):
        Partner(2).recall(Partner(3).memory())


@pytest.mark.parametrize("gesture", [-1, 2, 0.5, "0", None])
def test_a_gesture_out_of_range_is_refused(gesture):
    with pytest.raises(UserError, match="from 0 to 1"):
        Partner().answer(gesture)


@pytest.mark.parametrize("gestures", [1, 9, 2.0])
def test_too_few_or_too_many_gestures_are_refused(gestures):
    with pytest.raises(UserError, match="from 2 to 8"):
        Partner(gestures)
