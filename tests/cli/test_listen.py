import json

import numpy as np
import pytest
import soundfile

from tests.keys import melody, save


def tune(path, rate=44_100, cut=None):
    times = np.arange(rate // 2) / rate
    tones = [0.3 * np.sin(2 * np.pi * hertz * times) * np.exp(-8 * times) for hertz in (0, 0, 220, 330, 440)]
    audio = np.concatenate(tones) + np.random.default_rng(0).normal(0, 1e-3, 5 * len(times))
    soundfile.write(path, np.c_[0 * audio, audio][: cut and round(cut * rate)], rate)
    return path


def logged(path, kind):
    return [event for event in map(json.loads, path.read_text().splitlines()) if event["type"] == kind]


def test_a_recording_is_printed_logged_and_drawn(cli, tmp_path):
    printed = cli("listen", tune(tmp_path / "a.flac"), "--events", "a.jsonl", "--plot", "a.png").stdout
    assert [round(call["pitch"]) for call in logged(tmp_path / "a.jsonl", "call")] == [57, 64, 69]
    assert "human-1: 3 notes, A3 to A4" in printed
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_cut_off_mid_note_adds_no_call_and_ends_the_note(cli, tmp_path):
    cli("listen", tune(tmp_path / "a.wav", cut=1.151), "--events", "a.jsonl")
    assert len(logged(tmp_path / "a.jsonl", "call")) == len(logged(tmp_path / "a.jsonl", "release")) == 1


def test_beats_are_announced_ahead_and_owe_nothing_to_what_follows(cli, tmp_path):
    notes = melody([48, 64, 55, 64] * 10, start=1, step=0.3, length=0.2)
    printed = cli("listen", save(tmp_path / "a.mid", notes), "--events", "a.jsonl", "--plot", "a.png").stdout
    cli("listen", save(tmp_path / "b.mid", notes[:40]), "--events", "b.jsonl")
    whole, cut = logged(tmp_path / "a.jsonl", "beat"), logged(tmp_path / "b.jsonl", "beat")
    assert whole[: len(cut)] == cut
    assert min(beat["time"] - beat["known_at"] for beat in whole) >= 0.05
    assert [beat["time"] for beat in whole[-10:]] == pytest.approx(7 + 0.6 * np.arange(10), abs=0.02)
    assert "A beat of about 100 a minute" in printed


def test_a_chord_is_printed_whole(cli, tmp_path):
    chord = sorted(edge for key in (48, 64, 67) for edge in melody([key]))
    assert "C3 E4 G4\n\nhuman-1: 1 note, G4" in cli("listen", save(tmp_path / "a.mid", chord)).stdout


def test_a_preset_names_the_members(cli, tmp_path):
    (tmp_path / "p.toml").write_text('version = 1\n[[people.members]]\nname = "Ana"\nmidi_channel = 1\n')
    assert "Ana: 1 note, C4" in cli("listen", save(tmp_path / "a.mid", melody([60])), "--preset", "p.toml").stdout


def test_a_silent_file_is_nobody(cli, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(4800), 48_000)
    assert cli("listen", "a.wav", "--plot", "a.png").stdout == "Nobody was heard.\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--events", "a.mid"], "overwrite"), (["--speakers", "a.mid"], "must be audio"), (["--plot", "a.jpg"], "a.png")],
)
def test_mistakes_are_explained_and_lose_nothing(cli, tmp_path, words, cause):
    before = save(tmp_path / "a.mid", melody([60])).read_bytes()
    assert cause in cli("listen", "a.mid", *words, ok=False).stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
