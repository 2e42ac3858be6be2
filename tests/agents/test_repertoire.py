import json
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from tests.phrases import note
from tests.rehearsal import Rehearsal
from ttaudio.agents.repertoire import HALF_LIVES, LASTING, RECENT, Repertoire
from ttaudio.hearing.heard import Heard, Source
from ttaudio.music.memory import assembled
from ttaudio.percepts.figure import Figure, Sung

TUNE = 62, 69, 66, 64, 71, 69, 74
PIECE = {
    "harmony": {"key": "D", "scale": "major"},
    "learning": {"rehearsed": True},
    "choirs": {
        "near": {"agents": 5, "pitches": [57, 81], "lengths": [3], "imitation": 0.15},
        "shy": {"agents": 3, "pitches": [69, 93], "lengths": [5], "imitation": 0.15, "company": "alone"},
    },
}
HUMMED = [(5 + 0.45 * i, 5.4 + 0.45 * i, key) for i, key in enumerate(TUNE)]


def quotations(calls):
    """The first call of each run that has the tune's first five intervals."""
    steps = np.diff([call["pitch"] for call in calls])
    return [calls[i] for i in range(len(steps) - 4) if abs(steps[i : i + 5] - np.diff(TUNE)[:5]).max() < 1.1]


def figure(key, born=0.0):
    pitches = Random(key).choices(range(55, 80), k=7)
    return Figure(key, "person", "Ana", "Ana", born, tuple(Sung(pitch, 0.4, 0.5) for pitch in pitches))


def stored(piece):
    return json.loads(json.dumps(assembled(piece.band.memory.parts())))


def test_a_visitor_hears_their_tune_within_seconds_sung_as_a_hocket():
    echo = Rehearsal(PIECE, "choirs.near.stray=0").play(20, HUMMED).calls(8, 16, "near")
    first = echo.index(quotations(echo)[0])
    assert echo[first]["time"] < 8.1 + 4
    assert len({call["member"] for call in echo[first : first + 5]}) == 5
    assert {call["origin"] for call in echo[first : first + 7]} == {"human-1"}


def test_a_tune_spreads_to_agents_who_never_heard_the_visitor():
    piece = Rehearsal(PIECE, "choirs.near.stray=0", "choirs.shy.stray=0").play(200, [(1, 1.2, 62), *HUMMED])
    passed_on = quotations(piece.calls(40, choir="shy"))
    assert passed_on[0]["origin"] == "human-1"
    assert passed_on[0]["via"].startswith("near-")


def test_a_tune_changes_as_it_goes_round_but_stays_itself():
    agents = Rehearsal(PIECE, "choirs.near.stray=0.3").play(1500, HUMMED).band.choirs[0].agents
    changes = [np.sum(abs(agent.repertoire.tunes[0].figure.shape - np.diff(TUNE)) > 1) for agent in agents]
    assert 0 < max(changes) <= 2


def test_a_room_that_knows_one_tune_does_not_sing_it_all_the_time():
    calls = Rehearsal(PIECE, "choirs.near.stray=0").play(900, HUMMED).calls(300, choir="near")
    assert 3 <= len(quotations(calls)) <= 20


def test_a_tune_outlives_a_restart_until_it_is_forgotten():
    memory = stored(Rehearsal(PIECE).play(15, HUMMED))
    again, elsewhere = Rehearsal(PIECE, seed=2), Rehearsal("duet")
    again.band.memory.recall(memory)
    assert quotations(again.play(200).calls(choir="near"))
    assert not quotations(again.control("forget_tunes").play(400).calls(205, choir="near"))
    elsewhere.band.memory.recall(memory)
    assert stored(elsewhere)["pieces"]["preset"]["tunes"]
    assert not stored(elsewhere.control("forget_tunes"))["pieces"]["preset"].get("tunes")


@pytest.mark.parametrize("when", np.arange(7, 14, 0.7))
def test_a_tune_is_forgotten_even_while_it_is_being_sung(when):
    piece = Rehearsal(PIECE).play(8.2, HUMMED).play(1.3 + when).control("forget_tunes").play(25)
    assert "tunes" not in stored(piece)["pieces"]["preset"]


def test_speech_teaches_nothing_and_nor_does_anything_while_learning_is_frozen():
    spoken = [
        Heard("note", start, end, Source("audio"), key, 0.5, "human-1", duration=end - start, musical=False)
        for start, end, key in HUMMED
    ]
    for piece in Rehearsal(PIECE).hear(10, spoken), Rehearsal(PIECE).control("freeze").play(10, HUMMED):
        assert not piece.band.choirs[0].agents[0].repertoire.tunes


def test_a_tune_fades_over_days():
    repertoire = Repertoire(Random(0))
    repertoire.hear(figure("old"), 0, 0)
    shares = [np.mean([bool(repertoire.choose(hours * 3600)) for _ in range(200)]) for hours in (8, 40, 60)]
    assert shares[0] > shares[1] > shares[2] == 0
    assert not repertoire.tunes


def test_a_busy_day_leaves_a_bounded_sample_of_all_its_hours():
    repertoire = Repertoire(Random(0))
    for i in range(3000):
        repertoire.hear(figure(f"{i}", born=i * HALF_LIVES["person"] / 3000), 0, 0)
    kept = [int(each.figure.key) for each in repertoire.tunes]
    assert len(kept) == RECENT + LASTING
    assert min(kept) < 1000 and kept[-RECENT:] == list(range(3000 - RECENT, 3000))


@pytest.mark.parametrize(("stray", "least", "most"), [(0, 1, 1), (0.8, 0.1, 0.9)])
def test_given_material_is_sung_as_faithfully_as_the_choir_is_told(stray, least, most):
    material = {"near": [[note(start, end - start, key, 0.6) for start, end, key in HUMMED]]}
    strays = (f"choirs.{choir}.stray={stray}" for choir in PIECE["choirs"])
    calls = Rehearsal(PIECE, *strays, material=material).play(200).calls(choir="near")
    moves = [b["pitch"] - a["pitch"] for a, b in pairwise(calls) if a.get("origin") == b.get("origin") == "someone"]
    assert len(moves) > 50
    assert least <= np.mean([abs(move - np.diff(TUNE)).min() < 1.1 for move in moves]) <= most


def test_left_alone_figures_arise_spread_and_die():
    calls = [call for call in Rehearsal(PIECE).play(400).calls(choir="near") if "origin" in call]
    assert len({call["member"] for call in calls}) == len({call["origin"] for call in calls}) == 5
    assert any(call["via"] != call["origin"] for call in calls)
    early, late = (
        {tuple(call["pitch"] for call in part[i : i + 5]) for i in range(len(part))}
        for part in (calls[:80], calls[-80:])
    )
    assert len(early & late) < len(early) / 4


def test_an_agent_counts_how_often_it_has_heard_a_phrase_whatever_else_it_knows():
    repertoire, counts = Repertoire(Random(0)), []
    for number, tune in enumerate("ABACAB"):
        phrase = replace(figure(tune), key=str(number))
        repertoire.hear(phrase, 0, 0)
        counts.append(repertoire.times_heard(phrase))
    assert counts == [0, 0, 1, 0, 2, 1]
