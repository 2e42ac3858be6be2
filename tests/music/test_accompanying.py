import numpy as np
import pytest

from benchmarks._grooves import pianist
from benchmarks.accompanying import accompanied, scripted_pianist
from tests.rehearsal import Rehearsal, clashing, midi

SONG = [(2, 4), (11, 3), (7, 4), (9, 4)]  # in D, far from the preset's key
BEAT = 60 / 96


def consort(messages, until, *settings, preset="consort"):
    band = Rehearsal(preset, *settings, round_trip=0.02)
    return band.hear(until, band.ears.hear(until, messages=messages))


def pitches(calls):
    return np.array([round(call["pitch"]) for call in calls])


def above_the_root(calls, song=SONG, bar=4 * BEAT):
    return [(round(call["pitch"]) - song[int((call["time"] - 0.9) // bar) % len(song)][0]) % 12 for call in calls]


@pytest.fixture(scope="module")
def song():
    """Sixteen bars, which end at 41 s."""
    return consort(pianist(4 * SONG, np.random.default_rng(0))[0], 60)


def test_they_learn_to_arrive_with_the_changes():
    take = scripted_pianist(np.random.default_rng(1), 3)
    taught, untaught = (accompanied(take, condition) for condition in ("as shipped", "without learning"))
    assert taught["in the chord"] > 0.9 > 0.6 > taught["3.3 s later"]
    assert taught["within 30 ms of a sixteenth"] > 0.95
    met = "changes met by a right note, second half"
    assert taught[met] > 0.85 > 0.6 > untaught[met]


def test_each_line_is_a_smooth_hocket_and_the_bass_is_a_bass(song):
    for choir in song.band.choirs:
        calls = song.calls(12, 40, choir.name)
        assert clashing(calls) == 0
        assert len({call["member"] for call in calls}) == len(choir.singers)
        assert choir.name == "bass" or np.mean(abs(np.diff(pitches(calls)))) < 5
    bass = above_the_root(song.calls(22, 40, "bass"))
    assert set(bass) <= {0, 7}
    assert bass.count(0) > len(bass) / 2


def test_they_keep_the_bar_and_log_the_chords(song):
    bars = np.array([beat["time"] for beat in song.of("beat") if beat["bar"] and 12 < beat["time"] < 40])
    assert (bars - 1) / (4 * BEAT) == pytest.approx(np.arange(5, 16), abs=0.01)
    assert [chord["name"] for chord in song.of("chord")] == 4 * ["D", "Bm", "G", "A"]


def test_they_end_together_on_the_last_chord_and_later_go_on_alone(song):
    last = [song.calls(0, 50, choir.name)[-1] for choir in song.band.choirs]
    assert np.ptp([call["time"] for call in last]) < 0.01
    assert 40 < last[0]["time"] < 44
    assert set(pitches(last) % 12) <= {9, 1, 4}
    assert len(song.calls(53)) > 10


def test_they_play_as_hard_as_the_person(song):
    soft = consort(pianist(2 * SONG, np.random.default_rng(0), velocity=40)[0], 20)
    strengths = [np.mean([call["strength"] for call in band.calls(10, 20)]) for band in (soft, song)]
    assert strengths[0] / strengths[1] == pytest.approx(0.5, abs=0.05)


def test_they_thin_out_for_a_busy_player_and_keep_clear_of_their_register():
    def with_melody(step, keys):
        run = [(t, t + 0.1, keys[i % 2], 70) for i, t in enumerate(np.arange(1.01, 25, step))]
        return consort(sorted(pianist(10 * SONG[:1], np.random.default_rng(0))[0] + midi(run)), 25)

    calm, low, high = with_melody(2 * BEAT, (74, 78)), with_melody(BEAT / 4, (74, 78)), with_melody(BEAT / 4, (86, 90))
    assert len(low.calls(10)) < 0.75 * len(calm.calls(10))
    assert pitches(low.calls(10, choir="high")).mean() > pitches(high.calls(10, choir="high")).mean() + 3


def test_a_lone_melody_is_given_chords_that_have_its_notes():
    keys = [key for bar in ((64, 68, 71, 68), (69, 73, 76, 73), (71, 75, 78, 75), (76, 71, 68, 64)) for key in bar] * 4
    tune = [(1 + BEAT * i, 1 + BEAT * (i + 0.9), key, 70 if i % 4 else 100) for i, key in enumerate(keys)]
    calls = consort(midi(tune), 40).calls(21)
    assert np.isin(above_the_root(calls, [(4, 4), (9, 4), (11, 4), (4, 4)]), (0, 4, 7)).mean() > 0.8


def test_a_waltz_is_played_in_three_and_the_piece_gets_its_own_bar_back():
    waltz = consort(pianist(4 * SONG, np.random.default_rng(0), tempo=150, bar=3)[0], 56)
    assert [metre["groups"] for metre in waltz.of("metre")] == [[4], [3], [4]]
    bars = np.array([beat["time"] for beat in waltz.of("beat") if beat["bar"] and 10.5 < beat["time"] < 20])
    assert bars == pytest.approx(1 + 1.2 * np.arange(8, 16), abs=0.03)


def test_duets_ground_joins_a_person_who_plays_on():
    duet = consort(pianist(4 * SONG, np.random.default_rng(0))[0], 40, preset="duet")
    calls = duet.calls(22, choir="ground")
    assert len(calls) > 10
    assert np.isin(above_the_root(calls), (0, 7)).mean() > 0.85
