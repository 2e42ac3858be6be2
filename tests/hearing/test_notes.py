import numpy as np
import pytest

from benchmarks._microphone import RATE, clap, clock, glide, note, room, scene, strum, talk, through, with_hiss
from tests.keys import only
from tests.microphone import hear, hear_all, kinds, notes, of, tune, whistle
from ttaudio.hearing.ears import Ears
from ttaudio.settings.preset import People

OPEN_G = 43, 47, 50, 55, 59, 67


def keys(heard):
    return [each.pitch and round(each.pitch) for each in heard]


def sung(line, **options):
    time = np.arange(len(line)) / RATE
    sound = glide(line, **options) * np.minimum(1, np.minimum(time, time[-1] - time) / 0.02)
    return scene(time[-1] + 1, [(0.4, sound)])


def slurred(pitches, seconds):
    return np.convolve(np.repeat(pitches, round(RATE * seconds)), np.full(900, 1 / 900), "valid")


@pytest.mark.parametrize("instrument", ["voice", "bowed", "plucked"])
def test_a_note_has_its_time_pitch_and_length_soon_after_its_end(instrument):
    heard = notes(tune([48, 67, 60.3], instrument))
    assert [each.pitch for each in heard] == pytest.approx([48, 67, 60.3], abs=0.1)
    assert [each.time for each in heard] == pytest.approx([0.5, 1.1, 1.7], abs=0.04)
    assert [each.duration for each in heard] == pytest.approx([0.4] * 3, abs=0.06)
    assert all(0 <= each.known_at - each.time - each.duration <= 0.3 for each in heard)


@pytest.mark.parametrize(("depth", "speed", "phase"), [(1, 5.5, 0), (1, 4.5, 3), (1.3, 6.5, 1.5)])
def test_a_wide_vibrato_is_one_note_at_its_centre(depth, speed, phase):
    (heard,) = notes(sung(66 + depth * np.sin(2 * np.pi * speed * clock(1) + phase)))
    assert heard.pitch == pytest.approx(66, abs=0.3)


def test_a_scoop_belongs_to_its_note():
    (heard,) = notes(sung(np.interp(clock(0.7), [0, 0.06, 0.17], [57, 57.3, 60])))
    assert (heard.time, heard.pitch) == (pytest.approx(0.4, abs=0.03), pytest.approx(60, abs=0.2))


@pytest.mark.parametrize("seconds", [0.13, 0.3])
def test_each_step_of_a_slur_is_a_note_known_while_the_slur_goes_on(seconds):
    heard = notes(sung(slurred([60, 62, 64, 65, 67], seconds), vowel=False))
    assert keys(heard) == [60, 62, 64, 65, 67]
    assert all(each.known_at <= each.time + each.duration + 0.3 for each in heard)


def test_a_squeak_between_two_notes_is_no_note():
    assert keys(notes(scene(2, [(0.4, note(55)), (0.85, whistle(93, 0.09) / 12), (1.05, note(57))]))) == [55, 57]


def test_a_bass_and_a_whistle_have_their_notes():
    assert keys(notes(scene(2.6, [(0.4, note(28, 0.7, "plucked")), (1.5, whistle(108, 0.5))]))) == [28, 108]


@pytest.mark.parametrize(
    "sound", [note(19, 1.5, "bowed"), whistle(111, 1.5), sum(note(key, 1.5, "bowed") for key in (60, 61, 66))]
)
def test_any_held_tone_holds_the_agents_back_until_it_ends(sound):
    (release,) = of("release", hear(with_hiss(scene(2.6, [(0.4, sound)]))))
    assert release.time == pytest.approx(1.9, abs=0.25)


@pytest.mark.parametrize("gap", [0, 0.02])
def test_a_strum_is_one_call_and_one_note_as_long_as_it_rings(gap):
    heard = hear_all(with_hiss(scene(2, [(0.4, strum(OPEN_G, gap))])))
    (call,), (chord,) = of("call", heard), of("note", heard)
    assert (call.time, chord.duration) == (pytest.approx(0.4, abs=0.03), pytest.approx(1, abs=0.15))
    assert {43, 47, 50} <= {round(pitch) for pitch in chord.pitches}


def test_a_triad_has_its_top_pitch_and_not_the_fundamental_that_its_notes_share():
    (chord,) = notes(scene(2, [(0.4, strum([60, 64, 67]))]))
    assert [round(pitch) for pitch in chord.pitches] == [60, 64, 67]
    assert chord.pitch == chord.pitches[-1]


def test_a_player_of_chords_is_one_member_and_never_becomes_background():
    chords = [OPEN_G, (72, 76, 79), (40, 47, 52, 56), (69, 72, 76)] * 2
    audio = with_hiss(scene(5, [(0.4 + 0.4 * index, strum(chord, 0.005, 0.7)) for index, chord in enumerate(chords)]))
    heard = Ears(RATE, People(patience=1), channels=1).hear(5, audio[:, None])
    assert [each.time for each in only("note", heard)] == pytest.approx(0.4 + 0.4 * np.arange(8), abs=0.06)
    assert kinds(heard).count("release") == 1
    assert {each.member for each in heard if each.kind != "onset"} == {"human-1"}
    assert len(only("chroma", heard)) > 30


def test_each_clap_in_a_live_room_is_a_note_without_pitch():
    rng = np.random.default_rng(0)
    claps = scene(3, [(0.4 + index / 2, clap(rng)) for index in range(4)])
    assert keys(notes(through(claps, room(1.2, 0, direct=-12)))) == [None] * 4


def test_a_take_that_begins_and_ends_in_its_notes_loses_none():
    line = [52, 55, 59, 64, 59, 55]
    audio = with_hiss(scene(1.8, [(0.3 * index, note(key, 0.6, "plucked")) for index, key in enumerate(line)]))
    ears = Ears(RATE, People(), channels=1)
    heard = ears.hear(1.8, audio[:, None]) + ears.finish()
    assert keys(only("note", heard)) == line
    assert heard[-1].kind == "release"


def test_talk_is_no_music():
    spoken = notes(scene(4, [(0.4, talk(3, np.random.default_rng(2)))]))
    assert len(spoken) > 5
    assert not any(each.musical for each in spoken)
    assert all(each.musical for each in notes(tune([57, 60, 62])))
