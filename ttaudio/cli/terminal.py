"""The terminal during a performance: draws the view and reads the keys."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from prompt_toolkit.input import Input, create_input
from prompt_toolkit.keys import Keys
from rich.live import Live

from ttaudio.cli.view import View
from ttaudio.controls import CONTROLS
from ttaudio.errors import UserError
from ttaudio.live.performance import Performance

log = logging.getLogger("ttaudio")

FRAME = 1 / 8
KEYS = {key: control for control in CONTROLS.values() for key in control.keys}


class Terminal(logging.Handler):
    def __init__(self, performance: Performance, address: str) -> None:
        super().__init__(logging.INFO)
        self._performance = performance
        self.view = View(performance, address)
        self._said: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.view.say(record.getMessage())
        if len(self._said) < 20:
            self._said[record.getMessage()] = None

    def press(self, key: str) -> None:
        performance, view = self._performance, self.view
        control, learning, view.choosing = KEYS.get(key), view.choosing, False
        if key in "123456789":
            (performance.rig.learn if learning else performance.control)("mute", int(key))
        elif key == "L":
            performance.rig.learn(None)
            view.choosing = not learning
        elif key == "?":
            view.helping = not view.helping
        elif key == "q":
            performance.stop()
        elif control and learning:
            performance.rig.learn(control.name)
        elif control and control.kind != "number":
            performance.control(control.name)
        elif control and (value := performance.state["controls"].get(control.name)) is not None:
            value = round(value + control.step * (1 if key == control.keys[1] else -1), 6)
            performance.control(control.name, value % 12 if control.name == "key" else value)

    @asynccontextmanager
    async def shown(self) -> AsyncIterator[None]:
        keyboard = create_input()
        log.addHandler(self)
        unsubscribe = self._performance.subscribe(self.view.hear)
        drawing = asyncio.create_task(self._draw())
        try:
            with keyboard.raw_mode(), keyboard.attach(lambda: self._read(keyboard)):
                yield
        finally:
            drawing.cancel()
            with suppress(asyncio.CancelledError, OSError):  # the terminal itself may have gone
                await drawing
            unsubscribe()
            log.removeHandler(self)
            with suppress(OSError):
                sys.stdout.writelines(f"{line}\n" for line in self._said)

    async def _draw(self) -> None:
        with Live(screen=True, auto_refresh=False) as live:
            while True:
                live.update(self.view.draw(*live.console.size))
                await asyncio.to_thread(live.refresh)  # a terminal that stalls must not stall the controls
                await asyncio.sleep(FRAME)

    def _read(self, keyboard: Input) -> None:
        for typed in keyboard.read_keys():
            try:
                if typed.key == Keys.ControlC:  # a raw terminal makes no signal of it
                    self._performance.stop()
                elif not isinstance(typed.key, Keys):  # an arrow key must not pass for `[` and `D`
                    self.press(typed.key)
            except UserError as error:
                self.view.say(str(error))
