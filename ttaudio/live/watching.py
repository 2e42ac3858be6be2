"""`--watch`: the preset that is playing, read again whenever it or a file that it names is saved."""

import asyncio
import logging
from typing import NoReturn

from ttaudio.errors import UserError
from ttaudio.live.engines import Engines
from ttaudio.live.health import Health
from ttaudio.live.pieces import Piece, Stamps, files_of, stamps
from ttaudio.live.plan import Plan
from ttaudio.settings.revision import revision

log = logging.getLogger(__name__)

LOOK = 0.1  # seconds


async def watch(plan: Plan, engines: Engines, health: Health) -> NoReturn:
    source, seen = "", Stamps()
    while True:
        piece = engines.piece
        found = await _look(piece)
        if piece.source != source:
            source, seen = piece.source, found
            health.report("preset", None)
        await asyncio.sleep(LOOK)
        if found != seen and found == await _look(piece):  # an editor may take a moment to finish writing
            seen = found
            try:
                saved = await asyncio.to_thread(plan.load, source, piece)
            except UserError as error:
                health.report("preset", f"{error} Until then, the last good version plays on.")
            else:
                health.report("preset", None)
                if engines.piece is piece:
                    _take_up(engines, saved)


async def _look(piece: Piece) -> Stamps:
    return await asyncio.to_thread(lambda: stamps(files_of(piece.source, piece.preset)))


def _take_up(engines: Engines, saved: Piece) -> None:
    playing = engines.piece
    same_files = playing.recordings == saved.recordings
    change = revision(playing.preset, saved.preset) if same_files else None
    if change and saved.preset == playing.preset and change == revision(playing.preset, playing.preset):
        return
    engines.revise(saved, change)
    log.info("%s was saved, and is heard from the next bar.", saved.preset.name)
