import csv
import subprocess
import sys

from ttaudio import simulate


def test_a_trace_holds_what_the_api_returns(cli, tmp_path):
    cli("simulate", "--learner", "paper", "--agents", 3, "--steps", 200, "--seed", 2, "-o", "trace.csv")
    with (tmp_path / "trace.csv").open() as file:
        rows = list(csv.reader(file))
    trace = simulate(3, 200, learner="paper", seed=2)
    assert rows[0] == ["step", "open", "callers"]
    assert rows[1:] == [
        [str(step), str(int(trace.open[step])), " ".join(map(str, trace.calls[step].nonzero()[0]))]
        for step in range(200)
    ]


def test_a_preset_is_listed_and_copied_but_never_over_a_file(cli):
    assert "kotekan" in cli("presets").stdout
    cli("presets", "duet", "-o", "mine.toml")
    assert cli("presets", "mine.toml").stdout == cli("presets", "duet").stdout
    assert "exists" in cli("presets", "forest", "-o", "mine.toml", ok=False).stderr


def imported_by(*words, cwd=None):
    command = [sys.executable, "-X", "importtime", "-m", "ttaudio", *words]
    report = subprocess.run(command, capture_output=True, text=True, check=True, cwd=cwd).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_help_loads_nothing_heavy():
    assert not imported_by("--help") & {"numpy", "pydantic", "pyo"}


def test_render_needs_no_device_library(tmp_path):
    assert not imported_by("render", "--duration", "1", "-o", "t.wav", cwd=tmp_path) & {"sounddevice", "rtmidi"}
