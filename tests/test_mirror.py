"""A scripted MIDI player teaches the whole engine, knowing nothing of it but the pitches that the agents call."""

import json
from contextlib import closing

import numpy as np
import pytest

from tests.phrases import phrase
from tests.rehearsal import midi
from ttaudio.engine import Engine, Setup
from ttaudio.experiments.teaching import Teacher, learned_after
from ttaudio.settings.library import load_preset

SHAPES = "rising", "falling"
LISTENING = 2.6  # seconds after a phrase


class Player:
    def __init__(self, preset="mirror", settings=(), seed=0, memory=None):
        self.engine = Engine(load_preset(preset, settings=settings), Setup(block=4096, seed=seed, sound=False), memory)
        self.events = []
        self._run(3, [])

    def exchange(self, shape, root=60):
        """Plays a phrase. Whether the reply began with the same ups and downs."""
        notes = phrase(shape, root=root, start=self.engine.now + 0.1)
        end = notes[-1].time + notes[-1].duration
        events = self._run(end + LISTENING, midi((note.time, note.time + note.duration, note.pitch) for note in notes))
        lead = next(iter(self.engine.preset.choirs))  # any other choir accompanies
        calls = {e["time"]: e["pitch"] for e in events if e.get("choir") == lead and e["type"] == "call"}
        calls = {time: pitch for time, pitch in calls.items() if time > end}
        heard, played = list(calls.values())[: len(notes)], [note.pitch for note in notes]
        return np.sign(np.diff(heard)).tolist() == np.sign(np.diff(played)).tolist()

    def teach(self, teacher, exchanges, root=60):
        return np.array([teacher.react(self.exchange(SHAPES[teacher.gesture], root)) for _ in range(exchanges)])

    def close(self):
        self.engine.close()

    def _run(self, until, messages):
        engine, first = self.engine, len(self.events)
        while (now := engine.now) < until:
            end = (engine.position + engine.setup.block) / engine.setup.rate
            self.events += engine.decide(None, None, [message for message in messages if now <= message.time < end])[1]
        return self.events[first:]


@pytest.mark.parametrize(("habit", "wants_imitation"), [("cycles", True), ("repeats", False)])
def test_either_wish_is_learned_and_then_its_opposite(habit, wants_imitation):
    teacher = Teacher(2, habit, wants_imitation, seed=0)
    with closing(Player()) as player:
        assert learned_after(player.teach(teacher, 40)) <= 20
        teacher.wants_imitation = not wants_imitation
        assert learned_after(player.teach(teacher, 60)) <= 40


def test_what_is_grounded_is_told_and_outlives_a_restart():
    with closing(Player("duet", ["people.partner=true"])) as player:
        player.teach(Teacher(2, "repeats", True, seed=1), 35)
        told = [event for event in player.events if event["type"] == "grounded"][-1]
        assert "when I copy your" in told["findings"][0]
        assert "you repeat it" in told["findings"][0]
        assert told["member"] in player.engine.state()["grounded"]
        memory = json.loads(json.dumps(player.engine.memory()))
    with closing(Player(seed=5, memory=memory)) as player:
        assert all(player.exchange("rising") for _ in range(6))


def test_two_people_are_each_answered_as_they_wish():
    teachers = {48: Teacher(2, "repeats", True, seed=2), 76: Teacher(2, "repeats", False, seed=3)}
    with closing(Player()) as player:
        pleased = np.array([[player.teach(teachers[root], 1, root)[0] for root in teachers] for _ in range(30)])
    assert pleased[-10:].mean(0).min() >= 0.9
