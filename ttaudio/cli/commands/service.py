import getpass
import sys
from pathlib import Path
from typing import Any

from ttaudio.cli.live_command import live_command
from ttaudio.errors import UserError


@live_command(unattended=True)
def service(plan: Any, page: dict[str, Any]) -> None:
    """Print a systemd service that runs `gallery`, with these options, at boot."""
    from ttaudio.engine import Engine, Setup
    from ttaudio.live.systemd import unit

    if plan.learn:
        raise UserError("A service would map a controller again at every boot. Use --learn once, with `play`.")
    Engine(plan.preset, Setup(venue=plan.venue, patch_folders=plan.patch_folders)).close()  # tries each patch
    print(unit([sys.executable, "-m", "ttaudio", "gallery", *sys.argv[2:]], Path.cwd(), getpass.getuser()), end="")
