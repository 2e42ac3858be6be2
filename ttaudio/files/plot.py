"""Pictures of a take, as PNG files."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator

from ttaudio.files import plot_panels as panels
from ttaudio.files.plot_panels import FAINT, INK, PANEL, PAPER, Event
from ttaudio.files.plot_tunes import TUNES, draw_tunes
from ttaudio.files.spectrogram import PITCHES, spectrogram
from ttaudio.percepts.beat import CONFIDENT

WIDTH = 14  # inches
TICK_SECONDS = (0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)
MOST_TICKS = 16
MOST_BEAT_LINES = 200
STYLE: dict[Any, Any] = {
    "figure.facecolor": PAPER,
    "axes.facecolor": PANEL,
    "axes.edgecolor": PANEL,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.axisbelow": True,
    "text.color": INK,
    "text.parse_math": False,  # names are the user's text
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "grid.color": FAINT,
    "grid.alpha": 0.15,
    "font.size": 9,
    "legend.frameon": False,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.3,
    "savefig.dpi": 130,
}

Panel = tuple[str, float, Callable[[Axes], None]]  # its title, its height in inches, and what draws it


class Picture(Figure):
    def _repr_png_(self) -> bytes:
        """So that a notebook shows it, whether or not pyplot is in use."""
        save_picture(self, png := io.BytesIO())
        return png.getvalue()


def save_picture(figure: Figure, out: Path | BinaryIO) -> None:
    with _styled():
        figure.savefig(out, format="png")


def picture_of_take(audio: Path | None, events: list[Event], duration: float, title: str) -> Figure:
    """Who called when, how tunes travelled if any did, how the agents learned, and the sound if there is any."""
    marks = panels.marks_of(events, duration)
    rows: list[Panel] = [("Who called when", 3.8, partial(panels.draw_roll, marks=marks))]
    if any(mark.origin for mark in marks):
        rows.append((TUNES, 2.6, partial(draw_tunes, marks=marks)))
    rows.append(("Learning: the agents' calls that met no other", 1.5, partial(panels.draw_learning, marks=marks)))
    if audio:
        rows.append(("Sound", 3, partial(panels.draw_spectrogram, picture=spectrogram(audio))))
    with _page(title, duration, {name: height for name, height, _ in rows}) as figure:
        for axes, (*_, draw) in zip(figure.axes, rows, strict=True):
            draw(axes)
        panels.draw_sections(figure.axes, [event for event in events if event["type"] == "section"], duration)
    return figure


def plot_heard(audio: Path | None, events: list[Event], duration: float, out: Path, title: str) -> None:
    """The calls, over the spectrogram if there is `audio`, and below them the beat if there is one."""
    beats = [event for event in events if event["type"] == "beat"]
    heights = {"What was heard": 5.5} | ({"Beats a minute; brighter is surer": 1.3} if beats else {})
    with _page(title, duration, heights) as figure:
        roll, *below = figure.axes
        if audio:
            panels.draw_spectrogram(roll, spectrogram(audio), dimmed=True)
        panels.draw_roll(roll, panels.marks_of(events, duration), (PITCHES[0], PITCHES[-1]) if audio else None)
        if beats:
            panels.draw_tempo(below[0], beats)
        if len(beats) <= MOST_BEAT_LINES:
            panels.draw_times(roll, [beat["time"] for beat in beats if beat["confidence"] >= CONFIDENT], 0.2)
    save_picture(figure, out)


@contextmanager
def _styled() -> Iterator[None]:
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in another script is drawn as boxes
        yield


@contextmanager
def _page(title: str, duration: float, heights: dict[str, float]) -> Iterator[Figure]:
    """Titled panels, one above another, on one time axis."""
    with _styled():
        figure = Picture((WIDTH, sum(heights.values()) + 1), layout="constrained")
        figure.suptitle(title.encode(errors="replace").decode(), x=0.005, ha="left", fontsize=15)
        column = figure.subplots(len(heights), squeeze=False, sharex=True, height_ratios=list(heights.values()))[:, 0]
        for axes, name in zip(column, heights, strict=True):
            axes.set_title(name)
            axes.grid(axis="y")
        yield figure
        step = next((step for step in TICK_SECONDS if duration / step <= MOST_TICKS), duration // 36_000 * 3600)
        column[0].set_xlim(0, max(duration, TICK_SECONDS[0]))
        column[0].xaxis.set_major_locator(MultipleLocator(step))
        column[0].xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: _clock(seconds, step)))


def _clock(seconds: float, step: float) -> str:
    return f"{seconds:.1f} s" if step < 1 else f"{seconds // 60:.0f}:{seconds % 60:02.0f}"
