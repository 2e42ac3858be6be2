import base64
import io
import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

import ttaudio
from ttaudio.turns.learner import Learner

ROOT = Path(__file__).parents[2]


def heard(inputs):
    events = ttaudio.render("duet", inputs=inputs, sound=False).events
    return [(round(e["time"], 1), e["pitch"] and round(e["pitch"], 1)) for e in events if e["type"] == "note"]


def test_the_example_and_the_manuals_code_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(str(ROOT / "examples" / "answer_a_tune.py"))
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".mid", ".png", ".wav"]
    assert any(call.get("origin") == "human-1" for call in names["calls"])
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "rendering.md").read_text(encoding="utf-8"), re.S)[1], {})


def test_notes_are_heard_however_they_are_written():
    expected = [(0.5, 60), (1.5, 62.5)]
    assert heard([(0.5, 0.4, "C4"), (1.5, 0.4, 62.5, 0.9)]) == expected
    assert heard([[{"time": time, "duration": 0.4, "pitch": pitch} for time, pitch in expected]]) == expected


def test_arrays_are_heard_at_their_rate_and_scale():
    def sung(rate):
        return np.pad(0.2 * np.sin(2 * np.pi * 440 * np.arange(rate // 2) / rate), (rate, 0))

    channels_first = np.array([sung(16_000)] * 2)
    for inputs in sung(48_000), ((sung(22_050) * 2**15).astype(np.int16), 22_050), [(channels_first, 16_000)]:
        assert heard(inputs) == [(1, 69)]


@pytest.mark.parametrize(
    ("inputs", "said"),
    [([(0, -1, 60)], "inputs.0.0: duration"), (np.zeros((99, 99)), "shape"), (np.zeros(9, int), "int64"), (3, "array")],
)
def test_a_bad_input_is_named(inputs, said):
    with pytest.raises(ttaudio.UserError, match=said):
        ttaudio.render(inputs=inputs)


def test_a_result_saves_what_the_command_writes_and_plays_in_a_notebook(cli, tmp_path):
    take = ttaudio.render("duet", duration=3, seed=1, channels=3, stems=True, rate=8000)
    words = "--duration", 3, "--seed", 1, "--channels", 3, "--stems", "--rate", 8000
    cli("render", "duet", *words, "-o", "a.wav", "--midi-file", "a.mid", "--events", "a.jsonl")
    for suffix in ".wav", ".mid", ".jsonl":
        take.save(tmp_path / f"b{suffix}")
    theirs, ours = ([path.read_bytes() for path in sorted(tmp_path.glob(f"{name}.*"))] for name in "ab")
    assert ours == theirs and len(ours) == 3 + len(take.stems)
    preview = soundfile.info(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', take._repr_html_())[1])))
    assert (preview.channels, round(preview.duration)) == (2, 3)
    assert take.plot()._repr_png_()[1:4] == b"PNG"


def test_saving_replaces_neither_an_input_nor_a_file_of_another_kind(tmp_path):
    soundfile.write(tmp_path / "me.wav", np.zeros(800), 8000)
    take = ttaudio.render(inputs=tmp_path / "me.wav", duration=1, rate=8000, memory=tmp_path / "kept.json")
    (tmp_path / "kept.json").rename(tmp_path / "kept.jsonl")
    for name in "me.wav", "kept.jsonl":
        with pytest.raises(ttaudio.UserError, match="would overwrite"):
            take.save(tmp_path / name)


def test_a_memory_is_a_file_or_an_earlier_results(tmp_path):
    options = {"duration": 40, "sound": False, "settings": {"learning.pace": 1}}
    learned = ttaudio.render(memory=tmp_path / "m.json", **options).memory
    before = json.dumps(learned)
    fresh, given, read = (ttaudio.render(memory=m, **options).events for m in (None, learned, tmp_path / "m.json"))
    assert fresh != given and json.dumps(learned) == before
    assert [sum(bool(e.get("clash")) for e in events[:60]) > 0 for events in (fresh, given, read)] == [
        True,
        False,
        False,
    ]


def test_a_researchers_learner_decides_the_calls():
    class OnlyTheFirst(Learner):
        def __init__(self, name, rng):
            self.eager = name.endswith("-1")

        def log_odds(self, step):
            return 50 if self.eager else -50

        def hear(self, step, outcome, pace):
            pass

    events = ttaudio.render({}, learner=OnlyTheFirst, duration=10, sound=False).events
    assert {event["member"] for event in events if event["type"] == "call"} == {"choir-1"}


@pytest.mark.parametrize("identification", ["given", "acoustic"])
def test_the_events_are_the_same_without_sound(identification):
    options = {"duration": 4, "rate": 16_000, "settings": {"learning.identification": identification}}
    silent, sounding = (ttaudio.render(inputs=[(1, 1, 60)], sound=sound, **options) for sound in (False, True))
    assert silent.events == sounding.events and not len(silent.audio)


def test_a_render_without_sound_needs_no_synthesizer(tmp_path):
    script = "import sys; sys.modules['pyo'] = None; from ttaudio.cli import main; main()"
    words = "render", "--duration", "5", "--midi-file", tmp_path / "a.mid"
    subprocess.run([sys.executable, "-c", script, *words], check=True)
    assert (tmp_path / "a.mid").read_bytes().startswith(b"MThd")


def test_a_dict_may_hold_paths_and_nothing_is_saved_among_its_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := Path("tunes")).mkdir()
    ttaudio.render(duration=9, sound=False).save(folder / "first.mid")
    choir = {"material": [folder], "pitches": np.array([60, 72])}
    take = ttaudio.render({"choirs": {"taught": choir}}, duration=1, sound=False)
    with pytest.raises(ttaudio.UserError, match="would change the piece"):
        take.save(folder / "second.mid")
    with pytest.raises(ttaudio.UserError, match="no patch called"):
        ttaudio.render({"choirs": {"taught": {"patch": "kazoo"}}}, sound=False)
