"""Runs a performance with its page, its terminal view and its log."""

import asyncio
import logging
import sys
from contextlib import AsyncExitStack, suppress
from logging.handlers import RotatingFileHandler
from typing import Any

from ttaudio.live.performance import Performance
from ttaudio.live.plan import LOG, Plan
from ttaudio.live.system import stop_on_signals

log = logging.getLogger("ttaudio")

LOG_BYTES, OLD_LOGS = 1_000_000, 4


def perform(plan: Plan, page: dict[str, Any]) -> None:
    logging.raiseExceptions = False  # a full disk is reported once, not for each line
    log.setLevel(logging.DEBUG)
    with suppress(OSError):
        plan.state.mkdir(parents=True, exist_ok=True)
        file = RotatingFileHandler(plan.state / LOG, "a", LOG_BYTES, OLD_LOGS, "utf-8")
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger().addHandler(file)
    asyncio.run(_perform(plan, page))


async def _perform(plan: Plan, page: dict[str, Any]) -> None:
    performance = Performance(plan)
    stop_on_signals(performance.stop)
    lines = logging.StreamHandler()
    lines.setLevel(logging.INFO)
    log.addHandler(lines)
    running = asyncio.create_task(performance.run())
    async with AsyncExitStack() as stack:
        stack.push_async_callback(lambda: running)
        stack.callback(performance.stop)
        # The engine's process is starting meanwhile, so the first sound does not wait for these imports.
        await asyncio.sleep(0.02)
        from ttaudio.stage.server import serve

        address = await stack.enter_async_context(serve(performance, **page))
        print(f"The page is at {address}", flush=True)
        if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
            from ttaudio.cli.terminal import Terminal

            log.removeHandler(lines)
            await stack.enter_async_context(Terminal(performance, address).shown())
        await asyncio.wait([running])
