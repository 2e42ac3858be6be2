from pathlib import Path
from typing import Annotated

import typer

from ttaudio.cli import options


def simulate(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The trace, as CSV.")],
    learner: Annotated[str, typer.Option(metavar="NAME", help="The turn learner: ensemble or paper.")] = "ensemble",
    agents: Annotated[int, typer.Option(metavar="N", help="How many agents.")] = 2,
    steps: Annotated[int, typer.Option(min=1, metavar="T", help="How many steps.")] = 10_000,
    miss: Annotated[float, typer.Option(metavar="P", help="Chance of failing to identify a solo.")] = 0,
    reflex: Annotated[int, typer.Option(min=0, metavar="STEPS", help="The reflex's period.")] = 4,
    seed: options.Seed = None,
    no_learning: options.NoLearning = False,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A learning setting, such as paper.gain=0.3.")
    ] = None,
) -> None:
    """Run the model without sound."""
    from ttaudio.files.output_checks import refuse_misnamed, refuse_outputs
    from ttaudio.paths import replacing
    from ttaudio.settings.preset import Learning
    from ttaudio.settings.schema import override, validate
    from ttaudio.turns.simulation import Simulation

    refuse_outputs([output])
    refuse_misnamed({".csv": output})
    table = Learning().model_dump() | {"learner": learner, "miss": miss}
    override(table, settings or ())
    validate(Learning, table, "simulate")  # before a stray key can be taken for another option
    seed = options.or_new(seed)
    simulation = Simulation(agents, seed=seed, learning=not no_learning, reflex=reflex, **table)
    written = solos = sounding = 0
    with replacing(output) as draft, draft.open("w", newline="") as file:
        file.write("step,open,callers\n")
        for step, is_open, callers in simulation.steps(steps):
            file.writelines(f"{held},0,\n" for held in range(written, step))
            file.write(f"{step},{is_open:d},{' '.join(map(str, callers))}\n")
            written, solos, sounding = step + 1, solos + (len(callers) == 1), sounding + bool(callers)
        file.writelines(f"{held},0,\n" for held in range(written, steps))
    counts = f"{solos} solos and {sounding - solos} clashes"
    typer.echo(f"Wrote {output} with the {table['learner']} learner and seed {seed}: {counts}.", err=True)
