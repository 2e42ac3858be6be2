import numpy as np

from tests.keys import hear, melody, on, only
from tests.microphone import quick
from ttaudio.hearing.ears import Ears, event_of
from ttaudio.settings.preset import People

RATE = 48_000


def held_note(channels=1):
    """Half a second of hiss, then A3 on the last channel."""
    times = np.arange(RATE) / RATE
    audio = np.random.default_rng(0).normal(0, 1e-3, (3 * RATE // 2, channels)).astype(np.float32)
    audio[RATE // 2 :, -1] += sum(0.2 / partial * np.sin(2 * np.pi * 220 * partial * times) for partial in (1, 2, 3))
    return audio


def test_a_singer_and_a_keyboard_are_two_members_in_the_order_known():
    heard = Ears(RATE, People(), channels=1).hear(1.5, held_note(), messages=melody([57, 57], start=0.25))
    calls = [(call.member, call.source.kind, round(call.pitch)) for call in only("call", heard)]
    assert calls == [("human-1", "midi", 57), ("human-2", "audio", 57), ("human-1", "midi", 57)]
    assert heard == sorted(heard, key=lambda each: each.known_at)


def test_a_member_is_named_by_input_channel():
    people = People(members=[{"name": "Ana", "input": 1}, {"name": "Bo", "input": 2}, {"name": "Cy", "input": 9}])
    assert [call.member for call in only("call", Ears(RATE, people, channels=2).hear(1.5, held_note(2)))] == ["Bo"]


def test_muting_releases_the_singer_and_leaves_midi_alone():
    ears, audio = Ears(RATE, People(), channels=1), held_note()
    assert only("call", ears.hear(1, audio[:RATE]))
    ears.muted = True
    heard = ears.hear(1.5, audio[RATE:], messages=[on(1.2, 60)])
    assert [(each.kind, each.member, each.time) for each in heard] == [
        ("release", "human-1", 1),
        ("call", "human-2", 1.2),
    ]
    assert ears.pitch is None
    assert ears.hear(2, np.zeros((RATE // 2, 1), np.float32)) == []


def test_legato_from_one_member_to_another_releases_the_first():
    members = [{"name": "Ana", "pitches": (60, 80)}, {"name": "Bo", "pitches": (40, 59)}]
    heard = hear(melody([70, 50], length=0.6), members=members)
    expected = [("call", "Ana"), ("release", "Ana"), ("call", "Bo"), ("release", "Bo")]
    assert [(each.kind, each.member) for each in quick(heard)] == expected


def test_only_calls_notes_and_releases_are_logged():
    heard = hear([on(1, 38, 127, channel=10), on(1, 42, channel=10)])
    call = {"time": 1, "known_at": 1, "member": "human-1", "human": True, "pitch": None, "strength": 1, "key": 38}
    release = {"time": 1.1, "known_at": 1.1, "member": "human-1"}
    note = {"time": 1, "known_at": 1.1, "member": "human-1", "pitch": None, "duration": 0.1, "strength": 1}
    logged = [event.record() for event in map(event_of, heard) if event]
    assert logged == [{"type": "call", **call}, {"type": "note", **note}, {"type": "release", **release}]
