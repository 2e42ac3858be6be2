import numpy as np
import pytest
import soundfile

from ttaudio.errors import UserError
from ttaudio.files import material
from ttaudio.files.material import load_material
from ttaudio.files.midi_writing import NoteFile
from ttaudio.hearing.heard import Message
from ttaudio.settings.library import load_preset

TUNE = [60, 64, 67, 65, 62]


def write_midi(path, lines):
    messages = [
        Message(i / 2 + after, bytes([0x90 | channel, key, velocity]))
        for channel, keys in lines.items()
        for i, key in enumerate(keys)
        for after, velocity in ((0, 80), (0.4, 0))
    ]
    NoteFile(path).append(sorted(messages))


def lines_of(*names):
    return load_material(load_preset({"choirs": {"taught": {"material": names}, "other": {}}}))


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_midi_channel_and_each_recording_is_a_line(tmp_path):
    write_midi(tmp_path / "two.mid", {0: TUNE, 1: [36, 43], 9: [38, 38]})
    phase = 2 * np.pi * 440 * np.arange(8000) / 22_050
    notes = [np.pad(0.2 * np.sin(phase * 2 ** ((pitch - 69) / 12)), (4000, 0)) for pitch in TUNE]
    soundfile.write(tmp_path / "sung.flac", np.concatenate(notes), 22_050)
    ((choir, lines),) = lines_of("two.mid", "sung.flac").items()
    assert choir == "taught"
    assert [[round(note.pitch) for note in line] for line in lines] == [TUNE, [36, 43], TUNE]


def test_a_long_tune_without_a_break_is_heard_to_its_end(tmp_path):
    write_midi(tmp_path / "long.mid", {0: TUNE * 40})
    assert len(lines_of("long.mid")["taught"][0]) == 200


def test_what_teaches_nothing_or_too_much_is_named(tmp_path, monkeypatch):
    soundfile.write(tmp_path / "silent.wav", np.zeros(8000), 8000)
    soundfile.write(tmp_path / "long.flac", np.zeros(1000 * 601), 1000)
    write_midi(tmp_path / "many.mid", {0: TUNE * 3})
    monkeypatch.setattr(material, "MOST_NOTES", 10)
    for name, said in ("silent.wav", "No pitched note"), ("long.flac", "10 minutes"), ("many.mid", "10 notes"):
        with pytest.raises(UserError, match=f"choirs.taught.material: (?=.*{name}).*{said}"):
            lines_of(name)
