"""Recovery, with a real JACK server that comes and goes."""

import os
import resource
import signal
import socket
import subprocess
from datetime import UTC, datetime, timedelta

import soundfile

from tests.jack import Jack, jack, until  # noqa: F401
from tests.show import Show, alive
from ttaudio.files.memory import read_memory, write_memory
from ttaudio.live.plan import state_folder


def test_it_waits_for_the_card_and_comes_back_with_its_ports_and_settings(tmp_path):
    with (
        Jack() as card,
        Show(tmp_path, "--device", "system", "--midi", "keys", command="gallery", env=card.env) as show,
    ):
        show.until(lambda: any("Waiting" in problem for problem in show.status().get("problems", [])))
        show.send("volume", -3)
        for life in range(1, 3):
            card.start()
            keys = card.client("jack_midiseq", "keys", 96_000, 0, 57, 4800)
            show.reaches(sounding=True, problems=[], devices={"output": "system", "input": None, "midi": ["keys:out"]})
            assert card.record(tmp_path / "card.wav", 1, "PortAudio:out_0").any()
            show.until(lambda life=life: len(show.events("control", name="volume", value=-3)) == life)
            keys.kill()
            show.until(lambda: "keys" in "".join(show.status()["problems"]))
            assert show.status()["sounding"]
            card.stop()
            show.reaches(sounding=False)
    times = [event["known_at"] for event in show.events()]
    assert times == sorted(times)


def test_a_killed_or_hung_engine_is_replaced_with_what_it_knew(tmp_path, jack):  # noqa: F811
    with Show(tmp_path, "--midi", command="gallery") as show:
        show.reaches(sounding=True)
        show.send("call", 40)
        show.reaches(today={"visits": 1, "turns": 1})
        jack.client("jack_midiseq", "keys", 48_000, 0, 90, 4800)
        show.until((state_folder() / "memory.json").exists)
        for restarts, number in enumerate((signal.SIGKILL, signal.SIGSTOP), 1):
            engine = show.children()["engine"]
            os.kill(engine, number)
            show.reaches(sounding=True, restarts=restarts)
            assert not alive(engine)
        show.until(lambda: len(show.events("join", human=True)) > 2)
    assert {call["member"] for call in show.events("call", human=True, pitch=90)} == {"human-2"}
    assert (state_folder() / "counts.csv").exists()
    assert "crashed" in (state_folder() / "ttaudio.log").read_text()


def test_a_microphone_on_another_device_is_lost_and_found_while_the_music_goes_on(tmp_path, jack):  # noqa: F811
    with Show(tmp_path, "--device", "system", "--mic", "singer", command="gallery") as show:
        show.reaches(sounding=True, dead_microphone=True)
        for hertz, pitch in (220, 57), (440, 69):
            singer = jack.client("jack_metro", "-n", "singer", "-b", 60, "-f", hertz, "-D", 400, "-A", 0.3)
            show.until(
                lambda pitch=pitch: any(
                    abs((e["pitch"] or 0) - pitch) < 0.3 for e in show.events(human=True, kind="call")
                )
            )
            singer.terminate()
            singer.wait()
        assert show.reaches(sounding=True)["restarts"] == 0


def test_a_stalled_parent_does_not_stop_the_sound(tmp_path, jack):  # noqa: F811
    with Show(tmp_path, "--record", "take.wav") as show:
        show.reaches(sounding=True)
        show.process.send_signal(signal.SIGSTOP)
        try:
            sound = jack.record(tmp_path / "card.wav", 3, "PortAudio:out_0")
        finally:
            show.process.send_signal(signal.SIGCONT)
        assert abs(sound[-48_000:]).max() > 0.01
        assert show.reaches(sounding=True)["restarts"] == 0


def test_without_its_microphone_or_a_usable_memory_it_plays_and_feeds_the_watchdog(tmp_path, jack):  # noqa: F811
    write_memory(tmp_path / "memory.json", {"agents": "whole, but nonsense"})
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0ttaudio-test-{os.getpid()}")
        systemd.settimeout(30)
        env = os.environ | {"NOTIFY_SOCKET": f"@ttaudio-test-{os.getpid()}"}
        with Show(tmp_path, "--mic", "Rode", "--memory", "memory.json", command="gallery", env=env) as show:
            assert "Rode" in show.reaches(sounding=True, dead_microphone=True)["problems"][0]
            assert [systemd.recv(99) for _ in range(2)] == [b"READY=1", b"WATCHDOG=1"]
    assert read_memory(tmp_path / "memory.json.damaged-1") == {"agents": "whole, but nonsense"}


def test_a_disk_that_fills_is_reported_and_the_take_so_far_opens(tmp_path, jack):  # noqa: F811
    with Show(tmp_path, "--record", "take.wav", command="gallery") as show:
        show.reaches(sounding=True)
        resource.prlimit(show.process.pid, resource.RLIMIT_FSIZE, (700_000, 700_000))
        show.until(lambda: "Cannot save the recording" in "".join(show.status()["problems"]))
        show.reaches(sounding=True, restarts=0)
    assert soundfile.info(tmp_path / "take.wav").duration >= 2


def test_at_closing_time_it_fades_and_closes_the_microphone(tmp_path, jack):  # noqa: F811
    # A time zone a few seconds off puts the end of this minute 14 s from now, time enough for a busy machine to start.
    now = datetime.now(UTC)
    shift = (46 - now.second) % 60
    closes = now + timedelta(seconds=shift + 16)
    opens = closes - timedelta(hours=1)
    (tmp_path / "hall.toml").write_text(
        f'version = 1\nhours = {{ daily = ["{opens:%H:%M}-{closes:%H:%M}"], fade = 1 }}'
    )
    env = os.environ | {"TZ": f"HALL-00:00:{shift:02}"}
    with Show(tmp_path, "--mic", "--venue", "hall.toml", command="gallery", env=env) as show:
        show.reaches(open=True, sounding=True)
        assert show.reaches(open=False, sounding=False)["restarts"] == 0
        until(lambda: not show.children() and "PortAudio:in_0" not in jack.ports())


def test_started_out_of_hours_it_says_why_it_is_silent(tmp_path):
    (tmp_path / "hall.toml").write_text("version = 1\nhours.daily = []")
    with Show(tmp_path, "--venue", "hall.toml", command="gallery") as show:
        show.until(lambda: "[hours] keep it closed" in show.output and "ttaudio play" in show.output)


def test_the_service_passes_systemds_own_check(tmp_path, cli):
    unit = cli("service", "duet", "--device", 'My "USB" 100%', "--mic").stdout
    assert r'"gallery" "duet" "--device" "My \"USB\" 100%%" "--mic"' in unit
    assert f'"XDG_STATE_HOME={state_folder().parent}"' in unit
    (tmp_path / "ttaudio.service").write_text(unit)
    checked = subprocess.run(["systemd-analyze", "verify", "./ttaudio.service"], cwd=tmp_path, capture_output=True)
    assert checked.returncode == 0, checked.stderr
