from types import SimpleNamespace

from ttaudio.devices import midi_inputs, midi_outputs
from ttaudio.devices.stream_clock import StreamClock


class System:
    """Stands in for RtMidi's ports or for JACK's, since no ALSA sequencer can be counted on."""

    period = 0.005

    def __init__(self, *names):
        self.names, self.connected, self.sent = names, [], []

    def available(self):
        return self.names

    def connect(self, names):
        self.connected = names
        return bool(names)

    def send(self, *message):
        self.sent.append(message)


def both_systems(monkeypatch):
    systems = SimpleNamespace(alsa=System("Minilogue XD 20:0", "Piano 24:0"), jack=System("Minilogue"))
    monkeypatch.setattr(midi_outputs, "Ports", lambda *_, **__: systems.alsa)
    monkeypatch.setattr(midi_outputs, "JackOutput", lambda: systems.jack)
    return midi_outputs.Outputs(), systems


def test_one_port_is_chosen_among_all_systems(monkeypatch):
    outputs, _ = both_systems(monkeypatch)
    for wanted, found in ("minilogue", ["Minilogue"]), ("pia", ["Piano"]), ("", []), ("organ", []):
        assert outputs.connect(wanted) == bool(found)
        assert outputs.connected == found


def test_a_keyboard_that_is_bridged_into_jack_is_heard_once(monkeypatch):
    monkeypatch.setattr(midi_inputs, "Ports", lambda _: System("Piano 24:0"))
    monkeypatch.setattr(midi_inputs, "JackInput", lambda: System("Midi-Bridge:Piano", "daw:out"))
    inputs = midi_inputs.Inputs()
    for wanted, found in ("", ["Piano", "daw:out"]), ("piano", ["Piano"]), ("bridge", ["Midi-Bridge:Piano"]):
        inputs.connect(wanted)
        assert inputs.connected == found


def test_jack_is_told_ahead_and_the_others_on_time(monkeypatch):
    outputs, systems = both_systems(monkeypatch)
    outputs.send(10, b"\xf8")
    outputs.flush(10 - outputs.lead)
    assert (systems.jack.sent, systems.alsa.sent, outputs.next_time) == ([(10, b"\xf8")], [], 10)
    outputs.flush(10)
    assert systems.alsa.sent == [(b"\xf8",)]


def test_a_streams_clock_ignores_late_callbacks_and_follows_a_lost_block():
    clock = StreamClock()
    lateness = [0, *[0.125, 0.0625, 0] * 20, *[1] * 20]
    origins = [clock.origin(100 + block / 64 + late, block / 64) for block, late in enumerate(lateness)]
    assert (set(origins[:70]), origins[-1]) == ({100}, 101)
