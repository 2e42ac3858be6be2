"""A performance on a real JACK server, and `render --input` of its take."""

import numpy as np
import pytest
import soundfile

import ttaudio
from tests.jack import jack  # noqa: F401
from tests.show import PIECE, Show, read_events
from ttaudio.engine import Setup
from ttaudio.files.memory import read_memory, write_memory
from ttaudio.offline.rendition import Rendition
from ttaudio.settings.library import load_preset

MOVES = (
    ["start"], ["tempo", 200], ["key", 5], ["mute", 2], ["volume", -9], ["call", 67, 0.5, 0.2], ["add"], ["tap"],
    ["density", 1.5], ["tap"], ["freeze"], ["panic"], ["pause"], ["forget"], ["reference", 432], ["tempo", 180],
)  # fmt: skip


def replayed(cli, folder, take):
    cli("render", "--input", take, "-o", "again.wav", "--events", "again.jsonl")
    return read_events(folder / "again.jsonl")


def sings_on(show, calls=4):
    wanted = len(show.events("call", human=False)) + calls
    show.until(lambda: len(show.events("call", human=False)) >= wanted)


@pytest.fixture(autouse=True)
def memory(tmp_path):
    """Of three agents that learned in another way than a rehearsal would have had them."""
    (tmp_path / "earlier.toml").write_text(PIECE.replace("true", "false"))
    with Rendition(load_preset(tmp_path / "earlier.toml").placed(name="piece"), Setup(duration=10)) as earlier:
        list(earlier)
        write_memory(tmp_path / "memory.json", earlier.engine.memory())


def test_a_replay_is_the_performance(tmp_path, jack, cli):  # noqa: F811
    (tmp_path / "hall.toml").write_text("version = 1\nceiling = -20\nround_trip = 0.03")
    jack.client("jack_midiseq", "keys", 100_000, 0, 57, 6000)
    words = "--set", "people.voice=drum", "--agents", 5, "--memory", "memory.json", "--venue", "hall.toml", "--midi"
    with Show(tmp_path, *words, "--block", 512, "--wait", "--record", "take.wav", "--next", "piece.toml") as show:
        show.sees("call", human=True)
        for move in MOVES:
            show.send(*move)
        show.sees("control", name="tempo", value=180)
        sings_on(show)
        show.send("next")
        show.until(lambda: read_events(tmp_path / "take-2.events.jsonl", "call", human=False))
    for gone in "piece.toml", "memory.json", "hall.toml":
        (tmp_path / gone).unlink()
    for take in "take", "take-2":
        again, (played, rate) = replayed(cli, tmp_path, f"{take}.wav"), soundfile.read(tmp_path / f"{take}.wav")
        events = read_events(tmp_path / f"{take}.events.jsonl")[1:]
        assert again == [event for event in events if event["time"] < len(played) / rate]
        assert np.allclose(soundfile.read(tmp_path / "again.wav")[0], played, atol=1e-6)
    assert ttaudio.render(inputs=tmp_path / "take-2.wav").events == again
    assert ttaudio.render(inputs=tmp_path / "take-2.wav", seed=123_456).events != again


def test_a_take_begun_midway_keeps_the_settings_the_memory_and_the_moves(tmp_path, jack, cli):  # noqa: F811
    with Show(tmp_path, "--memory", "memory.json") as show:
        for move in ["tempo", 200], ["mute", 2]:
            show.until(lambda: show.status().get("sounding"))
            show.send(*move)
        show.sees("control", name="mute")
        sings_on(show)
        show.send("record", 1)
        show.until((tmp_path / "take.wav").exists)
        for move in ["call", 67, 0.5, 0.2], ["key", 7]:
            show.send(*move)
        show.sees("control", name="key", value=7)
        sings_on(show)
    replayed(cli, tmp_path, "take.wav")
    for kind, fields in ("call", {"human": True}), ("control", {"name": "key"}):
        (played,), (again,) = (
            read_events(tmp_path / log, kind, **fields) for log in ("take.events.jsonl", "again.jsonl")
        )
        assert abs(again["time"] - played["time"]) < 1e-5
    assert {beat["tempo"] for beat in read_events(tmp_path / "again.jsonl", "beat")} == {200}
    assert {call["number"] for call in read_events(tmp_path / "again.jsonl", "call", human=False)} <= {1, 3}
    assert "bells-1" in read_memory(tmp_path / "take.memory.json")["pieces"]["piece"]["agents"]
