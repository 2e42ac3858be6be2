from pathlib import Path
from typing import Annotated, Literal

import typer


def figures(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder for the figures.")],
    seed: Annotated[int, typer.Option(min=0, max=2**63, metavar="N", help="The first seed.")] = 0,
    seeds: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="Runs of each experiment.")] = 10,
    suffix: Annotated[Literal["png", "pdf", "svg"], typer.Option("--format", help="The figures' format.")] = "png",
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on. Default: every core here.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Short runs and two seeds, to try the command.")] = False,
) -> None:
    """Reproduce both papers' results, and draw ours."""
    from ttaudio.experiments.plan import Plan, workers
    from ttaudio.experiments.report import write_figures

    with workers(cluster):
        for path, drawing in write_figures(output, Plan(seed, seeds, quick), suffix):
            typer.echo(path)
            for measure, ours, reference in drawing.results:
                typer.echo(f"  {measure}: {ours}" + (f"  ({reference})" if reference else ""))
    if quick:
        typer.echo("These runs were too short to compare with the papers. Leave out --quick for that.", err=True)
