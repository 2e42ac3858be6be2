"""Recordings as voices, from files made here to the samples that come out."""

import numpy as np
import pyloudnorm
import pytest
import soundfile

import ttaudio
from tests.sounds import RATE, cents_off, decibels, hz, rendered, share_db, synthesizer, tone
from ttaudio.errors import UserError
from ttaudio.files import samples
from ttaudio.files.samples import load_samples
from ttaudio.settings.library import load_preset
from ttaudio.settings.preset import Room
from ttaudio.sound.sample_pitch import heard_pitch

VOICE = "samples:mine"


def note(pitch, seconds=1.0, *, rate=RATE, fall=0, partials=(1, 0.6, 0.4, 0.2), vibrato=0, gain=0.2):
    """`fall` is in dB a second, and `vibrato` in semitones."""
    time = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * np.cumsum(hz(pitch + vibrato * np.sin(2 * np.pi * 5.5 * time))) / rate
    wave = sum(size * np.sin(n * phase) for n, size in enumerate(partials, 1) if size and n * hz(pitch) < 0.45 * rate)
    return gain * wave * 10 ** (-fall * time / 20) * np.minimum(np.minimum(time, seconds - time) / 0.01, 1)


def hit(seed, smoothing=1):
    noise = np.convolve(np.random.default_rng(seed).normal(size=RATE // 4), np.hanning(smoothing + 2))
    return 0.5 * noise / abs(noise).max() * np.exp(-np.arange(len(noise)) / 1500)


def bell(pitch):
    return sum(note(pitch + 12 * np.log2(ratio), fall=15, partials=[1], gain=0.1) for ratio in (1, 1.19, 1.73, 2.76))


@pytest.fixture
def load(tmp_path):
    def load(files, rate=RATE, **choir):
        for name, sound in files.items():
            path = tmp_path / "my voice" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(sound) if isinstance(sound, bytes) else soundfile.write(path, sound, rate)
        preset = load_preset({"choirs": {"mine": choir}}).placed(folder=tmp_path)
        mine = preset.choirs["mine"].model_copy(update={"samples": "my voice"})
        return load_samples(preset.model_copy(update={"choirs": {"mine": mine}}))

    return load


def played(instruments, *pitches, seconds=1, rate=RATE, block=4800, **more):
    """One row for each call."""
    tones = [tone(VOICE, i * seconds * rate, pitch, **more) for i, pitch in enumerate(pitches)]
    synth = synthesizer(VOICE, rate=rate, block=block, samples=instruments)
    return rendered(synth, len(pitches) * seconds * rate, tones).reshape(len(pitches), -1)


def zones(instruments):
    return list(instruments["mine"].zones)


def test_any_note_is_heard_to_a_few_cents():
    rng = np.random.default_rng(1)
    for pitch in rng.uniform(24, 105, 25):
        partials = rng.uniform(0.3, 1, 8) / np.arange(1, 9)
        partials[0] *= rng.choice([1, 0.1]) if pitch < 60 else 1  # low notes often have little fundamental
        sound = note(pitch, partials=partials, vibrato=rng.choice([0, 0.3]), fall=rng.choice([0, 12]))
        assert heard_pitch(sound + rng.normal(0, 0.001, len(sound))) == pytest.approx(pitch, abs=0.06)


@pytest.mark.parametrize(
    ("suffix", "own_rate", "rate"), [("wav", 44_100, RATE), ("flac", 96_000, 16_000), ("mp3", RATE, 44_100)]
)
def test_recordings_that_are_out_of_tune_play_in_tune(load, suffix, own_rate, rate):
    mine = load(
        {f"{name}.{suffix}": note(pitch, rate=own_rate) for name, pitch in (("x", 57.3), ("y", 68.6))}, own_rate
    )
    asked = 45, 60.5, 69, 83.25
    for pitch, sound in zip(asked, played(mine, *asked, rate=rate, duration=0.6), strict=True):
        assert abs(cents_off(sound, pitch, rate)) < 4


@pytest.mark.parametrize(
    "names", [("C4", "F#4"), ("oboe_c3_mf", "oboe_fs3_mf"), ("060", "066"), ("take 48", "take 49")]
)
def test_names_in_any_convention_agree_with_the_sound(load, names):
    mine = load({f"{name}.wav": note(pitch) for name, pitch in zip(names, (60.2, 66), strict=True)})
    assert zones(mine) == pytest.approx([60.2, 66], abs=0.02)


def test_a_name_gives_the_pitch_of_a_bell_and_mends_an_octave_but_cannot_put_a_note_out_of_tune(load):
    mine = load({"bell Bb4.wav": bell(70.3), "hollow G2.wav": note(55), "mic A1.wav": note(62)})
    assert zones(mine) == pytest.approx([43, 62, 70.3], abs=0.03)


def test_faint_odd_harmonics_decide_the_octave():
    assert heard_pitch(note(70, partials=[0.1, 1, 0.08, 0.4])) == pytest.approx(70, abs=0.02)


def test_a_bell_with_no_name_has_its_lowest_strong_partial(load):
    assert zones(load({"x.wav": bell(64.4)})) == pytest.approx([64.4], abs=0.03)


def test_takes_of_one_pitch_alternate_each_in_tune(load):
    mine = load({"x.wav": note(60.2, partials=[1]), "y.wav": note(59.9, partials=[1, 1]), "z.wav": note(72)})
    calls = played(mine, 60, 72, 60, 60, 60, duration=0.5)[[0, 2, 3, 4]]
    assert [share_db(sound, 1.5 * hz(60)) > -10 for sound in calls] == [True, False, True, False]
    assert max(abs(cents_off(sound, 60, RATE)) for sound in calls) < 4


@pytest.mark.parametrize("sound", [note(62, gain=0.004), note(62, gain=0.4, fall=25), note(62, 0.2), hit(0, 30)])
def test_any_recording_is_as_loud_as_a_patch(load, sound):
    synth = synthesizer(VOICE, room=Room(), channels=2, samples=load({"x.flac": sound}))
    audio = rendered(synth, 4 * RATE, [tone(VOICE, i * RATE // 3, 57 + i * 5 % 12) for i in range(12)])
    assert pyloudnorm.Meter(RATE).integrated_loudness(audio) == pytest.approx(-21, abs=3.5)


@pytest.mark.parametrize("vibrato", [0, 0.3])
def test_a_long_call_holds_a_short_note_evenly_with_no_click(load, vibrato):
    swelling = note(57.4, vibrato=vibrato) * np.linspace(0.6, 1, RATE)
    (sound,) = played(load({"x.flac": swelling}), 60, seconds=6, duration=5)
    levels = [decibels(part) for part in sound[RATE : 5 * RATE].reshape(-1, RATE // 20)]
    assert np.ptp(levels) < 2.5 and share_db(sound, 4000) < -65 and not sound[-RATE // 2 :].any()


def test_a_struck_note_dies_away(load):
    (sound,) = played(load({"x.wav": note(60, 2, fall=10)}), 60, seconds=3, duration=3)
    assert decibels(sound[RATE : 2 * RATE]) < decibels(sound[:RATE]) - 8 and not sound[-RATE // 2 :].any()


def test_a_bright_note_moved_up_does_not_alias(load):
    (sound,) = played(load({"x.flac": note(69, partials=[0.1] * 45)}), 100.3, duration=0.8)
    assert share_db(sound[RATE // 10 : RATE // 2] * np.hanning(2 * RATE // 5), 0, 0.9 * hz(100.3)) < -65


def test_a_late_start_in_a_hissing_room_with_one_microphone_reversed_sounds_on_time(load):
    sound = np.r_[np.zeros(RATE), note(60)] + np.random.default_rng(0).normal(0.05, 0.002, 2 * RATE)
    (call,) = played(load({"x.wav": np.c_[sound, -sound]}), 60)
    assert decibels(call[RATE // 100 : RATE // 50]) > decibels(call[RATE // 10 : RATE // 5]) - 2


def test_the_block_size_changes_nothing(load):
    mine = load({"x.wav": note(60)})
    assert np.allclose(*(played(mine, 55, 115, 12, duration=0.9, block=block) for block in (100, 9000)), atol=1e-6)


def test_drums_fill_the_register_darkest_first_and_are_not_retuned(load):
    mine = load({"hat.wav": hit(0), "thud 1.wav": hit(1, 200), "thud 2.wav": hit(2, 200)}, pitches=[40, 60])
    first, second, third, hat = (abs(sound) for sound in played(mine, 40, 43, 47, 58))
    assert np.allclose(first, third, atol=1e-5) and not np.allclose(first, second, atol=1e-3)
    assert np.diff(hat).std() > 10 * np.diff(first).std()


def test_other_files_are_passed_over_and_a_noise_among_notes_is_named(load, caplog):
    assert len(zones(load({"x.wav": note(60), "y.wav": note(67), "knock.wav": hit(0), "notes.txt": b"hello"}))) == 2
    assert "knock.wav has no clear pitch" in caplog.text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"x.wav": note(60), "quiet.wav": np.zeros(RATE)}, "quiet.wav is silent"),
        ({"x.wav": note(60), "none.wav": np.zeros(0)}, "none.wav"),
        ({"x.wav": note(60), "broken.wav": b"RIFF and no more"}, "broken.wav"),
        ({"notes.txt": b"hello"}, "holds no recordings"),
        ({"x.wav": note(30)}, "4 octaves at most"),
    ],
)
def test_what_cannot_be_played_is_named(load, files, message):
    with pytest.raises(UserError, match=f"choirs.mine.samples: .*{message}"):
        load(files)


@pytest.mark.parametrize(("limit", "message"), [("MOST_FILES", "Keep at most"), ("MOST_MINUTES", "fewer or shorter")])
def test_too_much_is_refused(load, monkeypatch, limit, message):
    monkeypatch.setattr(samples, limit, 0)
    with pytest.raises(UserError, match=message):
        load({"x.wav": note(60)})


@pytest.mark.parametrize("frames", [2, 30, 700, 3000])
def test_the_shortest_sound_plays(load, frames):
    (sound,) = played(load({"x.wav": hit(0)[:frames]}), 60)
    assert np.isfinite(sound).all() and sound.any()


def test_a_preset_plays_a_recording_beside_it(tmp_path):
    soundfile.write(tmp_path / "me.ogg", note(61.3), RATE)
    (tmp_path / "mine.toml").write_text(
        'version = 1\nroom.reverb = 0\nchoirs.mine = { agents = 1, samples = "me.ogg", steps = 1 }\n'
    )
    piece = ttaudio.render(tmp_path / "mine.toml", duration=8)
    call = next(event for event in piece.events if event["type"] == "call")
    assert abs(cents_off(piece.audio[round(call["time"] * RATE) :][: RATE // 2].sum(axis=1), call["pitch"], RATE)) < 4
