"""Starting at boot under systemd, launchd or Windows's Task Scheduler, and feeding systemd's watchdog."""

import os
import re
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ttaudio.errors import UserError

WATCHDOG = 30
INHERITED = (  # so that the service is the gallery as tried, and finds the desktop and its sound server
    *("XDG_CONFIG_HOME", "XDG_STATE_HOME", "JACK_DEFAULT_SERVER"),
    *("XDG_RUNTIME_DIR", "PULSE_SERVER", "DBUS_SESSION_BUS_ADDRESS"),
)
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff]")
EXPANDED = re.compile(r"%[^%\s]+%|\$\(Arg\d+\)")  # by the Task Scheduler, which has no way to quote them


def notify(message: str) -> None:
    """Does nothing unless systemd is listening."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            line.setblocking(False)
            line.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)


def service_file(command: Sequence[str], folder: Path, user: str) -> str:
    """For this computer's system."""
    if sys.platform == "darwin":
        return launch_agent(command, folder)
    return scheduled_task(command, folder, user) if sys.platform == "win32" else unit(command, folder, user)


def _inherited() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED if name in os.environ}


def _refuse(pattern: re.Pattern, *words: object) -> None:
    for word in map(str, words):
        if found := pattern.search(word):
            raise UserError(f"A service cannot be given {found[0]!r}, as in {word!r:.60}. Use a name without it.")


def launch_agent(command: Sequence[str], folder: Path) -> str:
    """An agent rather than a daemon, since only a logged-in user's programs may have the microphone."""
    import plistlib

    _refuse(NOT_IN_XML, *command, folder)
    agent = {
        "Label": "ttaudio",
        "ProgramArguments": list(command),
        "WorkingDirectory": str(folder),
        "EnvironmentVariables": _inherited(),
        "RunAtLoad": True,
        "KeepAlive": True,
        "ProcessType": "Interactive",  # or it would be throttled
    }
    return plistlib.dumps(agent).decode()


def scheduled_task(command: Sequence[str], folder: Path, user: str) -> str:
    """It is started at logon, and each minute unless it is running. In ASCII, whatever encoding the shell saves."""
    from xml.sax.saxutils import escape

    for pattern in NOT_IN_XML, EXPANDED:
        _refuse(pattern, *command, folder)
    task = f"""\
<?xml version="1.0"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>ttaudio gallery</Description></RegistrationInfo>
  <Triggers>
    <LogonTrigger><UserId>{escape(user)}</UserId></LogonTrigger>
    <TimeTrigger>
      <Repetition><Interval>PT1M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author"><UserId>{escape(user)}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>4</Priority>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>{escape(subprocess.list2cmdline(command[:1]))}</Command>
      <Arguments>{escape(subprocess.list2cmdline(command[1:]))}</Arguments>
      <WorkingDirectory>{escape(str(folder))}</WorkingDirectory>
    </Exec>
  </Actions>
</Task>
"""
    return task.encode("ascii", "xmlcharrefreplace").decode()


def _quoted(word: str) -> str:
    for special, plain in ("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%"):
        word = word.replace(special, plain)
    return f'"{word}"'


def unit(command: Sequence[str], folder: Path, user: str) -> str:
    words = (_quoted(word).replace("$", "$$") for word in command)
    variables = (_quoted(f"{name}={value}") for name, value in _inherited().items())
    # The user's own manager is what starts PipeWire or PulseAudio.
    session = f"user@{os.getuid()}.service" if "XDG_RUNTIME_DIR" in os.environ else ""
    return f"""\
[Unit]
Description=ttaudio gallery
Wants={session}
After=sound.target {session}
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart={" ".join(words)}
Environment={" ".join(variables)}
WorkingDirectory={str(folder).replace("%", "%%")}
User={user}
SupplementaryGroups=audio
Restart=always
RestartSec=2
WatchdogSec={WATCHDOG}
KillMode=mixed
LimitRTPRIO=95
LimitMEMLOCK=infinity

[Install]
WantedBy=multi-user.target
"""
