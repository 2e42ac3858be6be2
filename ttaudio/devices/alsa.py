"""What Linux knows of its cards and PortAudio does not tell: where they are plugged in, and who is using them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ttaudio.devices.routes import Device, Direction

PROC = Path("/proc")
CARD = re.compile(r"^ *(\d+) \[.*?\]: .*? - (.*)\n(?:.* at (usb-[^,\s]+))?", re.MULTILINE)


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(errors="replace")
    return ""


def _field(name: str, path: Path) -> str:
    found = re.search(rf"^{name} *: *(.*)$", _read(path), re.MULTILINE)
    return found[1] if found else ""


def usb_socket(name: str) -> str:
    """Of the card that PortAudio calls this, if it is on USB."""
    cards = CARD.findall(_read(PROC / "asound/cards"))
    return next((socket for number, _, socket in cards if f"(hw:{number}," in name), "")


def busy_devices(direction: Direction) -> Iterator[Device]:
    """PortAudio leaves these out. They are named as it would name them."""
    for number, card, socket in CARD.findall(_read(PROC / "asound/cards")):
        for folder in sorted(PROC.glob(f"asound/card{number}/pcm*{'p' if direction == 'output' else 'c'}")):
            if owner := _field("owner_pid", folder / "sub0/status"):
                words = _field("name", folder / "info").split()
                while words and words[0] in card.split():
                    del words[0]
                name = f"{card}: {' '.join(words) or '-'} (hw:{number},{folder.name[3:-1]})"
                user = _read(PROC / owner / "comm").strip() or "another program"
                yield Device(name=name, channels=0, rate=0, system="ALSA", place=socket, used_by=user)
