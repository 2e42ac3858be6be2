"""Cards and MIDI on real PipeWire and PulseAudio servers."""

import subprocess
import sys

import numpy as np
import pytest

from tests.desktop import RATE, SURROUND, PipeWire, PulseAudio
from tests.jack import until
from tests.show import Show
from ttaudio.devices import cards, portaudio
from ttaudio.devices.desktop import desktop_devices
from ttaudio.devices.routes import DeviceError
from ttaudio.settings.venue import Audio, Space

TIMES = np.arange(60 * RATE) / RATE


def command(desktop, *words, **variables):
    done = subprocess.run([sys.executable, *words], env=desktop.env | variables, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.fixture(params=[PipeWire, PulseAudio])
def desktop(request):
    with request.param() as server:
        server.plug("inside", "Built-in Audio")
        server.pactl("set-default-sink", "inside")
        yield server


def test_channels_are_the_cards_own_and_a_removed_card_is_waited_for(desktop, tmp_path):
    desktop.plug("hall", "Octopus Surround 7.1", SURROUND)
    desktop.plug("stage", "Duo Stereo")
    words = "--device", "octopus", "--outputs", "3,6", "--mic", "Monitor of Duo", "--inputs", 1
    with Show(tmp_path, *words, env=desktop.env) as show:
        show.until(lambda: show.status().get("devices", {}).get("input") == "Monitor of Duo Stereo")
        notes = np.sin(2 * np.pi * np.outer(TIMES, [440, 262])) * (TIMES % 0.5 < 0.25)[:, None] * [0.05, 0.5]
        desktop.play("stage", notes)
        sounding = show.until(lambda: list(np.flatnonzero(desktop.record("hall", 0.3, SURROUND).any(axis=0)) + 1))
        assert sounding == [3, 6]
        pitches = show.until(lambda: [call["pitch"] for call in show.events("call", human=True) if call["pitch"]])
        assert pitches[0] == pytest.approx(69, abs=0.5)

        desktop.unplug("hall")
        assert not desktop.record("inside", 0.5).any()
        show.until(lambda: "Waiting for the sound card" in show.output)
        desktop.plug("hall", "Octopus Surround 7.1", SURROUND)
        show.until(lambda: desktop.record("hall", 0.3, SURROUND).any())


def test_cards_have_the_desktops_names_and_only_their_own_channels(desktop, monkeypatch):
    monkeypatch.setenv("PULSE_SERVER", desktop.variables["PULSE_SERVER"])
    monkeypatch.setattr(cards, "_desktop", desktop_devices)
    monkeypatch.setattr(portaudio, "portaudio_devices", lambda _: [])  # which would look at this computer's cards
    assert cards.output_route(Audio(output="default"), Space()).name == "Built-in Audio"
    with pytest.raises(DeviceError, match="from 1 to 2"):
        cards.output_route(Audio(outputs=(3, 4)), Space())
    for wanted in "", "Built-in":
        with pytest.raises(DeviceError, match=r"No (microphone|audio input)"):
            cards.input_route(Audio(input=wanted), RATE)


def test_through_alsa_alone_it_finds_a_latency_that_suits_a_long_quantum(tmp_path):
    with PipeWire(quantum=1024) as desktop:
        desktop.plug("inside", "Built-in Audio")
        with Show(tmp_path, env=desktop.env | desktop.through_alsa) as show:
            show.sees("beat", number=2)
            assert desktop.record("inside", 0.5).any()
            assert (show.status()["restarts"], show.status()["devices"]["output"]) == (0, "default")


KEYS = """
import jack, time
client = jack.Client("keys")
port = client.midi_outports.register("out")
client.set_process_callback(lambda _: (port.clear_buffer(), port.write_midi_event(0, b"\\x90\\x3c\\x40")))
with client:
    time.sleep(60)
"""
LISTENER = """
import os, time
from ttaudio.devices.midi_inputs import Inputs
inputs = Inputs()
for _ in range(100):
    inputs.connect("keys")
    time.sleep(0.05)
    if heard := next(inputs.receive(), None):
        print(heard[0], heard[1].hex(), flush=True)
        break
os._exit(0)
"""


def test_midi_comes_in_through_pipewires_jack():
    with PipeWire() as desktop:
        desktop.client(sys.executable, "-c", KEYS, variables=desktop.through_jack)
        until(lambda: "keys:out 903c40" in command(desktop, "-c", LISTENER, **desktop.through_jack))
