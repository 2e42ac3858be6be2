from typing import Any

from ttaudio.cli.live_command import live_command


@live_command(unattended=False)
def play(plan: Any, page: dict[str, Any]) -> None:
    """Perform live. Ctrl-C fades out."""
    from ttaudio.cli.performing import perform

    perform(plan, page)
