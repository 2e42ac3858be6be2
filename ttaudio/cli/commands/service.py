import getpass
import sys
from pathlib import Path
from typing import Any

from ttaudio.cli.live_command import live_command
from ttaudio.errors import UserError


@live_command(unattended=True)
def service(plan: Any, page: dict[str, Any]) -> None:
    """Print the file with which this system starts `gallery`, with these options, by itself."""
    from ttaudio.devices.osc import check_senders
    from ttaudio.engine import Engine, Setup
    from ttaudio.gallery.service import service_file
    from ttaudio.stage.gate import is_loopback
    from ttaudio.stage.server import encryption_from, listening

    if plan.learn:
        raise UserError("A service would map a controller again at every boot. Use --learn once, with `play`.")
    if not is_loopback(page["host"]) and not (page["token"] and any(word.startswith("--token") for word in sys.argv)):
        raise UserError(f"On --host {page['host']} the page needs a token that outlasts a boot. Add --token WORD.")
    if page["qr"] and is_loopback(page["host"]):
        raise UserError("--qr shows a link for visitors' phones. Add --host 0.0.0.0, so that they can reach it.")
    encryption_from(page["certificate"], page["key"])
    listening(page["host"], 0).close()  # any port, since the gallery may be running on its own
    if plan.venue.osc.input:
        check_senders(plan.venue.osc.input, plan.venue.osc.allow)
    piece = plan.piece
    setup = Setup(venue=plan.venue, patch_folders=plan.patch_folders, samples=piece.samples, material=piece.material)
    Engine(plan.preset, setup).close()  # tries each patch
    command = [sys.executable, "-m", "ttaudio", "gallery", *sys.argv[2:]]
    print(service_file(command, Path.cwd(), getpass.getuser()), end="")
