import math

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttaudio.devices.midi_clock import ClockFollower
from ttaudio.devices.midi_out import MidiOut
from ttaudio.settings.venue import Latency, Midi


def call(time=0, number=1, pitch=60.0, duration=1, choir="low"):
    fields = {"number": number, "pitch": pitch, "duration": duration, "choir": choir, "strength": 0.5}
    return {"type": "call", "time": time, "human": False, "member": f"agent-{number}", **fields}


def scheduled(events, latency=None, **settings):
    out = MidiOut(Midi(**settings), latency or Latency())
    out.begin(["low", "high"], paused=False)
    for event in events:
        out.schedule(0, event)
    return out


def sent(events, **settings):
    out, messages = scheduled(events, **settings), []
    while (now := out.next_time) < math.inf:
        messages += [mido.Message.from_bytes(data, time=now) for data in out.due(now)]
    return messages


def test_a_detuned_call_is_bent_before_it_starts():
    bend, on, off = sent([call(pitch=60.25)])
    assert (bend.pitch, on.note, off.type, off.time) == (1024, 60, "note_off", 1)


def test_agents_have_their_own_channels_but_never_the_drums():
    notes = [message for message in sent([call(number=n) for n in range(1, 16)]) if message.type == "note_on"]
    assert {note.channel for note in notes} == set(range(16)) - {9}


def test_choirs_can_have_the_channels():
    assert {message.channel for message in sent([call(number=7, choir="high")], channel_per="choir")} == {1}


def test_a_repeated_key_is_not_ended_by_its_earlier_note():
    notes = [(message.type, message.time) for message in sent([call(0), call(0.5)], bend=0)]
    assert notes == [("note_on", 0), ("note_off", 0.5), ("note_on", 0.5), ("note_off", 1.5)]


def test_a_call_cut_short_ends_then():
    assert sent([call(), {"type": "release", "time": 0.2, "member": "agent-1"}])[-1].time == 0.2


def test_the_latency_offset_moves_the_notes():
    assert sent([call(1)], latency=Latency(midi=-0.01))[0].time == 0.99


@given(st.lists(st.tuples(st.floats(0, 3), st.integers(1, 40), st.floats(58, 62), st.floats(0, 2))), st.floats(0, 4))
def test_no_note_is_left_on_whenever_it_stops(calls, stop):
    out, sounding = scheduled([call(*each) for each in calls]), set()
    for message in map(mido.Message.from_bytes, [*out.due(stop), *out.silence(), *out.due(99)]):
        if message.type.startswith("note"):
            (sounding.add if message.type == "note_on" else sounding.remove)((message.channel, message.note))
    assert not sounding


def test_the_clock_starts_on_a_bar_stops_on_a_pause_and_has_24_ticks_a_beat():
    beats = [{"type": "beat", "time": n / 2, "tempo": 120, "bar": n % 4 == 1} for n in range(8)]
    pauses = [{"type": "control", "name": "pause", "time": time, "value": on} for time, on in ((1.2, 1), (1.7, 0))]
    messages = sent(beats + pauses, clock_out=True)
    assert [(m.type, m.time) for m in messages if m.type != "clock"] == [("start", 0.5), ("stop", 1.2), ("start", 2.5)]
    assert [m.time for m in messages if m.type == "clock"] == pytest.approx(np.arange(8 * 24) / 48)


def test_a_jittery_clock_gives_a_steady_tempo_and_counts_from_its_start():
    follower, rng = ClockFollower(), np.random.default_rng(0)
    for tick in range(-30, 97):
        if tick == 0:
            follower.hear(-0.01, b"\xfa")
        position = follower.hear(tick / 40 + rng.uniform(-0.002, 0.002), b"\xf8")
    assert position == (pytest.approx(2.4, abs=0.001), 4, pytest.approx(100, abs=0.2))


def test_a_stopped_clock_resumes_from_the_song_position():
    follower = ClockFollower()
    follower.hear(0, b"\xfc")
    assert not any(follower.hear(tick / 40, b"\xf8") for tick in range(24))
    follower.hear(0.58, bytes([0xF2, 34, 0]))
    follower.hear(0.59, b"\xfb")
    assert follower.hear(0.6, b"\xf8")[1] == 8.5
