from itertools import accumulate

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ttaudio
from ttaudio.files.midi_score import Score
from ttaudio.settings.venue import Midi


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    def write(events, end, **settings):
        score, path = Score("piece", ["low", "høj 高"], Midi(**settings)), tmp_path_factory.getbasetemp() / "score.mid"
        score.add(events)
        score.write(path, end)
        return mido.MidiFile(path, charset="utf-8")

    return write


def call(time, duration, pitch, number=1):
    agent = {"member": f"agent-{number}", "number": number, "choir": "low" if number % 2 else "høj 高", "human": False}
    return {"type": "call", "time": time, "duration": duration, "pitch": pitch, "strength": 0.5, **agent}


def ticked(track):
    return zip(accumulate(message.time for message in track), track, strict=True)


def played(file):
    """(start, end, pitch, track) as one synthesizer for each port would play them. No bend may reach a held note."""
    tempos = [(tick, m.tempo) for tick, m in ticked(file.tracks[0]) if m.type == "set_tempo"] + [(2**40, 0)]
    ticks, periods = np.array(tempos, float).T
    seconds = np.r_[0, np.cumsum(np.diff(ticks) * periods[:-1])] / 1e6 / file.ticks_per_beat
    merged = [
        (tick, track[1].port, track.name, m) for track in file.tracks for tick, m in ticked(track) if not m.is_meta
    ]
    bends, ranges, held, notes = {}, {}, {}, []
    for tick, port, name, message in sorted(merged, key=lambda timed: timed[0]):
        channel, time = (port, message.channel), np.interp(tick, ticks, seconds)
        if message.type == "control_change" and message.control == 6:
            ranges[name, channel] = message.value
        elif message.type == "pitchwheel":
            bend = message.pitch / 8192 * ranges[name, channel]
            assert bend == bends.get(channel) or channel not in (place for place, _ in held)
            bends[channel] = bend
        elif message.type == "note_on":
            assert (channel, message.note) not in held
            held[channel, message.note] = time
        elif message.type == "note_off":
            notes.append((held.pop((channel, message.note)), time, message.note + bends.get(channel, 0), name))
    assert not held
    return sorted(notes)


@given(st.integers(0, 1000), st.sampled_from([3, 20, 256]), st.sampled_from([0.5, 1 / 7, 0.001]), st.booleans())
def test_no_bend_retunes_another_note(written, seed, agents, step, one_channel):
    rng = np.random.default_rng(seed)
    pitches = 60 + step * rng.integers(0, round(12 / step), 80)
    calls = [call(i / 20, rng.uniform(0.1, 4), pitch, 1 + int(rng.integers(agents))) for i, pitch in enumerate(pitches)]
    notes = played(written(calls, 10, **{"channels": [1]} if one_channel else {}))
    assert [pitch for *_, pitch, _ in notes] == pytest.approx(pitches, abs=0.001)


@given(st.lists(st.tuples(st.floats(0.09, 20), st.integers(1, 40)), min_size=1, max_size=8))
def test_every_beat_is_on_the_grid_and_where_it_sounds(written, stretches):
    gaps = [gap for gap, beats in stretches for _ in range(beats)]
    times = np.round(np.array([0.06, *gaps]).cumsum() * 8000) / 8000
    beats = [{"type": "beat", "time": t, "tempo": 60 / gap, "bar": False} for t, gap in zip(times, gaps, strict=False)]
    file = written([*beats, *(call(time, 0.05, 60) for time in times[:-1])], times[-1])
    assert [start for start, *_ in played(file)] == pytest.approx(times[:-1], abs=0.0003)
    assert not any(2 * tick % file.ticks_per_beat for tick, m in ticked(file.tracks[1]) if m.type == "note_on")


def test_people_have_tracks_of_their_own_and_a_release_cuts_a_call(written):
    ana = {"member": "Ana", "human": True, "strength": 0.5}
    events = [
        call(0, 5, 50, number=2),
        {"type": "call", "time": 1, "pitch": 60, **ana},
        {"type": "release", "time": 1, "member": "agent-2"},
        {"type": "note", "time": 1, "duration": 1, "pitch": 64, "pitches": [60, 64], **ana},
        {"type": "call", "time": 3, "pitch": None, "key": 38, **ana},
        {"type": "call", "time": 4, "pitch": 67.25, **ana},
    ]
    notes = [(round(start, 3), round(end, 3), *rest) for start, end, *rest in played(written(events, 6))]
    people = [(1, 2, 60), (1, 2, 64), (3, 3.1, 38), (4, 6, 67.25)]
    assert notes == [(0, 1, 50, "høj 高"), *((*note, "Ana") for note in people)]


def test_a_form_gives_its_metres_tempos_markers_and_length(tmp_path):
    sections = [{"name": "odd", "bars": 2}, {"name": "even", "bars": 3, "bar": 3, "tempo": 90}]
    piece = {"clock": {"tempo": 140, "bar": [2, 2, 3]}, "form": {"repeat": False}, "sections": sections}
    take = ttaudio.render(piece, sound=False)
    take.save(tmp_path / "form.mid")
    file = mido.MidiFile(tmp_path / "form.mid")
    grid = [(tick / file.ticks_per_beat - 0.5, m) for tick, m in ticked(file.tracks[0])]
    assert file.type == 1 and file.length == pytest.approx(take.duration, abs=0.001) and 12 <= take.duration < 20
    assert [(beat, m.text) for beat, m in grid if m.type == "marker"] == [(0, "odd"), (14, "even")]
    assert [(beat, m.numerator) for beat, m in grid if m.type == "time_signature"] == [(-0.5, 1), (0, 7), (14, 3)]
    assert [(beat, round(6e7 / m.tempo, 2)) for beat, m in grid if m.type == "set_tempo"][1:3] == [(0, 140), (14, 90)]
