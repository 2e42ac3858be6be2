from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from ttaudio.cli import options
from ttaudio.errors import UserError
from ttaudio.files import refuse_overlap, replacing


def listen(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An audio or MIDI file.")],
    speakers: Annotated[Path | None, typer.Option(metavar="FILE", help="What the loudspeakers played.")] = None,
    events: options.Events = None,
) -> None:
    """Show what is heard in an audio or MIDI file."""
    from ttaudio.io.events import event_line
    from ttaudio.io.hearing import RATE, hear_take
    from ttaudio.io.takes import open_take
    from ttaudio.settings.preset import People

    refuse_overlap([events], [file, speakers])
    with ExitStack() as stack:
        take = stack.enter_context(open_take([file], RATE))
        played = stack.enter_context(open_take([speakers], RATE)) if speakers else None
        if played and not (played.channels and take.channels):
            raise UserError("--speakers takes an echo out of a recording, so both files must be audio, not MIDI.")
        log = (
            stack.enter_context(stack.enter_context(replacing(events)).open("w", encoding="utf-8")) if events else None
        )
        for event in hear_take(take, People(), played):
            if log:
                log.write(event_line(event))
            if event["type"] == "call":
                print(f"{event['time']:9.3f}  {event['member']}  {event['pitch']}")
