import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks._grooves import pianist
from benchmarks._microphone import RATE, note, room, scene, through, with_hiss
from tests.keys import hear, off, on
from ttaudio.hearing.ears import Ears
from ttaudio.hearing.heard import Message
from ttaudio.percepts.playing import Playing
from ttaudio.settings.preset import People

SONG = [(0, 4), (9, 3), (5, 4), (7, 4)]
VOICINGS = (48, 55, 64, 72), (45, 57, 60, 64), (41, 53, 57, 60), (43, 55, 59, 62)


def named(heard):
    playing = Playing()
    events = [event for each in heard for event in playing.hear(each, learning=False)]
    return [chord.name for chord in events + playing.news(1e3)]


def test_a_song_gives_each_chord_once():
    messages, _ = pianist(2 * SONG, np.random.default_rng(0))
    assert named(hear(messages)) == 2 * ["C", "Am", "F", "G"]


@pytest.mark.parametrize(
    ("keys", "name"), [((43, 53, 59, 62), "G7"), ((50, 57, 60, 65), "Dm7"), ((46, 53, 57, 62), "Bbmaj7")]
)
def test_sevenths_are_named(keys, name):
    assert named(hear([on(1, key) for key in keys] + [off(2, key) for key in keys])) == [name]


@pytest.mark.parametrize(("pedal", "name"), [(127, "G7"), (0, "G")])
def test_the_pedal_gathers_an_arpeggio_into_one_chord(pedal, name):
    keys = enumerate((43, 50, 59, 62, 65))
    notes = [edge for i, key in keys for edge in (on(1 + 0.2 * i, key), off(1.15 + 0.2 * i, key))]
    assert named(hear([Message(0.9, bytes([0xB0, 64, pedal])), *notes]))[-1] == name


def test_drums_have_no_chord():
    assert named(hear([on(0.25 * i, key, channel=10) for i in range(20) for key in (36, 42)])) == []


def chords_in_sound(voicings, start):
    return scene(14, [(start + 2 * i, 0.3 * note(key, 1.9)) for i, keys in enumerate(voicings) for key in keys])


@pytest.mark.parametrize("loudspeakers", [False, True])
def test_a_microphone_hears_the_player_and_not_the_loudspeakers(loudspeakers):
    ours = loudspeakers * chords_in_sound([[key + 6 for key in keys] for keys in VOICINGS[:2]] * 4, 0.1)
    theirs = chords_in_sound(VOICINGS[:2], 8.3)
    microphone = with_hiss(through(theirs, room(0.4, 1)) + through(ours, room(0.4, 2)))[:, None]
    ears, ours = Ears(RATE, People(), channels=1, speakers=1), ours.astype(np.float32)[:, None]
    blocks = range(0, len(ours), 4800)
    heard = [h for i in blocks for h in ears.hear((i + 4800) / RATE, microphone[i : i + 4800], ours[i : i + 4800])]
    assert named(heard) == ["C", "Am"]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(0, 60), st.integers(0, 127)), max_size=40))
def test_any_playing_leaves_chances_that_add_up(notes):
    playing = Playing()
    for heard in hear([on(*each) for each in notes]):
        playing.hear(heard, learning=True)
        assert playing.chords.expected(heard.time + 1).sum() == pytest.approx(1)


@pytest.mark.parametrize("spread", [0.06, 0.15])
def test_a_rolled_chord_that_is_held_is_named(spread):
    keys = 65, 69, 72
    assert named(hear([on(1 + spread * i, key) for i, key in enumerate(keys)] + [off(4, key) for key in keys])) == ["F"]


def test_inversions_in_close_position_are_heard():
    chords = 3 * [(60, 64, 67), (60, 65, 69), (59, 62, 67), (60, 64, 69)]
    notes = [edge for i, keys in enumerate(chords) for key in keys for edge in (on(2 * i, key), off(2 * i + 1.8, key))]
    assert named(hear(notes)) == 3 * ["C", "F", "G", "Am"]
