import tracemalloc

import numpy as np
import pytest
import soundfile

from tests.keys import melody, save
from ttaudio.errors import UserError
from ttaudio.files.takes import open_take

RATE = 48_000


def sine(rate, seconds=1.0):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate)) / rate)


def wav(path, audio, rate=RATE):
    soundfile.write(path, audio, rate, "FLOAT", format="WAV")
    return path


@pytest.mark.parametrize(
    ("name", "rate", "channels"),
    [("a.wav", 8000, 1), ("a.WAV", 192_000, 6), ("é 1.flac", 22_050, 2), ("a.aiff", RATE, 1), ("a.ogg", 44_100, 2)],
)
def test_any_rate_and_format_arrives_on_time_at_our_rate(tmp_path, name, rate, channels):
    soundfile.write(tmp_path / name, np.outer(sine(rate), np.arange(channels) == channels - 1), rate)
    with open_take([tmp_path / name], RATE) as take:
        audio = np.concatenate([take.read(1000)[0] for _ in range(50)])
    assert (take.duration, audio.shape, audio.dtype) == (1, (50_000, channels), np.float32)
    assert abs(audio[:RATE, -1] - sine(RATE))[2000:-2000].max() < 0.05
    assert not audio[RATE + 1 :].any()


def test_files_play_side_by_side_whatever_they_are_called(tmp_path):
    paths = wav(tmp_path / "a.mid", sine(RATE)), wav(tmp_path / "b", np.ones((10, 2)))
    keys = save(tmp_path / "c.wav", melody([60], start=0.5)), save(tmp_path / "d.mid", melody([62], 0.6, length=2))
    with open_take([*paths, *keys], RATE) as take:
        assert (take.channels, take.duration) == (3, pytest.approx(2.6))
        assert take.read(RATE // 2)[1] == []
        ports = [(round(message.time, 2), message.port) for message in take.read(RATE)[1]]
    assert ports == [(0.5, "file 1"), (0.6, "file 2"), (0.8, "file 1")]


def test_non_finite_samples_become_zeros_before_resampling(tmp_path):
    audio = sine(44_100)
    audio[[100, 200, 300]] = np.nan, np.inf, -1e38
    with open_take([wav(tmp_path / "a.wav", audio, 44_100)], RATE) as take:
        assert abs(take.read(RATE)[0]).max() < 1


def test_memory_does_not_grow_with_the_file(tmp_path):
    path = wav(tmp_path / "a.wav", sine(16_000, 120), 16_000)
    tracemalloc.start()
    with open_take([path], RATE) as take:
        for _ in range(1200):
            take.read(4800)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < path.stat().st_size / 5


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "is empty"), (b"words\n" * 99, "neither audio nor MIDI"), (b"MThd\0", "damaged")],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "take.wav").write_bytes(content)
    with pytest.raises(UserError, match=rf"take\.wav.*{cause}"):
        open_take([tmp_path / "take.wav"], RATE)


def test_an_mp3_read_in_pieces_is_the_mp3_read_whole(tmp_path):
    soundfile.write(tmp_path / "a.mp3", np.random.default_rng(0).normal(0, 0.1, 2 * RATE), RATE)
    with open_take([tmp_path / "a.mp3"], RATE) as take:
        assert abs(take.read(2 * RATE)[0][:, 0] - soundfile.read(tmp_path / "a.mp3")[0]).max() < 1e-6


@pytest.mark.parametrize(("name", "lengths"), [("a.wav", (4, 40)), ("a.flac", (22,))])
def test_a_recording_whose_length_was_never_written_is_refused(tmp_path, name, lengths):
    soundfile.write(tmp_path / name, sine(RATE), RATE)
    content = bytearray((tmp_path / name).read_bytes())
    for start in lengths:
        content[start : start + 4] = bytes(4)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match="does not give its length"):
        open_take([tmp_path / name], RATE)


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(UserError, match="not a file"):
        open_take([tmp_path], RATE)


def test_damage_halfway_is_reported(tmp_path):
    path = tmp_path / "a.flac"
    soundfile.write(path, sine(RATE, 3), RATE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UserError, match="damaged or incomplete"), open_take([path], RATE) as take:
        take.read(3 * RATE)
