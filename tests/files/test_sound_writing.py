import numpy as np
import pytest
import soundfile

from ttaudio.files.sound_writing import sound_file


@pytest.mark.parametrize(("frames", "channels"), [(1, 1), (70_001, 1), (5000, 2), (3001, 64)])
def test_a_wav_holds_the_samples_that_libsndfile_would_write(tmp_path, frames, channels):
    rng = np.random.default_rng(frames)
    sound = (rng.normal(size=(frames, channels)) * 10 ** rng.uniform(-9, 0.2, (frames, 1))).astype(np.float32)
    with sound_file(tmp_path / "ours.wav", "WAV", 44_100, channels) as append:
        append(sound[:100])
        append(sound[100:])
    soundfile.write(tmp_path / "theirs.wav", sound, 44_100, "PCM_24")
    (ours, rate), (theirs, _) = (soundfile.read(tmp_path / f"{name}.wav") for name in ("ours", "theirs"))
    assert rate == 44_100 and np.array_equal(ours, theirs)
