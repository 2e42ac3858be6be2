"""No output costs the user a file."""

import stat
import subprocess
import sys
from itertools import product

import mido
import pytest
import soundfile

from ttaudio.errors import UserError
from ttaudio.files.event_log import event_line
from ttaudio.files.memory import held_memory, write_memory
from ttaudio.files.output_checks import refuse_misnamed
from ttaudio.paths import replacing, shipped

WRITERS = {
    ".wav": lambda path: soundfile.write(path, [0.0], 8000, format="WAV"),
    ".mid": lambda path: mido.MidiFile(tracks=[mido.MidiTrack()]).save(path),
    ".json": lambda path: write_memory(path, {"type": "call", "known_at": 1}),
    ".jsonl": lambda path: path.write_text(event_line({"type": "beat", "time": 0, "known_at": 0})),
    ".toml": lambda path: path.write_bytes((shipped("presets") / "duet.toml").read_bytes()),
    ".csv": lambda path: path.write_text("step,open,callers\n"),
    ".png": lambda path: path.write_bytes(b"\x89PNG\r\n"),
}
WAITS = """
import sys
from pathlib import Path
from ttaudio.paths import exclusive, replacing
with exclusive(Path("m.json"), ""), replacing(Path("long.wav")):
    print(flush=True)
    sys.stdin.read()
"""


def test_an_output_replaces_only_its_own_kind_whatever_the_name(tmp_path):
    for there, output in product(WRITERS, WRITERS):
        WRITERS[there](path := tmp_path / f"file{output}")
        if there == output:
            refuse_misnamed({output: path})
        else:
            with pytest.raises(UserError, match="would overwrite"):
                refuse_misnamed({output: [path]})


@pytest.mark.parametrize(
    ("output", "name", "text"),
    [
        (".csv", "counts.csv", "date,visits,turns"),
        (".jsonl", "package.json", '{"type": "module"}'),
        (".json", "package.json", '{"type": "module"}'),
        (".json", "notes", "Ring the front desk"),
    ],
)
def test_a_file_that_is_not_ours_is_never_replaced(tmp_path, output, name, text):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(UserError, match="another kind of file"):
        refuse_misnamed({output: path})


def test_a_private_file_is_private_while_it_is_replaced_and_after(tmp_path):
    (path := tmp_path / "private").touch(0o600)
    with replacing(path) as draft:
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_another_programs_draft_and_memory_are_its_own_until_it_is_killed(tmp_path):
    def drafts_after_a_write():
        with replacing(tmp_path / "other.wav"):
            pass
        return list(tmp_path.glob(".*long.wav"))

    with subprocess.Popen([sys.executable, "-c", WAITS], cwd=tmp_path, stdin=-1, stdout=-1) as other:
        other.stdout.readline()
        assert drafts_after_a_write()
        (tmp_path / "alias").symlink_to("m.json")
        with pytest.raises(UserError, match="Another ttaudio is using"), held_memory(tmp_path / "alias"):
            pass
        other.kill()
    assert not drafts_after_a_write()
    with held_memory(tmp_path / "m.json") as learned:
        assert learned is None
