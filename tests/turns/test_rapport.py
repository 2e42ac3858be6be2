import json
import math
import random
import re

import numpy as np
import pytest

from tests.phrases import SHAPES, loosely, phrase
from ttaudio import UserError
from ttaudio.experiments.teaching import Teacher, learned_after
from ttaudio.turns.rapport import Rapport


def play(rapport, teacher, exchanges, **options):
    rng, shapes = random.Random(teacher.seed), list(SHAPES)
    ways = (rapport.respond(loosely(shapes[teacher.gesture], rng), **options) for _ in range(exchanges))
    return np.array([teacher.react(way == "imitate") for way in ways])


def taught(habit="cycles", exchanges=60, seed=1):
    play(rapport := Rapport(seed), Teacher(2, habit, True, seed), exchanges)
    return rapport


@pytest.mark.parametrize("wants_imitation", [True, False])
@pytest.mark.parametrize("habit", ["repeats", "cycles"])
def test_a_player_gets_their_wish_within_twenty_phrases(habit, wants_imitation):
    took = [learned_after(play(Rapport(seed), Teacher(2, habit, wants_imitation, seed), 50)) for seed in range(9)]
    assert np.percentile(took, 75, method="nearest") <= 20


def test_findings_say_what_follows_from_copying():
    assert {re.sub(r"\d\d%", "N", finding) for finding in taught().findings()} == {
        "when I copy your rising phrase, you play your falling one: N",
        "when I copy your falling phrase, you play your rising one: N",
    }


def test_findings_name_the_phrase_before_where_it_matters():
    sentences = {finding.split(":")[0] for seed in range(5) for finding in taught("doubles", 300, seed).findings()}
    assert "when I copy your rising phrase a second time, you play your falling one" in sentences


def test_nothing_is_found_at_first_nor_in_random_playing():
    assert Rapport(0).findings() == taught(exchanges=5).findings() == taught(None).findings() == []


def test_frozen_learning_keeps_answering_and_changes_nothing():
    rapport = taught()
    before = rapport.findings()
    assert not play(rapport, Teacher(2, "cycles", False, 2), 30, learning=False).any()
    assert rapport.findings() == before


def test_an_empty_phrase_teaches_nothing():
    rapport = taught()
    before = rapport.memory()
    rapport.respond([])
    assert rapport.memory() == before


def test_memory_survives_json():
    rapport, original = Rapport(7), taught()
    rapport.recall(json.loads(json.dumps(original.memory(), allow_nan=False)))
    assert len(rapport.findings()) == len(original.findings()) > 0
    assert rapport.respond(phrase("rising")) == "imitate"


@pytest.mark.parametrize("part", ["shape", "cells", "counts", "evidence", "row"])
@pytest.mark.parametrize("damage", [None, "text", [math.nan], [10**9, -1], {}])
def test_a_damaged_memory_is_refused_and_changes_nothing(part, damage):
    rapport = taught(exchanges=12)
    before, memory = rapport.memory(), rapport.memory()
    memory["partner"]["matrix"][part] = damage
    with pytest.raises(UserError):
        rapport.recall(memory)
    assert rapport.memory() == before
