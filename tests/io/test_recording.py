import wave

import mido
import numpy as np
import pytest
import soundfile

from ttaudio.hearing.heard import Message
from ttaudio.io.recording import Recording, is_recording, recorded_take

ABOUT = {"preset": "duet", "seed": 4, "delay": 256}
SECOND = np.random.default_rng(0).uniform(-0.5, 0.5, (8000, 2)).astype(np.float32)


def test_every_file_is_whole_without_ever_being_finished(tmp_path):
    recording = Recording(tmp_path / "take.wav", 8000, ABOUT)
    for second in range(3):
        recording.append(SECOND, SECOND[:7999, :1], [Message(second + 0.25, b"\x90\x3c\x40")], [])
        with wave.open(str(recording.path)) as header:
            assert header.getnframes() == 8000 * (second + 1)
    take = recorded_take(recording.path)
    assert soundfile.read(take.mix)[0] == pytest.approx(np.tile(SECOND, (3, 1)), abs=1e-6)
    assert soundfile.read(take.inputs[0])[0] == pytest.approx(np.tile(SECOND[:7999, 0], 3), abs=1e-6)
    assert [note.time for note in mido.MidiFile(take.inputs[1]) if not note.is_meta] == pytest.approx([0.25, 1, 1])
    assert [is_recording(path) for path in tmp_path.iterdir()] == [True] * 4
    assert (take.preset, take.seed, take.delay) == ("duet", 4, 256)


@pytest.mark.parametrize("earlier", ["take.wav", "take.input.mid"])
def test_no_part_of_an_earlier_take_is_replaced(tmp_path, earlier):
    (tmp_path / earlier).write_text("precious")
    recording = Recording(tmp_path / "take.wav", 8000, ABOUT)
    recording.append(SECOND, None, [Message(0, b"\x90\x3c\x40")], [])
    assert recording.path.name == "take-2.wav"
    assert (tmp_path / earlier).read_text() == "precious"


@pytest.mark.parametrize("events", ["", "[]", "{", '{"type": "call"}'])
def test_other_files_are_not_takes(tmp_path, events):
    (tmp_path / "song.events.jsonl").write_text(events)
    (tmp_path / "song.input.wav").touch()
    assert recorded_take(tmp_path / "song.wav") is None
