import gc
import json
from contextlib import closing

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.rehearsal import RATE, clashing, midi, phrases
from ttaudio import UserError
from ttaudio.controls import CONTROLS, OUTSIDE_THE_ENGINE
from ttaudio.engine import Engine, Setup
from ttaudio.settings.library import load_preset

DRY = "room.reverb=0"
MUSICAL = [name for name in CONTROLS if name not in (*OUTSIDE_THE_ENGINE, "manner")]


def engine(preset="forest", *changes, memory=None, **setup):
    return closing(Engine(load_preset(preset, settings=changes), Setup(**{"block": 1024} | setup), memory))


def run(engine, seconds, notes=(), microphone=None):
    sound, events, messages, block = [], [], midi(notes), engine.setup.block
    while engine.now < seconds:
        start, end = engine.position, engine.position + block
        heard = None if microphone is None else microphone[start:end, None]
        out, new = engine.process(heard, None, [m for m in messages if start / RATE <= m.time < end / RATE])
        sound.append(out.copy())
        events += new
    return np.concatenate(sound), events


def calls(events, start=0.0, end=np.inf):
    return [e for e in events if e["type"] == "call" and not e["human"] and start <= e["time"] < end]


def sung(spans, seconds):
    """A held vowel-like note for each span, over a quiet room."""
    time = np.arange((seconds + 1) * RATE) / RATE
    level = sum(np.clip(np.minimum(time - start, end - time) / 0.01, 0, 1) for start, end in spans)
    voice = sum(np.sin(2 * np.pi * 220 * k * time) / k for k in range(1, 6))
    return (0.15 * level * voice + np.random.default_rng(0).normal(0, 1e-3, len(time))).astype(np.float32)


@pytest.mark.parametrize("preset", ["duet", "hocket", "forest"])
def test_a_seed_fixes_every_decision_whatever_the_block_size(preset):
    notes = [note for phrase in phrases(np.random.default_rng(0), 2, pause=0.2) for note in phrase]
    takes = []
    for block in 441, 4096:
        with engine(preset, block=block, seed=3, inputs=1) as playing:
            events = run(playing, 14, notes, sung([(11, 12)], 14))[1]
        takes.append(sorted(json.dumps(event) for event in events if event["known_at"] < 13.9))
    assert takes[0] == takes[1]


def test_a_call_sounds_from_its_logged_sample():
    with engine("duet", DRY) as duet:
        sound, events = run(duet, 2)
    assert 0 <= np.flatnonzero(sound.any(axis=1))[0] - round(calls(events)[0]["time"] * RATE) <= 2


@pytest.mark.parametrize(("by", "within"), [("midi", 0.010), ("voice", 0.040)])
def test_a_sounding_reply_gives_way(by, within):
    with engine("duet", DRY) as duet:
        moment = calls(run(duet, 12)[1], 10)[0]["time"] + 0.05
    notes, spans = ([(moment, moment + 1, 60)], []) if by == "midi" else ([], [(moment, moment + 1)])
    with engine("duet", DRY, inputs=1) as duet:
        level = abs(run(duet, moment + 0.9, notes, sung(spans, 14))[0]).max(axis=1)
    at = round(moment * RATE)
    assert level[at + round(within * RATE) :].max() < 0.02 * level[at - 480 : at].max()


def test_agents_that_know_each_other_only_by_ear_learn_to_take_turns():
    choir = "choirs={ear={agents=4, patch='marimba', pitches=[57, 85], lengths=[3], sustain=0.6}}"
    with engine(
        "forest", "sections=[]", choir, "learning={identification='acoustic'}", rate=16_000, block=512
    ) as piece:
        events = run(piece, 70)[1]
    assert clashing(calls(events, 0, 8)) > 0.2
    assert clashing(calls(events, 50)) < 0.05
    assert len({call["member"] for call in calls(events, 50)}) == 4


def test_a_memory_resumes_the_turns_and_survives_another_preset():
    with engine("forest", "learning.pace=1", rate=8000) as first:
        run(first, 40)
        learned = json.loads(json.dumps(first.memory()))
    with engine("mirror", memory=learned, rate=8000) as other:
        learned = other.memory()
    with engine(memory=learned, seed=5, rate=8000) as resumed:
        assert clashing(calls(run(resumed, 12)[1])) == 0


def test_a_damaged_memory_is_refused():
    with pytest.raises(UserError, match="damaged"):
        engine(memory={"people": {}, "any piece": {"marmoset-1": {"ensemble": 3}}})


def test_panic_silences_and_pauses():
    with engine() as forest:
        run(forest, 2)
        forest.control("panic")
        sound, events = run(forest, 4)
    assert abs(sound[RATE // 50 :]).max() < 1e-4
    assert [(e["name"], e["value"]) for e in events if e["type"] == "control"] == [("panic", None), ("pause", 1)]


def test_end_finishes_the_piece_in_silence():
    with engine(rate=8000) as forest:
        run(forest, 2)
        forest.control("end")
        sound = run(forest, 16.5)[0]
        assert forest.finished
    assert abs(sound[-400:]).max() < 1e-4


def test_a_persons_midi_can_be_given_a_voice():
    with engine("duet", "people.voice=marimba", DRY) as duet:
        sound = run(duet, 0.5, [(0.1, 0.6, 69)])[0][:, 0]
    assert np.fft.rfftfreq(len(sound), 1 / RATE)[abs(np.fft.rfft(sound)).argmax()] == pytest.approx(440, abs=3)


@settings(max_examples=12, phases=[Phase.generate])  # shrinking a failure would take minutes
@given(
    st.sampled_from(["forest", "mirror", "hocket"]),
    st.lists(st.tuples(st.sampled_from(MUSICAL), st.floats(-500, 500)), min_size=10, max_size=25),
)
def test_no_control_breaks_the_sound_or_resets_another(preset, moves):
    with engine(preset, rate=8000, block=256) as playing:
        for name, value in moves:
            before = playing.state()["controls"]
            playing.control(
                name, value, next(iter(playing.preset.choirs)) if CONTROLS[name].target == "choir" else None
            )
            changed = {key for key, now in playing.state()["controls"].items() if now != before[key]}
            assert changed <= {name, {"tap": "tempo", "panic": "pause", "start": "pause"}.get(name)}
            sound, events = run(playing, playing.now + 0.4)
            assert abs(sound).max() <= 10 ** (-1 / 20)
            json.dumps([events, playing.state(), playing.memory()], allow_nan=False)


@pytest.mark.parametrize("preset", ["gallery", "consort"])
def test_playing_leaves_nothing_that_only_a_full_collection_would_free(preset):
    """Live, those are days apart, since one stops the sound."""
    with engine(preset, sound=False) as playing:
        notes = midi([(at / 2, at / 2 + 0.3, 60 + at % 7) for at in range(40) if at % 10 < 6])
        gc.collect()
        gc.disable()
        try:
            while playing.now < 30:
                playing.decide(messages=[m for m in notes if 0 <= m.time - playing.now < 1024 / RATE])
            assert playing.state()["members"] and playing.memory() and gc.collect() == 0
        finally:
            gc.enable()
