from typing import Any

from ttaudio.cli.live_command import live_command


@live_command(unattended=True)
def gallery(plan: Any, page: dict[str, Any]) -> None:
    """Play unattended: wait for devices, keep opening hours and memory."""
    from ttaudio.cli.performing import perform

    perform(plan, page)
