"""Panels for pictures of a take. Each draws on axes whose x is seconds."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import hsv_to_rgb
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FuncFormatter, MultipleLocator, PercentFormatter

from ttaudio.files.spectrogram import PITCHES, Spectrogram
from ttaudio.settings.tuning import note_name

Event = dict[str, Any]
PAPER, PANEL, INK, FAINT, CLASH, GOOD = "#0e1116", "#151a22", "#e6e8ec", "#7c8594", "#ff5c4d", "#7fd6a4"
PEOPLE = "#ffffff", "#4de1ff", "#ffe14d", "#8dff9b", "#ff9de2", "#b9a8ff"
RANGE_DB = 62
MOST_NAMED = 14
LONGEST_MARK = 1.0  # seconds: an agent's long tail would hide the calls after it
CURVE_CALLS = 24


class Mark(NamedTuple):
    start: float
    end: float
    pitch: float | None
    member: str
    human: bool
    clash: bool
    number: int
    choir: str
    origin: str | None
    via: str | None


def marks_of(events: Sequence[Event], duration: float) -> list[Mark]:
    """A call lasts until its own end or that member's next call or release, whichever is first."""
    marks = []
    following: dict[str, float] = {}
    timed = (event for event in events if event["type"] in ("call", "release"))
    for event in sorted(timed, key=lambda event: (event["time"], event["type"] == "call"), reverse=True):
        start, member = event["time"], event["member"]
        if event["type"] == "call":
            end = following.get(member, duration)
            if not event["human"]:
                end = min(end, start + min(event["duration"], LONGEST_MARK))
            details = event["human"], event.get("clash", False), event.get("number", 0), event.get("choir", "")
            marks.append(Mark(start, end, event["pitch"], member, *details, event.get("origin"), event.get("via")))
        following[member] = start
    return marks[::-1]


def colours_of(marks: Sequence[Mark]) -> dict[str, Any]:
    """People come first, then the agents by number. No agent is red, which is for clashes."""
    people = dict.fromkeys(mark.member for mark in marks if mark.human)
    agents = sorted({(mark.number, mark.member) for mark in marks if not mark.human})
    colours: dict[str, Any] = {name: PEOPLE[i % len(PEOPLE)] for i, name in enumerate(people)}
    for rank, (_, name) in enumerate(agents):
        hue = 0.09 + 0.78 * rank / max(len(agents) - 1, 1)
        colours[name] = tuple(hsv_to_rgb((hue, (0.7, 0.4)[rank % 2], 0.97)))
    return colours


def draw_spectrogram(axes: Axes, picture: Spectrogram, *, dimmed: bool = False) -> None:
    top = max(float(np.percentile(picture.decibels, 99.9)), -80)
    axes.imshow(
        picture.decibels,
        cmap=colormaps["magma"],
        vmin=top - RANGE_DB,
        vmax=top,
        alpha=0.7 if dimmed else 1,
        origin="lower",
        aspect="auto",
        extent=(0, max(picture.duration, 1e-3), PITCHES[0], PITCHES[-1]),
    )
    _pitch_axis(axes)


def draw_roll(axes: Axes, marks: Sequence[Mark], span: tuple[float, float] | None = None) -> None:
    """Calls by pitch, in their members' colours. People's begin with a dot. Unpitched calls lie along the bottom."""
    pitches = [mark.pitch for mark in marks if mark.pitch is not None] or [54, 66]
    low, high = span or (min(pitches) - 4, max(pitches) + 4)
    colours, scale = colours_of(marks), float(np.clip(24 / np.sqrt(len(marks) + 1), 0.3, 1))

    edge = [withStroke(linewidth=4 * scale**0.5, foreground=PAPER)] if span else []  # to stand out on a picture

    def row(mark: Mark) -> float:
        return low + 0.03 * (high - low) if mark.pitch is None else mark.pitch

    def dots(chosen: Sequence[Mark], marker: str, size: float, colour: str | None = None) -> None:
        paint = colour or [colours[mark.member] for mark in chosen] or INK
        places = [mark.start for mark in chosen], [row(mark) for mark in chosen]
        axes.scatter(*places, s=size * scale, marker=marker, color=paint, linewidths=scale, zorder=3, path_effects=edge)

    bars = [mark for mark in marks if mark.pitch is not None]
    lines = [((mark.start, row(mark)), (mark.end, row(mark))) for mark in bars]
    paint = [colours[mark.member] for mark in bars]
    axes.add_collection(LineCollection(lines, colors=paint, linewidths=2.4 * scale**0.5, path_effects=edge))
    dots([mark for mark in bars if not mark.human and not mark.clash], "|", 30)
    dots([mark for mark in bars if mark.human], "o", 9)
    dots([mark for mark in marks if mark.pitch is None], "d", 22)
    dots([mark for mark in marks if mark.clash], "x", 16, CLASH)
    axes.set_ylim(low, high)
    _pitch_axis(axes)
    people = {mark.member for mark in marks if mark.human}
    named = list(colours) if len(colours) <= MOST_NAMED else [name for name in colours if name in people]
    keys = [Line2D([], [], color=colours[n], marker="o" * (n in people), ms=3.5, lw=2.4) for n in named[:MOST_NAMED]]
    labels = named[:MOST_NAMED]
    if any(mark.clash for mark in marks):
        keys, labels = [*keys, Line2D([], [], color=CLASH, marker="x", lw=0)], [*labels, "clash"]
    draw_legend(axes, keys, labels)


def draw_learning(axes: Axes, marks: Sequence[Mark]) -> None:
    """The running share of the agents' calls that met no other: all of them, and choir by choir."""
    agents = [mark for mark in marks if not mark.human]
    choirs = defaultdict(list)
    for mark in agents:
        choirs[mark.choir].append(mark)
    times, shares = solo_shares(agents)
    keys, labels = axes.plot(times, shares, color=GOOD, linewidth=1.8, zorder=3), ["all"]
    axes.fill_between(times, shares, color=GOOD, alpha=0.1, linewidth=0)
    if 1 < len(choirs) < MOST_NAMED:
        for index, calls in enumerate(choirs.values()):
            keys += axes.plot(*solo_shares(calls), color=PEOPLE[(index + 1) % len(PEOPLE)], linewidth=0.8, alpha=0.7)
        draw_legend(axes, keys, [*labels, *choirs])
    axes.set_ylim(0, 1.05)
    axes.set_yticks([0, 0.5, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def solo_shares(calls: Sequence[Mark]) -> tuple[np.ndarray, np.ndarray]:
    """At each call, over the last CURVE_CALLS or the last hundredth of them all, whichever is more."""
    solos = np.r_[0, np.cumsum([not call.clash for call in calls])]
    ends = np.arange(1, len(calls) + 1)
    starts = np.maximum(ends - max(CURVE_CALLS, len(calls) // 100), 0)
    return np.array([call.start for call in calls]), (solos[ends] - solos[starts]) / (ends - starts)


def draw_tempo(axes: Axes, beats: Sequence[Event]) -> None:
    """A dot for each beat, as bright as the confidence in it."""
    times, tempi, confidences = (np.array([beat[key] for beat in beats]) for key in ("time", "tempo", "confidence"))
    axes.scatter(times, tempi, s=12, color=GOOD, alpha=0.15 + 0.85 * confidences, linewidths=0)
    axes.set_ylim(tempi.min() - 10, tempi.max() + 10)


def draw_times(axes: Axes, times: Sequence[float], alpha: float) -> None:
    axes.vlines(times, 0, 1, transform=axes.get_xaxis_transform(), color=INK, linewidth=0.6, alpha=alpha, zorder=1)


def draw_sections(panels: Sequence[Axes], sections: Sequence[Event], duration: float) -> None:
    """A line through every panel, and the name in the first where there is room."""
    starts = [section["time"] for section in sections]
    for axes in panels:
        draw_times(axes, starts, 0.35)
    for section, end in zip(sections, [*starts[1:], duration], strict=False):
        if end - section["time"] > duration * len(section["name"]) / 180:
            place = section["time"] + duration / 400, 0.98
            where = panels[0].get_xaxis_transform()
            panels[0].text(*place, section["name"], transform=where, va="top", style="italic", clip_on=True)


def _pitch_axis(axes: Axes) -> None:
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(MultipleLocator(12 if high - low > 30 else 6 if high - low > 14 else 2))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda pitch, _: note_name(pitch)))


def draw_legend(axes: Axes, keys: Sequence[Line2D], labels: Sequence[str]) -> None:
    if keys:
        axes.legend(keys, [f" {label}" for label in labels], loc="upper left", bbox_to_anchor=(1, 1))
