from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from ttaudio.cli import options
from ttaudio.errors import UserError
from ttaudio.paths import replacing


def listen(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An audio or MIDI file.")],
    speakers: Annotated[Path | None, typer.Option(metavar="FILE", help="What the loudspeakers played.")] = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="Use this preset's members and patience.")] = None,
    events: options.Events = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw what is heard, as a .png file.")] = None,
) -> None:
    """Show what is heard in an audio or MIDI file."""
    from ttaudio.cli.transcript import Transcript
    from ttaudio.files.event_log import event_line
    from ttaudio.files.output_checks import refuse_misnamed, refuse_outputs, refuse_unless_png
    from ttaudio.files.takes import open_take
    from ttaudio.offline.listening import RATE, hear_take
    from ttaudio.settings.library import find_preset, load_preset
    from ttaudio.settings.preset import People

    people = load_preset(preset).people if preset else People()
    refuse_unless_png(plot)
    refuse_outputs([events, plot], [file, speakers, find_preset(preset) if preset else None])
    refuse_misnamed({".jsonl": events})
    with ExitStack() as stack:
        take = stack.enter_context(open_take([file], RATE))
        played = stack.enter_context(open_take([speakers], RATE)) if speakers else None
        if played and not (played.channels and take.channels):
            raise UserError("--speakers takes an echo out of a recording, so both files must be audio, not MIDI.")
        drafts = {path: stack.enter_context(replacing(path)) for path in (events, plot) if path}
        log = stack.enter_context(drafts[events].open("w", encoding="utf-8")) if events else None
        transcript, plotted = Transcript(), []
        for event in hear_take(take, people, played):
            transcript.add(event)
            if log:
                log.write(event_line(event))
            if plot:
                plotted.append(event)
        transcript.close()
        if plot:
            from ttaudio.files.plot import plot_heard  # matplotlib is slow to import

            plot_heard(file if take.channels else None, plotted, take.duration, drafts[plot], file.name)
