"""What every figure shares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay distinct with colour blindness.
BLUE, ORANGE, GREEN, RED, GREY = COLOURS = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#666666"
WIDTH = 7.2  # inches: a full page
STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,
}


class Result(NamedTuple):
    measure: str
    ours: str
    reference: str = ""  # what the paper or theory gives


class Drawing(NamedTuple):
    name: str
    figure: Figure
    results: list[Result]


def page(height: float) -> Figure:
    return Figure((WIDTH, height), layout="constrained")


def legend_above(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=len(labels))


def spread(axes: Axes, x: Sequence[float] | np.ndarray, runs: np.ndarray, colour: str, **line: Any) -> None:
    """The median of `runs` (x, seed) as a line, in a band from the least to the greatest."""
    axes.fill_between(x, runs.min(1), runs.max(1), color=colour, alpha=0.18, linewidth=0)
    axes.plot(x, np.median(runs, 1), color=colour, **line)


def group_sizes(axes: Axes, sizes: Sequence[int]) -> None:
    axes.set(xscale="log", xlabel="Agents")
    axes.set_xticks(sizes, map(str, sizes))
    axes.set_xticks([], minor=True)


def count(value: float) -> str:
    return f"{value:,.0f}" if np.isfinite(value) else "not reached"
