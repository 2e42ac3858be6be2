import wave

import mido
import numpy as np
import pytest
import soundfile

from tests.takes import opening
from ttaudio.errors import UserError
from ttaudio.files.cues import read_cues
from ttaudio.files.recording import Played, Recording, is_recording, recorded_take
from ttaudio.settings.library import load_preset, preset_paths

NOTE = "note", 0.25, "903c40", "keys"
SECOND = np.random.default_rng(0).uniform(-0.5, 0.5, (8000, 2)).astype(np.float32)


def test_every_file_is_whole_without_ever_being_finished(tmp_path):
    recording = Recording(tmp_path / "take.wav", opening(inputs=1), inputs=True)
    for second in range(3):
        recording.append([Played(SECOND, SECOND[:7999, :1], [NOTE])], [])
        with wave.open(str(recording.path)) as header:
            assert header.getnframes() == 8000 * (second + 1)
    take = recorded_take(recording.path)
    assert soundfile.read(take.mix)[0] == pytest.approx(np.tile(SECOND, (3, 1)), abs=1e-6)
    assert np.array_equal(soundfile.read(take.microphone)[0], np.tile(SECOND[:7999, 0], 3))
    notes = mido.MidiFile(tmp_path / "take.input.mid")
    assert [note.time for note in notes if not note.is_meta] == pytest.approx([0.25, 1, 1])
    assert list(read_cues(take.cues)) == [(0, NOTE), (8000, NOTE), (16_000, NOTE)]
    assert [is_recording(path) for path in tmp_path.iterdir()] == [True] * 6
    assert take.conditions == opening(inputs=1).conditions


@pytest.mark.parametrize("agents", [None, 1, 200])
def test_a_take_keeps_its_preset_as_it_was_played(tmp_path, agents):
    for name in preset_paths():
        played = load_preset(name, agents=agents, settings=["clock.tempo=77"])
        recording = Recording(tmp_path / "take.wav", opening(played), inputs=False)
        kept, but_files = load_preset(recorded_take(recording.path).preset), {"harmony": {"scale"}}
        assert kept.model_dump(exclude=but_files) == played.model_dump(exclude=but_files)
        assert kept.scale(kept.harmony.scale) == played.scale(played.harmony.scale)


def test_a_cue_cut_off_by_a_power_failure_is_left_out(tmp_path):
    (tmp_path / "cues").write_text('{}\n[0, ["stop", 1]]\n[256, ["contr')
    assert list(read_cues(tmp_path / "cues")) == [(0, ("stop", 1))]


@pytest.mark.parametrize(
    "cue", ['"control", "next", null', '"control", "close", 1', '"note", 0, "9x", ""', '"stop", NaN', '"stop"', "\0"]
)
def test_a_damaged_cue_is_refused_by_its_line(tmp_path, cue):
    (tmp_path / "cues").write_text(f"{{}}\n[0, [{cue}]]\n")
    with pytest.raises(UserError, match="Line 2"):
        list(read_cues(tmp_path / "cues"))


@pytest.mark.parametrize("earlier", ["take.wav", "take.input.mid"])
def test_no_part_of_an_earlier_take_is_replaced(tmp_path, earlier):
    (tmp_path / earlier).write_text("precious")
    recording = Recording(tmp_path / "take.wav", opening(), inputs=True)
    recording.append([Played(SECOND, None, [NOTE])], [])
    assert recording.path.name == "take-2.wav"
    assert (tmp_path / earlier).read_text() == "precious"


@pytest.mark.parametrize("events", ["", "[]", "{", '{"type": "call"}'])
def test_other_files_are_not_takes(tmp_path, events):
    (tmp_path / "song.events.jsonl").write_text(events)
    (tmp_path / "song.input.wav").touch()
    assert recorded_take(tmp_path / "song.wav") is None
