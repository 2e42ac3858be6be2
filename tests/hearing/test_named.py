from tests.keys import hear, melody, only
from ttaudio.hearing.heard import Heard, Source
from ttaudio.hearing.named import NamedPeople
from ttaudio.settings.preset import Person


def names(people, *calls):
    named = NamedPeople([Person(**person) for person in people])
    return [named.name(Heard("call", 0, 0, source, pitch)) for source, pitch in calls]


def test_by_register_with_claps_going_to_the_last_caller():
    people = [{"name": "Ana", "pitches": (60, 80)}, {"name": "Bo", "pitches": (40, 58)}]
    calls = [(Source("audio"), pitch) for pitch in (None, 59.7, None, 45, None, 95, None)]
    assert names(people, *calls) == [None, "Ana", "Ana", "Bo", "Bo", None, None]


def test_by_input_and_by_part_of_a_ports_name():
    people = [{"name": "Ana", "input": 2}, {"name": "Bo", "midi_port": "keys"}]
    sources = Source("audio", 2), Source("audio", 1), Source("midi", 2, "Big KEYS 49"), Source("midi", 2, "Pads")
    assert names(people, *((source, 60) for source in sources)) == ["Ana", None, "Bo", None]


def test_the_closest_description_wins():
    people = [{"name": "Anyone"}, {"name": "Ana", "input": 1, "pitches": (60, 70)}]
    assert names(people, (Source("audio"), 65), (Source("audio"), 50)) == ["Ana", "Anyone"]


def test_a_named_midi_channel_is_heard_apart_from_the_rest_of_its_port():
    together = melody([60], channel=1) + melody([64], channel=2) + melody([67], channel=3)
    calls = only("call", hear(together, members=[{"name": "Ana", "midi_channel": 1}]))
    assert [(call.member, call.key) for call in calls] == [("Ana", 60), ("human-1", 64)]


def test_no_visitor_gets_a_named_members_name():
    (call,) = only("call", hear(melody([90]), members=[{"name": "human-1", "pitches": (40, 50)}]))
    assert call.member == "human-2"
