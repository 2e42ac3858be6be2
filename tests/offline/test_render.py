import json
import resource
import subprocess
import sys

import mido
import numpy as np
import pytest
import soundfile

import ttaudio
from ttaudio.cli.options import seconds
from ttaudio.files import sound_writing
from ttaudio.offline import outputs


def read_events(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_seed_gives_the_same_samples_and_another_does_not():
    first, again, other = (ttaudio.render(duration=3, seed=seed).audio for seed in (1, 1, 2))
    assert first.shape == (144_000, 2)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert abs(first[-10:]).max() < 1e-3 < abs(first).max()


def test_every_output_lines_up_with_the_mix(cli, tmp_path):
    extras = "--stems", "--midi-file", "t.mid", "--plot", "t.png", "--events", "t.jsonl", "--memory", "t.json"
    cli("render", "duet", "--duration", "0:12", "--seed", 1, "--rate", 22_050, "-o", "t.flac", *extras)
    mix, rate = soundfile.read(tmp_path / "t.flac")
    assert (len(mix), rate) == (12 * 22_050, 22_050)
    stems = [soundfile.read(tmp_path / name)[0] for name in ("t.1-answer.flac", "t.2-ground.flac")]
    assert abs(sum(stems) - mix).max() < 1e-4
    now, notes = 0, []
    for message in mido.MidiFile(tmp_path / "t.mid"):
        now += message.time
        notes += [(now, message.note)] if message.type == "note_on" else []
    calls = [(e["time"], e["pitch"]) for e in read_events(tmp_path / "t.jsonl") if e["type"] == "call"]
    assert np.array(notes) == pytest.approx(np.array(calls), abs=1e-3)
    assert (tmp_path / "t.png").read_bytes()[1:4] == b"PNG"
    assert '"answer-1"' in (tmp_path / "t.json").read_text()


def test_a_persons_take_is_answered_to_its_end_and_can_be_mixed_in(cli, tmp_path):
    time = np.arange(6 * 44_100) / 44_100
    voice = 0.2 * np.sin(2 * np.pi * 330 * time) * ((time > 3) & (time < 5))
    soundfile.write(tmp_path / "me.wav", voice + np.random.default_rng(0).normal(0, 1e-3, len(time)), 44_100)
    cli("render", "duet", "--input", "me.wav", "--mix-input", "--seed", 1, "-o", "t.wav", "--events", "t.jsonl")
    times = np.array([e["time"] for e in read_events(tmp_path / "t.jsonl") if e.get("choir")])
    assert not np.any((times > 3.05) & (times < 5))
    assert np.any((times > 5) & (times < 7))
    mix = soundfile.read(tmp_path / "t.wav")[0]
    assert len(mix) == 10 * 48_000
    assert abs(np.fft.rfft(mix[192_000:240_000, 0])).argmax() == 330


def test_a_take_past_the_wav_limit_is_rf64_and_opens_whole(tmp_path, monkeypatch):
    assert sound_writing.container(tmp_path / "t.wav", 48_000 * 3600 * 5, 2) == "RF64"
    monkeypatch.setattr(sound_writing, "WAV_LIMIT", 1000)
    ttaudio.render(duration=1).save(tmp_path / "t.wav")
    info = soundfile.info(tmp_path / "t.wav")
    assert (info.format, info.frames) == ("RF64", 48_000)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--input", "old.wav"], "would overwrite"),
        (["--events", "old.wav"], "would overwrite"),
        (["--input", "missing.wav"], "missing.wav"),
        (["--events", "no/such/log"], "Cannot write"),
        (["--memory", "old.wav"], "would overwrite"),
        (["--set", "choirs.marmoset.patch=kazoo"], "marimba"),
        (["--duration", "300h", "--channels", 64], "GB"),
        (["nonesuch"], "forest"),
    ],
)
def test_a_refused_render_leaves_the_earlier_file_and_nothing_else(cli, tmp_path, words, said):
    soundfile.write(tmp_path / "old.wav", np.zeros(100), 48_000)
    before = (tmp_path / "old.wav").read_bytes()
    assert said in cli("render", "-o", "old.wav", *words, ok=False).stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_write_that_fails_part_way_leaves_the_earlier_file(tmp_path):
    (tmp_path / "old.wav").write_text("RIFF....WAVE earlier")
    done = subprocess.run(
        [sys.executable, "-m", "ttaudio", "render", "--duration", "10", "-o", tmp_path / "old.wav"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        capture_output=True,
        text=True,
    )
    assert done.stderr.startswith("ttaudio: Cannot write")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["RIFF....WAVE earlier"]


def test_a_choirs_name_cannot_leave_the_folder(tmp_path):
    paths = outputs.stem_paths(tmp_path / "t.wav", ["../../x", "..\\..\\x"]).values()
    assert len(set(paths)) == 2
    assert {path.parent for path in paths} == {tmp_path}


@pytest.mark.parametrize(("text", "value"), [("90", 90), ("2m", 120), ("1:30", 90), ("1h 5min", 3900), (".5s", 0.5)])
def test_durations(text, value):
    assert seconds(text) == value


@pytest.mark.parametrize(
    "options", [{"duration": "2m"}, {"inputs": [3]}, {"agents": 2.5}, {"settings": ["clock.tempo=90"]}]
)
def test_from_python_an_argument_of_the_wrong_type_is_refused_by_name(options):
    with pytest.raises(ttaudio.UserError, match=f"render: {next(iter(options))}"):
        ttaudio.render(**options)
