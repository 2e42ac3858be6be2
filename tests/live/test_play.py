"""`play` on a real JACK server."""

import os
import signal

import numpy as np
import pytest
import soundfile

from tests.jack import Jack, jack, until  # noqa: F401
from tests.show import Show, alive, read_events

TONE = ("jack_metro", "-n", "singer", "-b", 20, "-f", 330, "-D", 1500, "-A", 0.3, "-a", 2, "-d", 2)


def holds_the_agents_back(show):
    """A person's long note, through which the agents, who otherwise call twice a second, must be silent.

    A dropout can cut a note short or in two, so it waits for one that came through whole.
    """

    def long_notes():
        theirs = [
            event for event in show.events() if event["type"] in ("call", "release") and "human" in event["member"]
        ]
        kinds = [event["type"] for event in theirs]
        whole = [
            theirs[n : n + 2] for n in range(1, len(kinds)) if kinds[n - 1 : n + 2] == ["release", "call", "release"]
        ]
        return [(call, end) for call, end in whole if end["time"] - call["time"] > 0.5]

    call, release = show.until(long_notes)[0]
    assert not [e for e in show.events("call", human=False) if call["known_at"] < e["time"] < release["time"]]
    show.sees("call", human=False)
    return call


def test_it_plays_what_render_does_on_the_chosen_outputs_at_the_cards_rate(tmp_path, cli):
    with Jack(rate=44_100, channels=4) as card:
        card.start()
        words = "--device", "syst", "--outputs", "3,4", "--duration", 6, "--seed", 5, "--record", "take.wav"
        with Show(tmp_path, *words, env=card.env) as show:
            show.reaches(sounding=True)
            heard = card.record(tmp_path / "card.wav", 1, *(f"PortAudio:out_{n}" for n in range(4)))
            assert show.process.wait(60) == 0
    assert list(heard.any(axis=0)) == [False, False, True, True]
    cli("render", "piece.toml", "--duration", 6, "--seed", 5, "--rate", 44_100, "-o", "r.wav", "--events", "r.jsonl")
    assert show.events("call") == read_events(tmp_path / "r.jsonl", "call") != []
    played, expected = (soundfile.read(tmp_path / name)[0] for name in ("take.wav", "r.wav"))
    assert np.allclose(played[: len(expected)], expected, atol=1e-3)


def test_a_tone_at_the_input_is_a_person_and_can_be_replayed(tmp_path, jack, cli):  # noqa: F811
    with Show(tmp_path, "--mic", "--inputs", 2, "--record", "take.wav", "--record-inputs") as show:
        assert "only silence" in show.reaches(dead_microphone=True)["problems"][0]
        jack.client(*TONE)
        jack.connect("singer:20_bpm", "PortAudio:in_1")
        assert holds_the_agents_back(show)["pitch"] == pytest.approx(64, abs=0.5)
        show.reaches(dead_microphone=False)
        jack.connect("PortAudio:out_0", "PortAudio:in_1")  # an echo, which the replay must remove in the same way
        beats = len(show.events("beat"))
        show.until(lambda: len(show.events("beat")) > beats + 2)
    cli("render", "--input", "take.wav", "-o", "again.wav", "--events", "again.jsonl")
    played, again = (read_events(tmp_path / name, "call") for name in ("take.events.jsonl", "again.jsonl"))
    assert again == played


def test_a_note_at_the_port_is_a_person(tmp_path, jack):  # noqa: F811
    with Show(tmp_path, "--midi") as show:
        show.sees("call", human=False)
        jack.client("jack_midiseq", "keys", 96_000, 0, 57, 60_000)
        assert holds_the_agents_back(show)["pitch"] == 57
        assert show.status()["devices"]["midi"] == ["keys:out"]


def test_next_keeps_the_card_open_and_leaves_only_a_breath(tmp_path, jack):  # noqa: F811
    """The gap is counted in JACK's frames, and the shorter of two is taken, since a busy machine can stretch one."""
    with Show(tmp_path, "--next", "piece.toml") as show:
        show.sees("call")
        card = jack.client("jack_rec", "-f", tmp_path / "card.wav", "-d", 5, "-B", 1 << 20, "PortAudio:out_0")
        until(lambda: len(jack.connections("PortAudio:out_0")) == 2)
        engine = show.children()["engine"]
        for piece in 2, 3:
            show.send("next")
            show.until(lambda piece=piece: len(show.events("beat", number=0)) == piece)
        assert show.children()["engine"] == engine
        assert card.wait(60) == 0
    sound = soundfile.read(tmp_path / "card.wav")[0]
    gaps = np.diff(np.flatnonzero(sound)) / jack.rate
    assert gaps[gaps > 0.05].min() < 0.5


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_without_a_card_it_says_so_and_a_signal_fades_it_out(tmp_path, number):
    with Jack() as absent, Show(tmp_path, "--record", "take.wav", "--memory", "memory.json", env=absent.env) as show:
        show.sees("call")
        assert show.status()["speakerless"]
        show.process.send_signal(number)
        assert show.process.wait(30) == 0
    sound = soundfile.read(tmp_path / "take.wav")[0]
    assert "No sound card" in show.output
    assert abs(sound[-48_000:-24_000]).max() > 100 * abs(sound[-256:]).max()
    assert (tmp_path / "memory.json").exists()


def test_the_page_can_be_the_only_loudspeaker_although_there_is_a_card(tmp_path, jack):  # noqa: F811
    with Show(tmp_path, "--device", "page") as show:
        show.reaches(sounding=True, speakerless=True, problems=[])
        assert not [port for port in jack.ports() if "PortAudio" in port]


def test_no_child_outlives_a_killed_parent(tmp_path, jack):  # noqa: F811
    with Show(tmp_path, "--midi") as show:
        show.reaches(sounding=True)
        children = show.children()
        assert children.keys() == {"engine", "midi"}
        os.kill(show.process.pid, signal.SIGKILL)
        until(lambda: not any(map(alive, children.values())))


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["--device", "Motu"], "choose from: system"),
        (["--mic", "Rode"], "choose from: system"),
        (["--mic", "duet"], "put duet before the options"),
        (["--outputs", "3,4"], "from 1 to 2"),
        (["--rate", 96_000], "--rate 48000"),
        (["--midi", "Keystation"], "Connect it"),
        (["--midi", "--learn", "loudness"], "volume"),
        (["--events", "piece.toml"], "overwrite"),
        (["--events", "/dev/full", "--duration", 1], "ttaudio: Cannot save the events"),
        (["--record", "nowhere/take.wav"], "folder"),
    ],
)
def test_what_cannot_work_is_refused_with_its_remedy(tmp_path, jack, cli, words, remedy):  # noqa: F811
    (tmp_path / "piece.toml").write_text("version = 1")
    assert remedy in cli("play", "piece.toml", "--port", 0, *words, ok=False).stderr


def test_midi_without_a_midi_system_is_refused(tmp_path):
    with Jack() as absent, Show(tmp_path, "--midi", env=absent.env) as show:
        assert show.process.wait(60) == 1
    assert "ttaudio: No MIDI system is running" in show.output
