import json
import subprocess
import sys

import numpy as np

from tests.rehearsal import Rehearsal, clashing
from tests.removal import duet, in_rests, spoken
from ttaudio.music.memory import assembled


def stored(piece):
    return json.loads(json.dumps(assembled(piece.band.memory.parts()), allow_nan=False))


def recalled(memory, *arguments, **options):
    piece = Rehearsal(*arguments, **options)
    piece.band.memory.recall(memory)
    return piece


def test_presets_whose_choirs_share_a_name_keep_their_agents_apart():
    swarm = stored(Rehearsal("swarm").play(30))
    gallery = recalled(swarm, "gallery").play(60)
    assert clashing(gallery.calls(choir="glass")) == 0
    assert stored(gallery)["pieces"]["swarm"] == swarm["pieces"]["swarm"]


def test_a_piece_with_no_partner_keeps_each_persons_partner_and_pauses():
    played = spoken(np.random.default_rng(0), [(5, 60, 3)] * 6)
    taught = stored(duet(played, "people.partner=true"))
    for preset in "duet", "forest":
        kept = stored(recalled(taught, preset, learning=False).play(8, played[0]))
        assert (kept["partners"], kept["pauses"]) == (taught["partners"], taught["pauses"])


def test_tapping_or_forgetting_in_another_piece_leaves_them_as_they_were():
    taught = stored(duet(spoken(np.random.default_rng(0), [(5, 60, 3)] * 6), "people.partner=true"))
    hocket = recalled(taught, "hocket").play(8, [(i / 4, i / 4 + 0.1, 60) for i in range(30)])
    kept = stored(hocket.control("forget"))
    assert (kept["partners"], kept["pauses"]) == (taught["partners"], taught["pauses"])


def test_a_run_with_fewer_agents_keeps_what_the_others_knew():
    full = stored(duet(spoken(np.random.default_rng(0), [(7, 60, 3)] * 3)))
    again = recalled(stored(recalled(full, "duet", agents=3)), "duet")
    assert all(len(agent.repertoire.tunes) == 3 for agent in again.band.choirs[0].agents)


def test_an_agent_that_is_removed_and_added_again_has_what_it_knew():
    piece = duet(spoken(np.random.default_rng(0), [(7, 60, 3)] * 3)).control("remove")
    again = recalled(stored(piece), "duet", agents=6).control("add")
    assert len(again.band.choirs[0].lines["answer-5"].agent.repertoire.tunes) == 3


def test_a_run_with_another_learner_keeps_what_this_one_learned():
    learned = stored(Rehearsal("forest").play(20))
    kept = stored(recalled(learned, "forest", "learning.learner=paper", "learning.pace=1").play(5))
    for memory in learned, kept:
        assert memory["pieces"]["forest"]["agents"]["marmoset-1"]["ensemble"]["roster"]["order"][3:]


def test_the_room_that_a_person_leaves_is_remembered():
    played = spoken(np.random.default_rng(0), [(16, 60, 2.2)] * 3)
    notes = [note for phrase in played for note in phrase]
    again = recalled(stored(duet(played)), "duet").play(9, notes)
    assert played[1][0][0] - in_rests(played, again)[0][-1] > 0.4


def test_the_band_decides_without_pyo():
    code = (
        "import sys, tests.rehearsal as t; assert t.Rehearsal('duet').play(5).calls(); assert 'pyo' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
