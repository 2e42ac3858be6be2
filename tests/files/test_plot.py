import numpy as np
import pytest
import soundfile
from matplotlib.image import imread

from ttaudio.files.plot import picture_of_take, save_picture
from ttaudio.files.plot_panels import CLASH, marks_of, solo_shares
from ttaudio.files.spectrogram import COLUMNS, PITCHES, spectrogram


def call(time, member="wren-1", **fields):
    return {"type": "call", "time": time, "member": member, "human": False, "pitch": 60, "duration": 0.4} | fields


@pytest.mark.parametrize("seconds", [2, 200])
def test_a_tone_lies_at_its_pitch_time_and_level(tmp_path, seconds):
    times = np.arange(8000 * seconds) / 8000
    tone = 0.1 * np.sin(2 * np.pi * 440 * times) * (times > seconds / 2)
    soundfile.write(tmp_path / "a.wav", np.c_[tone, -tone], 8000)
    decibels = spectrogram(tmp_path / "a.wav").decibels
    row = decibels[:, COLUMNS * 3 // 4].argmax()
    assert decibels.shape == (len(PITCHES), COLUMNS)
    assert PITCHES[row] == pytest.approx(69, abs=0.2)
    assert decibels[row, COLUMNS * 3 // 4] == pytest.approx(-17, abs=1)
    assert np.argmax(decibels[row] > -23) == pytest.approx(COLUMNS / 2, abs=3)


def test_a_call_ends_at_its_release_or_its_members_next_call():
    person = {"member": "Ana", "human": True}
    events = [call(0), call(1), call(0.5, **person), call(2, **person), call(4, **person)]
    events += [{"type": "release", "time": 1.1, "member": "wren-1"}, {"type": "release", "time": 3, "member": "Ana"}]
    assert [mark[:2] for mark in marks_of(events, 9)] == [(0, 0.4), (0.5, 2), (1, 1.1), (2, 3), (4, 9)]


def test_the_learning_curve_is_the_recent_share_without_a_clash():
    _, shares = solo_shares(marks_of([call(time, clash=time < 30) for time in range(60)], 60))
    assert (shares[29], shares[41], shares[59]) == (0, 0.5, 1)


def test_clashes_are_marked_and_names_stay_text(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(8000), 8000)
    red = np.array(list(bytes.fromhex(CLASH[1:]))) / 255
    events = [call(0.5, "$\\nonsense$", clash=True), {"type": "section", "time": 0, "name": "夜 $^$"}]
    for shown in (events, []):
        save_picture(picture_of_take(tmp_path / "a.wav", shown, 1, "$_$"), tmp_path / "draft")
        assert (abs(imread(tmp_path / "draft", "png")[..., :3] - red).max(axis=2) < 0.05).any() == bool(shown)
