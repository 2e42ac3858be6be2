import struct
from io import BytesIO
from pathlib import Path

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttaudio.errors import UserError
from ttaudio.files.midi_reading import MidiFile

END = b"\x00\xff\x2f\x00"
TWO_NOTES = b"\x00\x90\x3c\x40\x60\x90\x3e\x40"  # a quarter note apart


def chunk(name, body):
    return name + struct.pack(">I", len(body)) + body


def content(*tracks, kind=1, division=96, before=b""):
    header = chunk(b"MThd", struct.pack(">HHh", kind, len(tracks), division))
    return header + before + b"".join(chunk(b"MTrk", track + END) for track in tracks)


def read(data):
    return list(MidiFile(Path("take.mid"), data, ""))


def notes(data):
    return [(round(message.time, 6), message.data[1]) for message in read(data)]


ticks, values = st.integers(0, 20_000), st.integers(0, 127)
messages = st.one_of(
    st.builds(mido.Message, st.just("note_on"), note=values, velocity=values, time=ticks),
    st.builds(mido.Message, st.just("program_change"), program=values, time=ticks),
    st.builds(mido.Message, st.just("sysex"), data=st.lists(values), time=ticks),
    st.builds(mido.MetaMessage, st.just("set_tempo"), tempo=st.integers(100_000, 2_000_000), time=ticks),
)


@given(st.lists(st.lists(messages, max_size=20), min_size=1, max_size=3))
def test_it_agrees_with_mido(tracks):
    file, written = mido.MidiFile(tracks=list(map(mido.MidiTrack, tracks))), BytesIO()
    file.save(file=written)
    now, expected = 0, []
    for message in file:
        now += message.time
        if message.type in ("note_on", "program_change"):
            expected.append((pytest.approx(now), bytes(message.bytes()), ""))
    assert read(written.getvalue()) == expected


@pytest.mark.parametrize(
    "data",
    [
        content(TWO_NOTES, before=chunk(b"Junk", b"not a track")),
        content(b"\x00\x90\x3c\x40\x00\xf0\x02\x7e\xf7\x60\x3e\x40"),
        content(b"\x00\xff\x59\x02\x30\x07" + TWO_NOTES),
        content(TWO_NOTES) + b"\x00\x00\x1a",
        chunk(b"RIFF", b"RMID" + chunk(b"data", content(TWO_NOTES))),
    ],
    ids=["foreign chunk", "running status over SysEx", "impossible key", "padding", "RIFF"],
)
def test_what_players_accept_is_read(data):
    assert notes(data) == [(0, 60), (0.5, 62)]


def test_independent_tracks_follow_each_other():
    assert notes(content(TWO_NOTES, TWO_NOTES, kind=2)) == [(0, 60), (0.5, 62), (0.5, 60), (1, 62)]


def test_smpte_time_ignores_the_tempo():
    assert notes(content(b"\x00\xff\x51\x03\x01\x00\x00" + TWO_NOTES, division=-25 * 256 + 40)) == [
        (0, 60),
        (0.096, 62),
    ]


def test_a_file_cut_anywhere_is_refused():
    whole = content(TWO_NOTES, TWO_NOTES)
    for length in range(4, len(whole)):
        with pytest.raises(UserError, match="damaged or incomplete"):
            read(whole[:length])


def test_an_endless_file_is_refused():
    with pytest.raises(UserError, match="over a week"):
        read(content(b"\xff\xff\xff\x7f\x90\x3c\x40"))


@given(st.binary(max_size=40), st.integers(-32_768, 32_767))
def test_any_track_is_read_in_order_or_refused(track, division):
    try:
        times = [message.time for message in read(content(track, division=division))]
    except UserError as error:
        assert "take.mid" in str(error)
    else:
        assert times == sorted(times)
