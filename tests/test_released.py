"""What people made with version 0.1.0 still works. That version wrote, or its manual gave, each file in `released/`."""

import json
import runpy
import shutil
import tomllib
from contextlib import closing
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
import soundfile

import ttaudio
from tests.keys import melody
from tests.show import read_events
from ttaudio.engine import Engine, Setup
from ttaudio.files.memory import read_memory, write_memory
from ttaudio.gallery.hours import is_open
from ttaudio.settings.library import load_preset
from ttaudio.settings.venue import load_venue

RELEASED = Path(__file__).parent / "released"
PRESETS = RELEASED / "presets"


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("name", ["duet", "forest", "gallery", "hocket", "kotekan", "mirror", "swarm"])
def test_a_preset_keeps_every_setting_and_plays(name):
    path = PRESETS / f"{name}.toml"
    assert holds(load_preset(path).model_dump(mode="json"), tomllib.loads(path.read_text()))
    take = ttaudio.render(path, duration=8, rate=8000, agents=4)
    assert take.audio.any()


def test_a_venue_keeps_every_setting_and_its_hours():
    venue = load_venue(path := RELEASED / "venue.toml")
    assert holds(venue.model_dump(), tomllib.loads(path.read_text()))
    monday, tuesday, friday_night = datetime(2030, 1, 7, 12), datetime(2030, 1, 8, 12), datetime(2030, 1, 12, 0, 30)
    assert [is_open(venue.hours, day.timestamp()) for day in (monday, tuesday, friday_night)] == [False, True, True]


def test_a_memory_of_three_presets_opens_whole_and_loses_nobody_to_a_fourth(tmp_path):
    """It was made by `forest`, `hocket`, and `mirror` with a member named Ana."""
    stored = json.loads((RELEASED / "memory.json").read_text())["learned"]
    memory = read_memory(RELEASED / "memory.json")
    for name, agents in ("duet", 2), ("forest", 3), ("hocket", 2), ("mirror", 2):
        preset = load_preset(PRESETS / f"{name}.toml", agents=agents)
        with closing(Engine(preset, Setup(rate=8000), memory)) as engine:
            if name == "duet":
                engine.process(messages=melody([50], length=0.01))
            write_memory(tmp_path / "memory.json", engine.memory())
        memory = read_memory(tmp_path / "memory.json")
    now = {name: agent for piece in memory["pieces"].values() for name, agent in piece["agents"].items()}
    for name, agent in stored["agents"].items():
        assert holds(now[name]["ensemble"]["weights"], agent["ensemble"]["weights"])
    assert holds(memory["partners"], stored["partners"])
    assert "Ana" in memory["pauses"]


def test_a_take_replays_its_controls_and_notes(tmp_path, cli):
    for path in RELEASED.glob("take.*"):
        shutil.copy(path, tmp_path)
    soundfile.write(tmp_path / "take.wav", np.zeros((48_128, 2)), 8000, "PCM_24")
    cli("render", "--input", "take.wav", "-o", "again.wav", "--events", "again.jsonl")
    for kind, which, field in ("control", {}, "value"), ("call", {"human": True}, "pitch"):
        played, again = (
            [(event["time"], event[field]) for event in read_events(tmp_path / name, kind, **which)]
            for name in ("take.events.jsonl", "again.jsonl")
        )
        assert len(played) == 2
        assert again == played
    calls = read_events(tmp_path / "again.jsonl", "call", human=False)
    assert len(calls) > 2
    assert not any(call["clash"] for call in calls[:3])  # they begin with the take's memory, and so take turns


def test_a_patch_plays_in_tune(tmp_path):
    shutil.copy(RELEASED / "flute.py", tmp_path / "their_flute.py")
    (piece := tmp_path / "piece.toml").write_text(
        'version = 1\nchoirs.a = { agents = 1, patch = "their_flute", pitches = [69, 69] }\nharmony.key = "A"'
    )
    sound = ttaudio.render(piece, duration=10, rate=8000, patches=tmp_path).audio[:, 0]
    assert abs(np.fft.rfft(sound)).argmax() * 8000 / len(sound) == pytest.approx(440, rel=0.02)


@pytest.mark.parametrize("page", ["partner", "rendering", "research"])
def test_the_manuals_python_runs(page, capsys):
    runpy.run_path(str(RELEASED / f"example_{page}.py"))
    assert capsys.readouterr().out
