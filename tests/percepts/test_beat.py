import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks._grooves import drummer, pianist
from tests.keys import hear, melody, on
from tests.rehearsal import tapped
from ttaudio.hearing.heard import Heard, Source
from ttaudio.percepts.beat import CONFIDENT, BeatFollower


def claps(times, pitch=None):
    return [Heard("call", time, time, Source("audio"), pitch, 0.6) for time in times]


def foreseen(heard, beats):
    """The pulse a tenth of a second before each beat."""
    follower, waiting, pulses = BeatFollower(), list(heard), []
    for now in np.asarray(beats) - 0.1:
        while waiting and waiting[0].known_at <= now:
            follower.hear(waiting.pop(0))
        pulses.append(follower.pulse(now))
    return pulses


def misses(heard, beats):
    return abs(np.array([pulse.time for pulse in foreseen(heard, beats)]) - beats)


def test_one_or_two_calls_are_not_a_beat():
    assert foreseen(claps([1, 1.5]), [0, 2]) == [None, None]


@pytest.mark.parametrize("pitch", [None, 60])
@pytest.mark.parametrize("tempo", [72, 90, 110, 130])
def test_even_taps_give_their_tempo_within_two_bars(tempo, pitch):
    beats = 1 + np.arange(24) * 60 / tempo
    for pulse, beat in zip(foreseen(claps(beats, pitch), beats[8:]), beats[8:], strict=True):
        assert pulse.time == pytest.approx(beat, abs=0.02)
        assert pulse.period == pytest.approx(60 / tempo, rel=0.02)
        assert pulse.confidence > CONFIDENT


@pytest.mark.parametrize("style", ["rock", "ballad", "funk", "disco", "bossa", "swing", "shuffle", "afrobeat"])
def test_a_drummers_beat_is_foreseen(style):
    strokes, beats = drummer(style, np.random.default_rng(7), 25)
    assert np.mean(misses(hear(strokes), beats[8:]) < 0.07) > 0.9


def test_bass_notes_mark_the_beat_in_even_sixteenths_that_begin_off_it():
    beats = 0.3 + 0.6 * np.arange(10, 30)
    assert misses(hear(melody([67, 72, 48, 64] * 32, step=0.15, length=0.1)), beats).max() < 0.03


@pytest.mark.parametrize(("first", "last"), [(90, 130), (130, 90)])
def test_a_gradual_change_is_followed_without_a_lurch(first, last):
    beats = np.cumsum(60 / np.geomspace(first, last, 64))
    heard = claps(beats + np.random.default_rng(0).normal(0, 0.012, 64))
    assert misses(heard, beats[6:]).max() < 0.06
    assert abs(np.diff(np.log([pulse.period for pulse in foreseen(heard, beats[6:])]))).max() < 0.03


@pytest.mark.parametrize("period", [0.55, 0.557, 0.6])
def test_the_beat_holds_through_a_rest_and_after_it(period):
    beats = period * np.arange(48)
    heard = claps(np.r_[beats[:24], beats[40:]])
    assert misses(heard, beats[20:]).max() < 0.025
    assert min(pulse.confidence for pulse in foreseen(heard, beats[20:])) > CONFIDENT


def test_stray_strokes_do_not_move_it():
    beats = 0.5 * np.arange(40)
    assert misses(claps(np.sort(np.r_[beats, 8.19, 12.41, 12.58])), beats[10:]).max() < 0.04


def test_a_new_tempo_replaces_the_old():
    beats = np.r_[0.5 * np.arange(40), 20 + 0.7 * np.arange(24)]
    assert misses(claps(beats), beats[-12:]).max() < 0.03


@pytest.mark.parametrize("pitch", [None, 60])
def test_free_playing_gives_little_confidence(pitch):
    times = np.cumsum(np.random.default_rng(0).lognormal(-0.8, 0.5, 200))
    assert np.mean([pulse.confidence > CONFIDENT for pulse in foreseen(claps(times, pitch), times[5:])]) < 0.03


@given(
    st.lists(st.tuples(st.floats(-0.1, 3) | st.just(1e7), st.floats(0, 1), st.none() | st.floats(0, 127)), min_size=4)
)
def test_any_playing_gives_a_sound_pulse(calls):
    follower, now = BeatFollower(), 0
    for gap, strength, pitch in calls:
        now += gap
        follower.hear(Heard("call", now, now, Source("audio"), pitch, strength))
        if pulse := follower.pulse(now):
            assert now < pulse.time <= now + pulse.period + 1e-6
            assert 0.29 < pulse.period < 1.27
            assert 0 <= pulse.confidence <= 1


@pytest.mark.parametrize(("tempo", "bar"), [(150, 3), (100, 3), (84, 4), (120, 4)])
def test_the_bar_line_is_found_and_a_waltz_is_in_three(tempo, bar):
    messages, beats = pianist([(0, 4), (5, 4), (7, 4), (9, 3)] * 3, np.random.default_rng(0), tempo=tempo, bar=bar)
    pulses = foreseen(hear(messages[6:]), beats[-2 * bar :])
    assert [(pulse.place, pulse.bar) for pulse in pulses] == 2 * [(place, bar) for place in range(bar)]
    assert pulses[-1].period == pytest.approx(60 / tempo, rel=0.01)


def test_a_tapped_cycle_has_four_steps_to_the_beat():
    (pulse,) = foreseen(claps(tapped("x..x..x.", 0.18, range(6))), [11])
    assert pulse.period == pytest.approx(0.72, rel=0.002)


def test_a_ride_cymbal_alone_swings_in_triplets():
    times = tapped("x..x.x", 1 / 6, range(12))
    (pulse,) = foreseen(hear([on(time, 51, channel=10) for time in times]), [13])
    assert (pulse.period, len(pulse.feel)) == (pytest.approx(0.5, rel=0.01), 3)


@pytest.mark.parametrize("haste", [0.9, 0.95, 1.06])
def test_after_a_last_fill_out_of_time_the_beat_goes_on_as_it_was_before_it(haste):
    messages, beats = drummer("rock", np.random.default_rng(1), drift=0)
    played = [each for each in hear(messages) if each.time < beats[48] - 0.05]
    period = (beats[48] - beats[16]) / 32
    fill = claps(beats[48] + haste * period * np.arange(12) / 2)
    (pulse,) = foreseen(played + fill, [beats[48] + 12 * period])
    assert pulse.period == pytest.approx(period, rel=0.005)
    assert pulse.time == pytest.approx(beats[48] + 12 * period, abs=0.06)
