import tracemalloc

import av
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
    assert (take.duration, audio.shape, audio.dtype) == (pytest.approx(1, abs=0.005), (50_000, channels), np.float32)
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
        assert abs(take.read(2 * RATE)[0][:, 0] - soundfile.read(tmp_path / "a.mp3")[0]).max() < 1e-5


@pytest.mark.parametrize(("name", "lengths"), [("a.wav", (4, 40)), ("a.flac", (22,))])
def test_a_recording_whose_length_was_never_written_is_read_whole(tmp_path, name, lengths):
    soundfile.write(tmp_path / name, sine(RATE), RATE)
    content = bytearray((tmp_path / name).read_bytes())
    for start in lengths:
        content[start : start + 4] = bytes(4)
    (tmp_path / name).write_bytes(content)
    with open_take([tmp_path / name], RATE) as take:
        assert take.duration == 1
        assert abs(take.read(RATE)[0][:, 0] - sine(RATE)).max() < 1e-4


class Pipe:
    """An encoder cannot go back to write the length."""

    def __init__(self, file):
        self.write = file.write


def encode(target, container, codec, audio, rate=RATE, *, picture=False, options=None):
    with av.open(target, "w", container) as file:
        video = file.add_stream("mpeg4", 1, width=16, height=16) if picture else None
        stream = file.add_stream(codec, rate, options, layout="mono")
        frame = av.AudioFrame.from_ndarray(audio[None].astype(np.float32), "flt", "mono")
        frame.sample_rate, frame.pts = rate, 0
        if video:
            file.mux([*video.encode(av.VideoFrame(16, 16)), *video.encode()])
        file.mux([*stream.encode(frame), *stream.encode()])


@pytest.mark.parametrize(
    ("container", "codec", "piped"),
    [
        ("ipod", "aac", False),
        ("mp4", "aac", False),
        ("caf", "alac", False),
        ("webm", "libopus", True),
        ("flac", "flac", True),
        ("adts", "aac", True),
        ("mp3", "libmp3lame", True),
    ],
)
def test_what_phones_browsers_and_cameras_write_is_heard_to_its_end(tmp_path, container, codec, piped):
    """It begins with noise and goes on quietly, so a length guessed from a variable bit rate is far too short."""
    audio = np.concatenate([np.random.default_rng(0).normal(0, 0.2, RATE // 2), np.zeros(2 * RATE), sine(RATE, 0.5)])
    options = {"flags": "+qscale", "global_quality": "236"} if container == "mp3" else None
    with (tmp_path / "take").open("wb") as file:
        encode(Pipe(file) if piped else file, container, codec, audio, picture=container == "mp4", options=options)
    with open_take([tmp_path / "take"], RATE) as take:
        assert take.duration == pytest.approx(3, abs=0.06)
        assert take.read(3 * RATE)[0][-RATE // 4 :].std() == pytest.approx(sine(RATE).std(), rel=0.1)


def test_joined_mp3s_keep_their_pitch_though_the_rate_changes(tmp_path):
    with (tmp_path / "a.mp3").open("wb") as file:
        for rate in RATE, 32_000:
            encode(Pipe(file), "mp3", "libmp3lame", sine(rate), rate)
    with open_take([tmp_path / "a.mp3"], RATE) as take:
        assert take.duration == pytest.approx(2, abs=0.12)
        end = take.read(2 * RATE)[0][-RATE // 2 :, 0]
    assert 2 * abs(np.fft.rfft(end)).argmax() == 440


@pytest.mark.parametrize(("name", "channels"), [("a.wav", 3), ("a.flac", 8), ("a.wav", 64), ("a.ogg", 10)])
def test_every_channel_keeps_its_place(tmp_path, name, channels):
    levels = np.linspace(0.2, 1, channels)
    soundfile.write(tmp_path / name, np.outer(sine(RATE, 0.2), levels), RATE)
    with open_take([tmp_path / name], RATE) as take:
        assert take.read(RATE // 5)[0].std(axis=0) == pytest.approx(levels * sine(RATE).std(), rel=0.03)


def test_a_playlist_opens_nothing_that_it_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wav(tmp_path / "other.wav", sine(RATE))
    (tmp_path / "list").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(UserError, match="neither audio nor MIDI"):
        open_take([tmp_path / "list"], RATE)


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(UserError, match="not a file"):
        open_take([tmp_path], RATE)


def test_damage_halfway_is_reported(tmp_path):
    path = tmp_path / "a.flac"
    soundfile.write(path, sine(RATE, 3), RATE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UserError, match="damaged or incomplete"), open_take([path], RATE) as take:
        take.read(3 * RATE)
