"""Start and stop, shared through Link. A stop acts at once, and a start on the next bar line."""

import asyncio
from collections.abc import Callable

from ttaudio.devices.link import Link

POLL = 0.01  # aalink's callbacks would make Link's thread wait for the interpreter
EARLY = 0.04  # seconds before the bar line, so that the step on it is played


class Transport:
    """`pause` works the engine. `ahead` gives the seconds by which the engine runs ahead of Link's beat."""

    def __init__(self, link: Link, pause: Callable[[float], None], ahead: Callable[[], float]) -> None:
        self._link, self._pause, self._ahead = link, pause, ahead
        self._playing = link.playing
        self._entry: asyncio.TimerHandle | None = None

    async def follow(self) -> None:
        while True:
            if self._link.playing != self._playing:
                self._turn(not self._playing)
                self._enter() if self._playing else self._pause(1)
            await asyncio.sleep(POLL)

    def share(self, control: str, value: float | None) -> bool:
        """Tell the peers of a performer's move. True if it must wait for the bar line, when it is made from here."""
        resumes = control == "pause" and not value
        if control in ("start", "pause", "panic"):
            self._turn(resumes or control == "start")
            self._link.playing = self._playing
        if resumes:
            self._enter()
        return resumes

    def _turn(self, playing: bool) -> None:
        self._playing = playing
        if self._entry:
            self._entry.cancel()

    def _enter(self) -> None:
        wait = self._link.until_bar() - self._ahead() - EARLY
        self._entry = asyncio.get_running_loop().call_later(wait, self._pause, 0)
