"""The panel that shows tunes passing from member to member."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from ttaudio.files.plot_panels import FAINT, PEOPLE, Mark, colours_of, draw_legend

TUNES = "Whose figures each member sang; a line shows from whom it first took them"
MOST_ORIGINS = 8  # that have a colour of their own: more could not be told apart
MOST_LABELS = 16


def passings(marks: Sequence[Mark]) -> list[tuple[Mark, Mark]]:
    """Each agent's first call from each origin, after the latest such call of the member that it learned from."""
    latest: dict[tuple[str, str | None], Mark] = {}
    found = []
    for mark in marks:
        origin = mark.origin or mark.member
        source = latest.get((origin, mark.via))
        if source and mark.via != mark.member and (origin, mark.member) not in latest:
            found.append((source, mark))
        latest[origin, mark.member] = mark
    return found


def draw_tunes(axes: Axes, marks: Sequence[Mark]) -> None:
    """A row for each member. People, files and earlier visitors get colours before the agents do."""
    members = colours_of(marks)
    rows, agents = {name: row for row, name in enumerate(members)}, {mark.member for mark in marks if not mark.human}
    sung = Counter(mark.origin for mark in marks if mark.origin)
    origins = sorted(sung, key=lambda name: (name in agents, -sung[name]))[:MOST_ORIGINS]
    spare = [colour for colour in PEOPLE if colour not in members.values()] or [FAINT]
    colours = {name: members.get(name, spare[index % len(spare)]) for index, name in enumerate(origins)}
    size = float(np.clip(2000 / len(rows) ** 1.5, 3, 40))
    others = [mark for mark in marks if (mark.origin or mark.member) not in colours or not (mark.origin or mark.human)]
    axes.scatter(
        [m.start for m in others], [rows[m.member] for m in others], size / 4, FAINT, marker="|", alpha=0.35, lw=0.6
    )
    for name, colour in colours.items():
        its = [mark for mark in marks if mark.origin == name or (mark.human and mark.member == name)]
        axes.scatter(
            [m.start for m in its], [rows[m.member] for m in its], size, color=colour, marker="|", lw=1.2, zorder=3
        )
    shown = [pair for pair in passings(marks) if pair[1].origin in colours]
    lines = [[(mark.start, rows[mark.member]) for mark in pair] for pair in shown]
    paint = [colours[taken.origin or ""] for _, taken in shown]
    axes.add_collection(LineCollection(lines, colors=paint, linewidths=0.7, alpha=0.6))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    labelled = list(rows)[:: -(-len(rows) // MOST_LABELS)]
    axes.set_yticks([rows[name] for name in labelled], labelled, fontsize=7)
    draw_legend(axes, [Line2D([], [], color=colour, lw=2.4) for colour in colours.values()], origins)
