from pathlib import Path
from typing import Annotated

import typer

from ttaudio.cli import options
from ttaudio.errors import UserError


def render(
    preset: Annotated[
        str | None, typer.Argument(metavar="PRESET", help="A name or path. Default: forest, or a recorded take's own.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="A .wav or .flac file. Without it, no sound.")
    ] = None,
    inputs: Annotated[
        list[Path] | None, typer.Option("--input", metavar="FILE", help="A person's audio or MIDI take. Repeatable.")
    ] = None,
    mix_input: Annotated[bool, typer.Option("--mix-input", help="Mix the person's audio into the output.")] = False,
    stems: Annotated[bool, typer.Option("--stems", help="Also write a file for each choir.")] = False,
    midi_file: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a MIDI file for a DAW.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the take, as a .png file.")] = None,
    channels: Annotated[int | None, typer.Option(metavar="N", help="Loudspeakers in a ring. Default: 2.")] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes for a long render. Default: one for each core.")
    ] = None,
    duration: options.Duration = None,
    seed: options.Seed = None,
    agents: options.Agents = None,
    no_learning: options.NoLearning = False,
    events: options.Events = None,
    memory: options.Memory = None,
    venue: options.Venue = None,
    rate: options.Rate = None,
    settings: options.Set = None,
    patches: options.Patches = None,
) -> None:
    """Render a piece to a file. No sound card is needed."""
    if not (output or events or midi_file or plot or memory):
        raise UserError("Name a file to write: -o take.wav for the sound, or --midi-file, --events or --plot alone.")
    if not output and (stems or mix_input):
        raise UserError(f"{'--stems' if stems else '--mix-input'} is for the sound. Name its file, as in -o take.wav.")
    from ttaudio.cli.progress import progress
    from ttaudio.files.memory import held_memory
    from ttaudio.files.output_checks import refuse_misnamed
    from ttaudio.offline.outputs import Label, Outputs, write
    from ttaudio.offline.request import Request

    request = Request(
        preset=preset,
        inputs=inputs or [],
        duration=duration,
        seed=seed,
        agents=agents,
        learning=not no_learning,
        settings=settings or [],
        rate=rate,
        channels=channels,
        venue=venue,
        patches=patches,
        sound=output is not None,
        stems=stems,
        mix_input=mix_input,
        workers=workers,
    )
    outputs = Outputs(output, events, midi_file, plot, memory)
    refuse_misnamed({".json": memory})  # before a lock is left beside it
    with held_memory(memory) as learned:
        take, read = request.open(learned, default_seed=options.or_new(None))
        label = Label.of(take, read)
        with take, progress(take.frames) as done:
            write(label, take, outputs, take.engine.memory, done)
    written = ", ".join(str(path.resolve()) for path in outputs.paths(label))
    typer.echo(f"Wrote {written}: {take.frames / label.rate:.1f} s with seed {take.setup.seed}.", err=True)
