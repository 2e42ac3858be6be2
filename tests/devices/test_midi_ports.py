import subprocess
import sys
from types import SimpleNamespace

import pytest
import rtmidi

from tests.jack import jack, until  # noqa: F401
from ttaudio.devices import midi_ports
from ttaudio.devices.midi_clock import START, STOP, TICK, ClockChoice

RESCANS = """
import os, resource
from ttaudio.devices.midi_inputs import Inputs
ports = Inputs()
def held():
    for _ in range(1000):
        ports.connect("keys")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, len(os.listdir("/proc/self/fd"))
(memory, files), (later_memory, later_files) = held(), held()
print(ports.connected, later_memory - memory < 200, later_files - files, flush=True)
os._exit(0)
"""


def test_a_thousand_rescans_leak_nothing(jack):  # noqa: F811
    jack.client("jack_midiseq", "keys", 24_000, 0, 60, 8000)
    until(lambda: "keys:out" in jack.ports())
    done = subprocess.run([sys.executable, "-c", RESCANS], capture_output=True, text=True, timeout=100)
    assert done.stdout == "['keys:out'] True 0\n", done.stderr


@pytest.fixture
def system(monkeypatch):
    """Stands in for another system's RtMidi, as its source describes it. Virtual ports show in the list of ports."""
    made = SimpleNamespace(api=None, names=[], clients=0, refusing=False)

    class Client:
        def __init__(self, *_):
            made.clients += 1

        def get_ports(self):
            return made.names

        def open_virtual_port(self, name):
            assert made.api != rtmidi.API_WINDOWS_MM
            made.names.append(name)

        def open_port(self, *_):
            if made.refusing:
                raise rtmidi.SystemError("in use")
            return self

        def delete(self):
            made.clients -= 1

    monkeypatch.setattr(midi_ports, "_client", Client)
    monkeypatch.setattr(rtmidi, "get_compiled_api", lambda: [made.api])
    return made


def test_on_a_mac_our_ports_bear_our_name_and_twins_are_told_apart(system):
    system.api, system.names = rtmidi.API_MACOSX_CORE, ["Keys", "Keys"]
    midi_ports.Ports("output")
    assert midi_ports.Ports("input").available() == ["Keys", "Keys #2"]
    assert system.names[2:] == ["ttaudio out", "ttaudio in"]


def test_on_windows_a_port_keeps_its_name_when_another_goes_and_we_have_none(system):
    system.api, system.names = rtmidi.API_WINDOWS_MM, ["Pads 0", "Keys 49 1"]
    ports = midi_ports.Ports("input")
    assert ports.connect(ports.available()[1:])
    system.names = ["Keys 49 0"]
    assert not ports.connect(ports.available())
    assert (ports.connected, ports.has_own_port) == (["Keys 49"], False)


def test_a_port_that_will_not_open_leaks_no_client(system):
    system.api, system.names, system.refusing = rtmidi.API_WINDOWS_MM, ["Keys 0"], True
    ports = midi_ports.Ports("input")
    assert not any(ports.connect(ports.available()) for _ in range(10))
    assert system.clients == 1


def followed(choice, start, end, *ports):
    """Those whose last tick was obeyed, after all have ticked between these times."""
    for tick in range(round(start * 48), round(end * 48)):
        obeyed = [port for port in ports if choice.follows(tick / 48, port, TICK)]
    return obeyed


def test_the_clock_that_says_start_is_followed_and_not_an_idle_piano():
    choice = ClockChoice()
    followed(choice, 0, 5, "piano")
    assert choice.follows(5, "daw", START)
    assert followed(choice, 5, 6, "piano", "daw") == ["daw"]
    assert not choice.follows(6, "piano", START)
    assert not choice.follows(6, "piano", STOP)
    assert choice.follows(6, "daw", STOP)
    assert followed(choice, 6, 9, "piano") == []


def test_a_clock_that_was_already_running_is_followed_only_if_it_was_alone():
    assert followed(ClockChoice(), 0, 3, "piano", "daw") == []
    choice = ClockChoice()
    followed(choice, 0, 3, "daw")
    assert followed(choice, 3, 6, "piano", "daw") == ["daw"]
