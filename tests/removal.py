"""Takes people away from one learner at a time. Each scene gives the figure that the learner's question predicts."""

from contextlib import nullcontext
from itertools import pairwise
from unittest.mock import patch

import numpy as np

from tests.rehearsal import Rehearsal, manners, phrases
from ttaudio.agents.repertoire import Repertoire
from ttaudio.agents.rooms import Rooms
from ttaudio.percepts.pauses import Pauses
from ttaudio.turns.floor import Floor
from ttaudio.turns.roster import Roster

LATE = 0.6  # seconds
SCALE = 0, 2, 4, 5, 7, 9
STEADY = "learning.pace=1", "learning.rehearsed=true", "choirs.marmoset.agents=4", "sections=[]"


def spoken(rng, turns):
    """A phrase for each (notes, lowest key, seconds of rest after it)."""
    now, played = 2.0, []
    for count, low, rest in turns:
        played.append([(now + i / 4, now + i / 4 + 0.21, low + int(rng.choice(SCALE))) for i in range(count)])
        now = played[-1][-1][1] + rest
    return played


def duet(played, *settings, seed=1, **options):
    notes = [note for phrase in played for note in phrase]
    return Rehearsal("duet", "clock.follow=false", *settings, seed=seed, **options).play(notes[-1][1] + 4, notes)


def in_rests(played, piece):
    """The times of the answering calls in the rest after each phrase but the last."""
    times = piece.times(choir="answer")
    return [times[(times > a[-1][1]) & (times < b[0][0])] for a, b in pairwise(played)]


def two_people(rng, rounds):
    rests = (lambda: rng.uniform(0.8, 1.3)), (lambda: rng.uniform(4, 5))
    return [(6, low, rest()) for _ in range(rounds) for low, rest in zip(rng.permutation([45, 76]), rests, strict=True)]


def turns_taken_from_a_person_in_the_round(seed):
    forest, taken = Rehearsal("forest", *STEADY, seed=seed).play(3, [(2, 2.9, 60)]), []
    for _ in range(10):
        since = forest.now
        while len(forest.calls(since, choir="marmoset")) < 4:
            forest.play(forest.now + 0.05)
        start = forest.now + 1.2  # far longer than any agent waits for another
        forest.play(start + 0.8, [(start, start + 0.2, 60), (start + 0.4, start + 0.7, 62)])
        taken.append(len(forest.calls(since, choir="marmoset")) > 4)
    return np.mean(taken)


def rounds_of_two_people_with_a_turn_taken_or_a_late_reply(seed):
    rng = np.random.default_rng(seed)
    played = spoken(rng, two_people(rng, 14))
    rests = in_rests(played, duet(played, seed=seed))
    return np.mean([len(rests[i]) > 0 or rests[i + 1][0] > played[i + 1][-1][1] + LATE for i in range(10, 26, 2)])


def phrases_cut_into_or_answered_late_for_one_who_pauses(seed):
    played = phrases(np.random.default_rng(seed), 20, pause=0.9, last=(0.6, 0.8))
    times = duet(played, seed=seed).times()
    return np.mean([cut or wait > LATE for cut, wait in (manners([phrase], times) for phrase in played[8:])])


def replies_cut_off_in_a_short_rest(seed):
    rng = np.random.default_rng(seed)
    played = spoken(rng, [(16, 60, rng.uniform(2, 2.4)) for _ in range(12)])
    rests = zip(in_rests(played, duet(played, seed=seed))[3:], played[4:], strict=True)
    return np.mean([len(calls) < 3 or back[0][0] - calls[-1] < 0.4 for calls, back in rests])


def breaths_sung_into(seed):
    rng = np.random.default_rng(seed)
    played = spoken(rng, [(9, 60, rng.uniform(0.65, 0.95)) for _ in range(14)])
    return np.mean([len(calls) > 0 for calls in in_rests(played, duet(played, seed=seed))[3:]])


def figures_in_replies_that_are_not_the_persons(seed):
    def figures(keys):
        return [tuple(np.diff(keys[i : i + 4]).round() % 12) for i in range(len(keys) - 3)]

    played = spoken(np.random.default_rng(seed), [(16, 62, 6)] * 6)
    piece, theirs = duet(played, seed=seed), {one for phrase in played for one in figures([n[2] for n in phrase])}
    replies = ([call["pitch"] for call in piece.calls(rest[0], rest[-1], "answer")] for rest in in_rests(played, piece))
    return np.mean([one not in theirs for reply in replies for one in figures(reply)])


SCENES = {  # each with the learner that it tries, and the method by which people reach it
    turns_taken_from_a_person_in_the_round: (Roster, "note_person"),
    rounds_of_two_people_with_a_turn_taken_or_a_late_reply: (Floor, "hear_person"),
    phrases_cut_into_or_answered_late_for_one_who_pauses: (Pauses, "learn"),
    replies_cut_off_in_a_short_rest: (Rooms, "learn"),
    breaths_sung_into: (Rooms, "learn"),
    figures_in_replies_that_are_not_the_persons: (Repertoire, "hear"),
}


def with_and_without(scene, seed):
    shares = []
    for deafness in nullcontext(), patch.object(*SCENES[scene], return_value=None):
        with deafness:
            shares.append(scene(seed))
    return shares
