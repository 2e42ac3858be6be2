"""Starting at boot under systemd, and feeding its watchdog."""

import os
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

WATCHDOG = 30
INHERITED = "XDG_CONFIG_HOME", "XDG_STATE_HOME", "JACK_DEFAULT_SERVER"  # so that the service is the gallery as tried


def notify(message: str) -> None:
    """Does nothing unless systemd is listening."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            line.setblocking(False)
            line.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)


def _quoted(word: str) -> str:
    for special, plain in ("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%"):
        word = word.replace(special, plain)
    return f'"{word}"'


def unit(command: Sequence[str], folder: Path, user: str) -> str:
    words = (_quoted(word).replace("$", "$$") for word in command)
    variables = (_quoted(f"{name}={os.environ[name]}") for name in INHERITED if name in os.environ)
    return f"""\
[Unit]
Description=ttaudio gallery
After=sound.target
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
