"""Every figure, written to a folder with a table of the results."""

import csv
from collections.abc import Iterator
from pathlib import Path

import matplotlib

from ttaudio.errors import UserError
from ttaudio.experiments import groups, partners, turn_taking
from ttaudio.experiments.drawing import STYLE, Drawing
from ttaudio.experiments.plan import Plan
from ttaudio.files.output_checks import refuse_unless_png
from ttaudio.paths import replacing

TABLE = "results.csv"


def write_figures(folder: Path, plan: Plan, suffix: str = "png") -> Iterator[tuple[Path, Drawing]]:
    """Yields each figure once it is on disk."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot make the folder {folder}: {error.strerror}. Choose another.") from error
    rows = [("figure", "measure", "ours", "reference")]
    with matplotlib.rc_context(STYLE):
        for experiments in turn_taking, groups, partners:
            for drawing in experiments.draw(plan):
                path = folder / f"{drawing.name}.{suffix}"
                refuse_unless_png(path if suffix == "png" else None)
                with replacing(path) as draft:
                    drawing.figure.savefig(draft, format=suffix)
                rows += [(drawing.name, *result) for result in drawing.results]
                yield path, drawing
    with replacing(folder / TABLE) as draft, draft.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
