import plistlib
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ttaudio.errors import UserError
from ttaudio.gallery.service import launch_agent, scheduled_task, unit

COMMAND = ["/My Programs/python", "-m", "ttaudio", "gallery", "--device", 'Café "<USB>" & 100%']
FOLDER = Path("/Zoë & co")


def test_launchd_is_given_the_words_as_they_were():
    agent = plistlib.loads(launch_agent(COMMAND, FOLDER).encode())
    assert (agent["ProgramArguments"], agent["WorkingDirectory"], agent["KeepAlive"]) == (COMMAND, str(FOLDER), True)


@pytest.mark.parametrize("encoding", ["cp850", "utf-16"])
def test_a_scheduled_task_is_the_same_however_the_shell_saves_it(encoding):
    task = ElementTree.fromstring(scheduled_task(COMMAND, FOLDER, "Zoë").encode(encoding))
    found = [task.findtext(f".//{{*}}{name}") for name in ("Command", "Arguments", "WorkingDirectory", "UserId")]
    assert found == ['"/My Programs/python"', subprocess.list2cmdline(COMMAND[1:]), str(FOLDER), "Zoë"]


@pytest.mark.parametrize("word", ["%PATH%", "bell\a"])
def test_what_the_scheduler_would_change_is_refused(word):
    with pytest.raises(UserError, match="without it"):
        scheduled_task([*COMMAND, word], FOLDER, "me")


def test_a_unit_made_on_a_desktop_reaches_its_sound_server(monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", "/run/user/1000")
    text = unit(COMMAND, FOLDER, "me")
    assert '"XDG_RUNTIME_DIR=/run/user/1000"' in text
    assert "Wants=user@" in text
