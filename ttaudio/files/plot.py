"""Pictures of a take, as PNG files."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator

from ttaudio.files import plot_panels as panels
from ttaudio.files.plot_panels import FAINT, INK, PANEL, PAPER, Event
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


def plot_take(audio: Path, events: list[Event], out: Path, title: str) -> None:
    """Who called when, how the agents learned, and the sound itself."""
    picture = spectrogram(audio)
    marks = panels.marks_of(events, picture.duration)
    heights = {"Who called when": 3.8, "Learning: the agents' calls that met no other": 1.5, "Sound": 3}
    with _page(out, title, picture.duration, heights) as (roll, learning, sound):
        panels.draw_roll(roll, marks)
        panels.draw_learning(learning, marks)
        panels.draw_spectrogram(sound, picture)
        sections = [event for event in events if event["type"] == "section"]
        panels.draw_sections((roll, learning, sound), sections, picture.duration)


def plot_heard(audio: Path | None, events: list[Event], duration: float, out: Path, title: str) -> None:
    """The calls, over the spectrogram if there is `audio`, and below them the beat if there is one."""
    beats = [event for event in events if event["type"] == "beat"]
    heights = {"What was heard": 5.5} | ({"Beats a minute; brighter is surer": 1.3} if beats else {})
    with _page(out, title, duration, heights) as (roll, *below):
        if audio:
            panels.draw_spectrogram(roll, spectrogram(audio), dimmed=True)
        panels.draw_roll(roll, panels.marks_of(events, duration), (PITCHES[0], PITCHES[-1]) if audio else None)
        if beats:
            panels.draw_tempo(below[0], beats)
        if len(beats) <= MOST_BEAT_LINES:
            panels.draw_times(roll, [beat["time"] for beat in beats if beat["confidence"] >= CONFIDENT], 0.2)


@contextmanager
def _page(out: Path, title: str, duration: float, heights: dict[str, float]) -> Iterator[Sequence[Axes]]:
    """Titled panels, one above another, on one time axis."""
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in another script is drawn as boxes
        figure = Figure((WIDTH, sum(heights.values()) + 1), layout="constrained")
        figure.suptitle(title.encode(errors="replace").decode(), x=0.005, ha="left", fontsize=15)
        column = figure.subplots(len(heights), squeeze=False, sharex=True, height_ratios=list(heights.values()))[:, 0]
        for axes, name in zip(column, heights, strict=True):
            axes.set_title(name)
            axes.grid(axis="y")
        yield list(column)
        step = next((step for step in TICK_SECONDS if duration / step <= MOST_TICKS), duration // 36_000 * 3600)
        column[0].set_xlim(0, max(duration, TICK_SECONDS[0]))
        column[0].xaxis.set_major_locator(MultipleLocator(step))
        column[0].xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: _clock(seconds, step)))
        figure.savefig(out, format="png")


def _clock(seconds: float, step: float) -> str:
    return f"{seconds:.1f} s" if step < 1 else f"{seconds // 60:.0f}:{seconds % 60:02.0f}"
