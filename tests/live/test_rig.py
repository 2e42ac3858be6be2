"""MIDI, clock, Link and OSC, each against another program."""

import os
import socket
import subprocess
import sys

import numpy as np
import pytest

import ttaudio
from tests.jack import Jack, Synth, jack, until  # noqa: F401
from tests.show import Show, free_port
from ttaudio.settings.venue import default_venue_path, load_venue

DAW = """
import itertools, select, sys, time, rtmidi
port = rtmidi.MidiOut(rtmidi.API_UNIX_JACK, "daw").open_virtual_port("out")
began = time.monotonic()
for tick in itertools.count():
    while select.select([0], [], [], max(began + tick * 60 / 90 / 24 - time.monotonic(), 0))[0]:
        port.send_message(bytes.fromhex(sys.stdin.buffer.raw.readline().decode()))
    port.send_message([0xF8])
"""


def start_daw(jack):  # noqa: F811
    """It sends a clock at 90 BPM. Other messages are repeated until they have their effect: a dropout can lose one."""
    daw = jack.client(sys.executable, "-c", DAW, stdin=subprocess.PIPE, bufsize=0)
    until(lambda: "daw:out" in jack.ports())
    return lambda message, effect: until(lambda: effect() or not daw.stdin.write(f"{message}\n".encode()))


@pytest.mark.parametrize(("victim", "number"), [("engine", 9), ("midi_out", 15), ("parent", 9), ("parent", 15)])
def test_no_note_is_stuck_and_the_clock_stops_on_any_exit(tmp_path, jack, victim, number):  # noqa: F811
    synth = Synth(jack, tmp_path / "dump.txt")
    long_notes = "--set", "choirs.bells.sustain=16", "--set", "harmony.reference=446"
    with Show(tmp_path, "--midi-out", "synth", "--clock-out", *long_notes) as show:
        show.until(lambda: synth.sounding() >= 2 and any(data == b"\xfa" for _, data in synth.messages()))
        os.kill(show.children().get(victim, show.process.pid), number)

        def stopped_in_silence():
            stops = [number for number, (_, data) in enumerate(synth.messages()) if data == b"\xfc"]
            return any(not synth.sounding(stop) for stop in stops)

        until(stopped_in_silence)
    sent = [data for _, data in synth.messages()]
    bend = next(data for data in sent if data[0] >> 4 == 14)
    assert (bend[1] + 128 * bend[2] - 8192) / 4096 == pytest.approx(12 * np.log2(446 / 440), abs=0.01)
    ticks = [frame for frame, data in synth.messages() if data == b"\xf8"]
    assert np.median(np.diff(ticks)) == pytest.approx(48_000 / 48, abs=jack.period)


def test_for_a_slow_synth_the_sound_is_held_back(tmp_path, jack):  # noqa: F811
    (tmp_path / "hall.toml").write_text("version = 1\nlatency.midi = -0.1\nmidi.bend = 0")
    jack.client("jack_midisine")
    until(lambda: "midisine:midi_in" in jack.ports())
    short = "--agents", 1, "--set", "choirs.bells.patch=marimba", "--set", "choirs.bells.sustain=0.3"
    with Show(tmp_path, "--venue", "hall.toml", "--midi-out", "midisine", "--set", "room.reverb=0", *short) as show:
        show.until(lambda: show.events("call") and show.status()["devices"]["midi"])
        both = jack.record(tmp_path / "both.wav", 4, "midisine:audio_out", "PortAudio:out_0")
    # All the notes are compared, since a dropout can lose any one of them.
    levels = abs(both[: len(both) // 480 * 480]).reshape(-1, 480, 2).max(axis=1)
    synth, card = np.diff(levels, axis=0).clip(0).T
    lag = max(range(-10, 20), key=lambda hundredths: np.roll(synth, hundredths) @ card)
    assert lag / 100 == pytest.approx(0.1, abs=0.04)


def test_it_follows_a_daws_clock_and_learns_its_controllers(tmp_path, jack):  # noqa: F811
    send = start_daw(jack)
    lessons = "--learn", "density", "--learn", "mute=2", "--learn", "volume"
    with Show(tmp_path, "--midi", "daw", "--clock-in", "--record", "take.wav", *lessons) as show:
        show.until(lambda: any(abs(beat["tempo"] - 90) < 1 for beat in show.events("beat")))
        send("b0 07 40", lambda: "density is now" in show.output)
        show.until(lambda: "Move the controller for mute" in show.output)
        send("91 24 7f", lambda: "mute=2 is now" in show.output)
        send("b0 07 40", lambda: "volume is now" in show.output and "no longer works density" in show.output)
        send("b0 07 00", lambda: show.events("control", name="volume", value=-60))
        send("81 24 00\n91 24 7f", lambda: show.events("control", name="mute", value=2))
        send("fc", lambda: show.events("control", name="pause", value=1))
        send("fa", lambda: show.events("control", name="pause", value=0))
        assert not show.events("call", human=True)
    kept = load_venue(default_venue_path()).midi.controllers
    assert [(each.control, each.kind, each.number) for each in kept] == [("mute", "note", 36), ("volume", "cc", 7)]
    replayed = ttaudio.render(inputs=tmp_path / "take.wav").events
    assert [event for event in replayed if event["type"] == "call"] == show.events("call") != []


def test_osc_works_the_controls_which_outlast_the_preset(tmp_path, jack):  # noqa: F811
    port, dump = free_port(socket.SOCK_DGRAM), tmp_path / "dump.txt"
    with dump.open("w") as file:
        jack.client("oscdump", "-L", port, stdout=file)
    with Show(tmp_path, "--osc-out", f"127.0.0.1:{port}", "--next", "duet", "--wait") as show:
        show.sees("beat")
        assert not show.events("call")
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for junk in (
                b"",
                b"/ttaudio/volume\0,f\0\0",
                b"/ttaudio/call\0\0\0,s\0\0x\0\0\0",
                b"#bundle\0" + b"\xff" * 20,
            ):
                sender.sendto(junk, ("127.0.0.1", show.osc_port))
        for message in ["start"], ["reference", 442], ["record", 1], ["call", 67, 0.5, 0.2]:
            show.send(*message)
        show.until(lambda: '/ttaudio/call sfffii "human-1" 67.0' in dump.read_text())
        show.until(lambda: '/ttaudio/call sfffii "bells-' in dump.read_text())
        show.send("next")
        assert show.reaches(preset="duet", sounding=True)["restarts"] == 0
        show.until(lambda: len(show.events("control", name="reference", value=442)) == 2)
        show.until((tmp_path / "take-2.wav").exists)


LINK = """
import asyncio, json, socket, subprocess, sys, time, aalink
from pathlib import Path
from pythonosc.osc_message import OscMessage
from tests.show import Show

async def main():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    link = aalink.Link(132)
    link.start_stop_sync_enabled, link.enabled, link.quantum = True, True, 4
    await asyncio.sleep(1)  # the older session keeps its tempo
    with socket.socket(type=socket.SOCK_DGRAM) as lights, Show(Path(sys.argv[1]), "--link", "--osc-out", 9000) as show:
        lights.bind(("127.0.0.1", 9000))
        lights.settimeout(60)
        phases = []
        while len(phases) < 3:
            message = OscMessage(lights.recv(999))
            if message.address == "/ttaudio/beat" and message.params[1:] == [132, 1]:
                phases.append((link.beat + 2) % 4 - 2)
        link.playing = True
        show.send("pause", 1)
        show.sees("control", name="pause")
        show.send("tempo", 84)
        show.until(lambda: abs(link.tempo - 84) < 0.01)
        assert link.playing, "start and stop are shared only when asked"
        print(json.dumps(min(map(abs, phases[1:]))), flush=True)

asyncio.run(main())
"""


START_STOP = """
import asyncio, subprocess, sys, time, aalink
from pathlib import Path
from tests.show import Show

async def main():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    link = aalink.Link(100)
    link.start_stop_sync_enabled, link.enabled, link.quantum = True, True, 4
    await asyncio.sleep(1)
    link.playing = True
    with Show(Path(sys.argv[1]), "--link", "--link-start-stop", "--wait") as show:
        show.until(lambda: len(show.events("beat", tempo=100)) > 2)
        assert link.playing and not show.events("call"), "joining changes nobody"
        link.playing = False
        time.sleep(0.2)
        show.until(lambda: 0.5 < link.phase < 1.5)
        link.playing = True
        (resumed,) = show.sees("control", name="pause", value=0)
        beat = [beat for beat in show.events("beat") if beat["time"] < resumed["time"]][-1]
        assert beat["number"] % 4 in (3, 0), "it waits for the bar line"
        link.playing = False
        show.until(lambda: len(show.events("control", name="pause", value=1)) == 2)
        for move, playing in ("start", True), ("panic", False), ("pause", True):
            show.send(move)
            show.until(lambda: link.playing == playing)
        show.until(lambda: len(show.events("control", name="pause", value=0)) == 3)
    assert link.playing, "leaving changes nobody"

asyncio.run(main())
"""


@pytest.fixture
def in_a_private_network(tmp_path, request):
    """Link sends multicast."""

    def run(script):
        command = ["unshare", "--map-root-user", "--net", sys.executable, "-c", script, tmp_path]
        with Jack() as absent:
            env, root = absent.env | {"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}, request.config.rootpath
            done = subprocess.run(command, cwd=root, env=env, capture_output=True, text=True, timeout=200)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_link_shares_tempo_and_bar_with_a_peer(in_a_private_network):
    assert float(in_a_private_network(LINK)) < 0.25  # beats


def test_link_shares_start_and_stop_both_ways_when_asked(in_a_private_network):
    in_a_private_network(START_STOP)
