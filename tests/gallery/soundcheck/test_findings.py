import pytest

from ttaudio.gallery.soundcheck.findings import Findings, directions
from ttaudio.gallery.soundcheck.sweep import Arrival
from ttaudio.settings.venue import Space

NEAR, FAR = Arrival(0.02, -20), Arrival(0.03, -24)


def room(quiet=-60, playing=-25, **changes):
    return Findings(**{"levels": [[quiet], [playing]] * 10, "peak": 0.5, "arrivals": [FAR, NEAR]} | changes)


def test_a_good_room_needs_nothing_and_its_round_trip_is_the_nearest():
    assert (room().advice(), room().round_trip) == ([], 0.02)


@pytest.mark.parametrize(
    ("findings", "words"),
    [
        (room(peak=1), "clips"),
        (room(quiet=-30, playing=-10), "never quiet"),
        (room(playing=-55), "No playing"),
        (room(arrivals=[Arrival(0.02, 5)]), "drown"),
        (room(arrivals=[None, None]), "headphones"),
        (room(arrivals=[NEAR, None]), "Loudspeaker 2 was not heard"),
        (room(arrivals=[Arrival(0.02, -40), NEAR]), "Loudspeaker 1 is 20 dB below"),
        (room(arrivals=[Arrival(0.2, -20)]), "smaller --block"),
        (room(dropouts=3), "larger --block"),
    ],
)
def test_each_fault_gets_its_own_advice(findings, words):
    (advice,) = findings.advice()
    assert words in advice


@pytest.mark.parametrize(
    ("space", "expected"),
    [
        (Space(channels=1), ["mono"]),
        (Space(), ["left", "right"]),
        (Space(channels=4, one_each=True), ["front left", "front right", "back right", "back left"]),
        (Space(loudspeakers=[(0, -3), (0, 3)]), ["at [0, -3]", "at [0, 3]"]),
        (Space(channels=3), ["60 degrees left of front", "60 degrees right of front", "back"]),
    ],
)
def test_loudspeakers_are_named_by_where_they_stand(space, expected):
    assert directions(space) == expected


def test_no_two_loudspeakers_of_a_ring_get_one_name():
    assert all(len(set(directions(Space(channels=count)))) == count for count in range(1, 65))
