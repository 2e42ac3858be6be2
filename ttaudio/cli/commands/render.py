from pathlib import Path
from typing import Annotated

import typer

from ttaudio.cli import options


def render(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="A .wav or .flac file.")],
    preset: Annotated[
        str | None, typer.Argument(metavar="PRESET", help="A name or path. Default: forest, or a recorded take's own.")
    ] = None,
    inputs: Annotated[
        list[Path] | None, typer.Option("--input", metavar="FILE", help="A person's audio or MIDI take. Repeatable.")
    ] = None,
    mix_input: Annotated[bool, typer.Option("--mix-input", help="Mix the person's audio into the output.")] = False,
    stems: Annotated[bool, typer.Option("--stems", help="Also write a file for each choir.")] = False,
    midi_file: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the agents' calls as MIDI.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the take, as a .png file.")] = None,
    channels: Annotated[int | None, typer.Option(metavar="N", help="Loudspeakers in a ring. Default: 2.")] = None,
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
    from ttaudio.cli.progress import progress
    from ttaudio.engine import Setup
    from ttaudio.files.memory import read_memory
    from ttaudio.files.output_checks import refuse_misnamed, refuse_unless_png
    from ttaudio.offline.outputs import Outputs, write
    from ttaudio.offline.rendition import Rendition
    from ttaudio.offline.replay import choose
    from ttaudio.settings.library import find_preset, load_preset
    from ttaudio.settings.schema import validate
    from ttaudio.settings.venue import Space

    inputs = inputs or []
    refuse_unless_png(plot)
    chosen = choose(inputs, preset, seed, rate, venue)
    place = chosen.venue
    if channels is not None:
        place = place.model_copy(update={"space": validate(Space, {"channels": channels}, "--channels")})
    setup = Setup(
        rate=chosen.rate,
        seed=options.or_new(chosen.seed),
        duration=duration,
        learning=not no_learning,
        venue=place,
        patch_folders=(patches,) if patches else (),
        stems=stems,
    )
    piece = load_preset(chosen.preset, agents=agents, settings=settings or ())
    learned = read_memory(memory) if memory and memory.exists() else None
    refuse_misnamed({".jsonl": events, ".mid": midi_file, ".json": memory})
    outputs = Outputs(output, events, midi_file, plot, memory)
    with Rendition(piece, setup, inputs, memory=learned, mix_input=mix_input) as take, progress(take.frames) as done:
        write(take, outputs, inputs=[*inputs, find_preset(chosen.preset), venue], done=done)
    typer.echo(f"Wrote {output.resolve()}: {take.frames / setup.rate:.1f} s with seed {setup.seed}.", err=True)
