import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.keys import hear, melody, off, on, only
from tests.microphone import quick
from ttaudio.hearing.ears import Ears
from ttaudio.hearing.hands import STROKE_SECONDS
from ttaudio.hearing.heard import Message
from ttaudio.hearing.midi import MAX_PLAYERS, MidiListener
from ttaudio.settings.preset import People


def outline(heard):
    return [(each.kind, round(each.time, 3)) for each in quick(heard)]


def test_a_note_is_known_at_once():
    (call,) = hear([on(1, 60, 127)], until=1.001)
    assert (call.kind, call.time, call.known_at, call.pitch, call.strength, call.key) == ("call", 1, 1, 60, 1, 60)


def test_velocity_zero_is_a_note_off():
    assert outline(hear([on(1, 60), on(2, 60, 0)])) == [("call", 1), ("release", 2)]


def test_a_chord_is_one_call_that_lasts_until_its_last_key():
    chord = [on(1, 60), on(1.01, 64), on(1.03, 67, channel=2), off(1.5, 60), off(1.6, 67, channel=2), off(2, 64)]
    assert outline(hear(chord)) == [("call", 1), ("onset", 1.01), ("onset", 1.03), ("release", 2)]


def test_legato_has_no_release_between_its_calls():
    assert outline(hear(melody([60, 62], length=0.6))) == [("call", 0), ("call", 0.5), ("release", 1.1)]


def test_the_sustain_pedal_does_not_hold_the_turn():
    assert outline(hear([Message(0, b"\xb0\x40\x7f"), on(1, 60), off(2, 60)])) == [("call", 1), ("release", 2)]


@pytest.mark.parametrize(
    "data",
    [b"\xf8", b"\xfe", b"\xfa", b"\xf0\x7e\xf7", b"\xc0\x05", b"\xe0\x00\x50", b"\xa0\x3c\x40", b"\x90\x3c", b""],
)
def test_other_messages_are_nobody_and_end_nothing(data):
    assert outline(hear([Message(0, data), on(1, 60), Message(2, data), off(3, 60)])) == [("call", 1), ("release", 3)]


def test_a_drum_is_unpitched_and_needs_no_note_off():
    call, release = quick(hear([on(1, 38, channel=10)]))
    assert (call.pitch, call.key, release.time) == (None, 38, 1 + STROKE_SECONDS)


def test_pads_on_any_channel_are_recognised_by_their_second_stroke():
    releases = only("release", hear([on(time, 48) for time in range(1, 5)]))
    assert [release.time for release in releases] == [time + STROKE_SECONDS for time in (2, 3, 4)]


def test_a_keyboard_that_doubles_a_key_is_not_taken_for_pads():
    heard = hear([*melody([55]), on(1, 60), on(2, 60), off(4, 60)])
    assert outline(heard)[-1] == ("release", 4)


def test_a_stuck_note_becomes_background_after_patience():
    heard = hear([on(1, 40), *melody([41], start=12)], patience=10)
    assert outline(heard) == [("call", 1), ("release", 11), ("call", 12), ("release", 12.3)]


@pytest.mark.parametrize("data", [b"\xb0\x7b\x00", b"\xb0\x78\x00", b"\xff"])
def test_all_notes_off_releases(data):
    assert outline(hear([on(1, 60), on(1.5, 64), Message(2, data)]))[-1] == ("release", 2)


def test_our_own_note_is_ignored_once_and_only_soon_after():
    ears = Ears(48_000, People())
    ears.sent(on(1, 60, 77))
    ears.sent(on(1, 62, 77))
    messages = [on(1.01, 60, 77, channel=5), on(1.1, 62, 78), on(1.2, 60, 77), on(2, 62, 77)]
    assert [call.time for call in only("call", ears.hear(3, messages=messages))] == [1.1, 1.2, 2]


def test_a_flood_is_bounded():
    flood = [edge for n in range(10_000) for edge in (on(n / 1e4, n % 128), off(n / 1e4, n % 128))]
    heard = hear(flood)
    assert len(only("call", heard)) <= 25
    assert len(heard) <= 600


def test_ports_that_come_and_go_are_all_heard_and_not_kept():
    listener = MidiListener(20)
    heard = listener.hear(1000, [edge for n in range(500) for edge in melody([60], start=n, port=str(n))])
    assert len(only("call", heard)) == 500
    assert len(listener._players) == MAX_PLAYERS


playing = st.lists(
    st.builds(
        lambda tick, status, key, velocity, port: Message(tick / 100, bytes([status, key, velocity]), port),
        st.integers(0, 200),
        st.sampled_from([0x90, 0x90, 0x91, 0x99, 0x80, 0xB0, 0xE0]),
        st.sampled_from([2, 30, 60, 64, 123]),
        st.sampled_from([0, 9, 50, 100, 200]),
        st.sampled_from("ab"),
    ),
    min_size=10,
    max_size=60,
).map(lambda messages: sorted(messages, key=lambda message: message.time))


@given(playing)
def test_everybody_who_calls_is_released(messages):
    sounding = set()
    for heard in hear(messages, patience=1):
        if heard.kind == "call":
            sounding.add(heard.member)
        elif heard.kind == "release":
            sounding.remove(heard.member)
    assert not sounding


@given(playing, st.sampled_from([0.007, 0.053, 0.31]))
def test_the_block_size_changes_nothing(messages, block):
    ears, heard = Ears(48_000, People(patience=1)), []
    for index in range(round(4 / block)):
        start, end = index * block, (index + 1) * block
        heard += ears.hear(end, messages=[message for message in messages if start <= message.time < end])
    assert heard == hear(messages, patience=1)


@given(playing)
def test_every_key_is_damped_once_and_every_call_has_its_note(messages):
    heard = hear(messages, patience=1)
    struck = [each for each in heard if each.kind in ("call", "onset") and each.pitch is not None]
    assert sorted(each.key for each in struck) == sorted(each.key for each in only("damp", heard))
    assert len(only("call", heard)) == len(only("note", heard))
    assert all(each.time + each.duration <= each.known_at + 1e-9 for each in heard)


def test_a_short_key_with_a_pad_is_the_keys_note():
    (note,) = only("note", hear([on(1, 60), on(1.02, 38, channel=10), off(1.03, 60)]))
    assert (note.pitch, note.duration) == (60, pytest.approx(0.03))


@pytest.mark.parametrize("gap", [0.003, 0.02, 0.15])
def test_any_mixture_of_messages_is_heard_in_order_and_ends(gap):
    rng, count = np.random.default_rng(0), 4000
    statuses = rng.choice([0x90, 0x90, 0x80, 0x80, 0xB0, 0xE0, 0xD0], count) + rng.choice([0, 0, 1, 9], count)
    numbers, values = rng.choice([2, 6, 11, 60, 64, 100, 101, 121, 123], count), rng.choice([0, 6, 64, 127], count)
    rows = zip(rng.exponential(gap, count).cumsum().tolist(), statuses, numbers, values, strict=True)
    heard = hear([Message(time, bytes(data[:2] if data[0] >> 4 == 0xD else data)) for time, *data in rows], 1e4)
    assert len(only("call", heard)) == len(only("note", heard)) > 50
    assert all(each.time <= each.known_at and each.duration >= 0 and 0 <= each.strength <= 1 for each in heard)
    assert quick(heard)[-1].kind == "release"
