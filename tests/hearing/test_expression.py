import numpy as np
import pytest

from tests.keys import hear, melody, off, on, only
from tests.microphone import kinds
from ttaudio.hearing.ears import Ears
from ttaudio.hearing.heard import Message
from ttaudio.settings.preset import People
from ttaudio.sound.keyboard import Keyboard


def change(time, number, value, channel=1):
    return Message(time, bytes([0xAF + channel, number, value]))


def bend(time, share, channel=1):
    value = min(16383, round(8192 * (1 + share)))
    return Message(time, bytes([0xDF + channel, value & 127, value >> 7]))


def parameter(number, value, channel=1):
    return [change(0, 101, 0, channel), change(0, 100, number, channel), change(0, 6, value, channel)]


def notes(messages):
    return only("note", hear(messages))


def pitches(messages):
    return [round(note.pitch, 1) for note in notes(messages)]


def test_a_note_is_known_as_it_ends():
    (note,) = notes([on(1, 60, 127), off(1.5, 60)])
    assert (note.time, note.known_at, note.duration, note.pitches, note.member) == (1, 1.5, 0.5, (60,), "human-1")


@pytest.mark.parametrize("gap", [0, 0.03, -0.02])
def test_a_chord_or_strum_is_one_call_and_one_note_with_its_top_pitch(gap):
    keys = 43, 47, 50, 55, 59, 67
    heard = hear([edge for string, key in enumerate(keys) for edge in (on(1 + gap * string, key), off(2, key))])
    (note,) = only("note", heard)
    assert (note.pitch, note.pitches, len(only("call", heard))) == (67, keys, 1)


def test_a_bend_has_the_range_that_was_set():
    assert pitches([bend(0, 0.5), *melody([60], start=1)]) == [61]
    assert pitches([*parameter(0, 12), change(0, 99, 1), change(0, 6, 5), bend(0, -0.5), *melody([60], start=1)]) == [
        54
    ]


def test_a_melody_may_be_bent_on_one_key():
    slides = [
        bend(at + step / 200, (start + step * (end - start) / 8) / 12)
        for at, start, end in ((1.4, 0, 4), (1.8, 4, 7))
        for step in range(9)
    ]
    heard = hear([*parameter(0, 12), on(1, 60), *slides, off(2.2, 60)])
    assert [round(each.pitch) for each in only("note", heard)] == [60, 64, 67]
    assert [each.time for each in only("call", heard)] == pytest.approx([1, 1.4, 1.8], abs=0.05)


def test_a_scoop_and_a_vibrato_are_no_melody():
    times = np.arange(0, 1, 0.01)
    bends = [bend(1 + time, min(0, 10 * time - 1) + 0.4 * np.sin(2 * np.pi * 5 * time)) for time in times]
    assert pitches([*bends, on(1, 60), off(2, 60)]) == [pytest.approx(60, abs=0.3)]


def test_in_an_mpe_zone_channel_10_is_a_note_with_a_wide_bend():
    playing = [bend(0.5, 0.25, channel=10), bend(0.5, 0.5), *melody([60], start=1, channel=10)]
    assert pitches([*parameter(6, 15), *playing]) == [73]
    assert notes([*parameter(6, 4), *playing])[0].pitch is None


def test_an_mpe_controller_that_announced_nothing_is_known_by_its_rotation():
    assert pitches([edge for n in range(2, 13) for edge in melody([60 + n], start=n, channel=n)]) == [*range(62, 73)]


@pytest.mark.parametrize("number", [2, 11])
@pytest.mark.parametrize(("velocity", "peak"), [(4, 115), (100, 30)])
def test_breath_is_strength(number, velocity, peak):
    blowing = [change(0.98 + step / 50, number, min(peak, 4 + 20 * step)) for step in range(20)]
    assert notes([*blowing, on(1, 60, velocity), off(1.5, 60)])[0].strength == pytest.approx(peak / 127)


def test_a_files_setting_of_expression_only_scales_the_velocity():
    assert notes([change(0, 11, 127), *melody([60])])[0].strength == pytest.approx(90 / 127)


@pytest.mark.parametrize("passing", [[63], [61, 63]])
def test_fingerings_on_the_way_are_no_notes(passing):
    fingered = melody(passing, start=1, step=0.025, length=0.026)
    assert pitches([*melody([60], length=1.001), *fingered, *melody([65], start=1 + 0.025 * len(passing))]) == [60, 65]


def test_crosstalk_is_dropped_and_a_ghost_note_is_not():
    calls = only("call", hear([on(1, 48, 8, channel=10), on(1.004, 38, 120, channel=10), on(2, 38, 8, channel=10)]))
    assert [(call.time, call.key) for call in calls] == [(1.004, 38), (2, 38)]


def test_a_lost_note_off_holds_the_turn_no_longer_than_the_next_phrase():
    heard = hear([on(0, 52), *melody([62, 64, 65, 67], start=0.5)])
    assert only("release", heard)[0].time == 2.3


PEDALLED = [change(0, 64, 127), *melody([60, 64], start=1), change(4, 64, 0)]


def test_the_pedal_keeps_keys_ringing():
    assert [(damp.key, damp.time) for damp in only("damp", hear(PEDALLED))] == [(60, 4), (64, 4)]


def test_the_pedal_holds_a_persons_voice():
    class Orders(list):
        def play(self, tone):
            self.append(("play", tone.start, tone.pitch))

        def release(self, start, member, pitch):
            self.append(("release", start, pitch))

    orders = Orders()
    Keyboard(orders, "glass", rate=10, stem="").play([bend(0, 0.5), *PEDALLED], 0)
    assert orders == [("play", 10, 61), ("play", 15, 65), ("release", 40, 61), ("release", 40, 65)]


def test_two_who_overlap_on_two_ports_have_their_own_notes():
    heard = notes(melody([60, 62], length=0.45, port="a") + melody([61], start=0.01, length=2, port="b"))
    assert [(note.member, note.pitch) for note in heard] == [("human-1", 60), ("human-1", 62), ("human-2", 61)]


def test_a_file_that_ends_on_a_held_key_has_its_note():
    ears = Ears(48_000, People())
    assert kinds(ears.hear(2, messages=[on(1, 60)]) + ears.finish()) == ["call", "damp", "note", "release"]
