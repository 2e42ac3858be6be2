import subprocess
import sys

import pytest

from tests.jack import jack, until  # noqa: F401
from ttaudio.settings.venue import load_venue

VENUE = '# The chapel\nversion = 1\nceiling = -6  # the neighbours\n\n[hours]\ndaily = ["10:00-18:00"]\n'


@pytest.fixture
def soundcheck(jack, tmp_path):  # noqa: F811
    """Starts one on a venue file that exists."""
    (tmp_path / "venue.toml").write_text(VENUE)
    command = sys.executable, "-m", "ttaudio", "soundcheck", "--venue", "venue.toml", "--device", "sys"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path}
    return lambda *words: jack.client(*command, *words, **pipes)


def test_a_loopback_is_measured_and_the_venue_keeps_what_it_had(soundcheck, jack, tmp_path):  # noqa: F811
    running = soundcheck("--seconds", 3)
    jack.connect("PortAudio:out_0", "PortAudio:in_1")
    printed, errors = running.communicate(timeout=120)
    assert running.returncode == 0, errors
    assert "Loudspeaker 1, left, on output 1: back after" in printed
    assert "Loudspeaker 2 was not heard" in printed
    venue = load_venue(tmp_path / "venue.toml")
    assert venue.round_trip == pytest.approx(2 * jack.period / jack.rate, abs=1e-4)
    assert (venue.audio.output, venue.audio.input) == ("system", None)
    assert set(VENUE.splitlines()) <= set((tmp_path / "venue.toml").read_text().splitlines())


def test_a_microphone_that_gives_only_zeros_is_reported(soundcheck, tmp_path):
    running = soundcheck("--seconds", 1, "--outputs", 2)
    printed, errors = running.communicate(timeout=120)
    assert running.returncode == 1
    assert "Loudspeaker 1, mono, on output 2: not heard" in printed
    assert "only silence" in errors
    assert printed.index("only silence") < printed.index("not heard")
    assert (tmp_path / "venue.toml").read_text() == VENUE


def test_a_card_that_goes_away_does_not_hang_it(soundcheck, jack):  # noqa: F811
    running = soundcheck("--seconds", 100)
    until(lambda: "Play or sing" in running.stdout.readline())
    jack.stop()
    assert "has stopped" in running.communicate(timeout=60)[1]


def test_a_damaged_venue_is_refused_before_any_sound(cli, tmp_path):
    (tmp_path / "venue.toml").write_text("ceiling = ")
    assert "not valid TOML" in cli("soundcheck", "--venue", "venue.toml", ok=False).stderr
