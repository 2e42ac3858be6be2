"""What the 2015 paper left for future work: large groups, mishearing, and members who come and go."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from ttaudio.experiments import measures, runs
from ttaudio.experiments.drawing import (
    BLUE,
    COLOURS,
    GREY,
    ORANGE,
    RED,
    Drawing,
    Result,
    count,
    group_sizes,
    legend_above,
    page,
    spread,
)
from ttaudio.experiments.plan import Plan
from ttaudio.turns.simulation import Simulation

LIMIT = 150_000  # steps given to a group to settle
MORE_SEEDS = 5  # for the ensemble, whose runs are short, and so scattered that a median of ten misleads
STORY = ((6, "6 begin"), (10, "4 join"), (4, "6 leave"))
STORY_STEPS = 520


def draw(plan: Plan) -> Iterator[Drawing]:
    yield _settling(plan)
    yield _mishearing(plan)
    yield _coming_and_going(plan)


def _open_steps(axes: Axes, label: str) -> None:
    axes.set_yscale("symlog", linthresh=1, linscale=0.4)
    axes.set_ylabel(label)
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(axis="y", alpha=0.3)


def _settling(plan: Plan) -> Drawing:
    sizes = {"paper": plan.pick((2, 3, 4, 5), (2, 3)), "ensemble": plan.pick((2, 3, 4, 5, 8, 16, 32, 64), (2, 3, 8))}
    limit = plan.pick(LIMIT, 12_000)
    took: dict[tuple[str, int], list[float]] = {}
    for learner, seeds in ("paper", plan.seeds), ("ensemble", MORE_SEEDS * plan.seeds):
        cases = {(learner, agents): (learner, agents, limit) for agents in sizes[learner]}
        took |= replace(plan, seeds=seeds).sweep(runs.settling_time, cases)
    figure = page(3.2)
    axes = figure.subplots()
    for learner, colour in (("paper", ORANGE), ("ensemble", BLUE)):
        times = np.array([took[learner, agents] for agents in sizes[learner]])
        axes.plot(sizes[learner], times, ".", color=colour, alpha=0.35, markeredgewidth=0, markersize=6)
        axes.plot(sizes[learner], np.median(times, 1), "o-", color=colour, label=f"{learner} learner, median")
    unsettled = {agents: np.isinf(took["paper", agents]).sum() for agents in sizes["paper"]}
    unsettled = {agents: failures for agents, failures in unsettled.items() if failures}
    at_least = limit // runs.STEPS_A_TURN
    axes.plot(list(unsettled), [at_least] * len(unsettled), "^", color=ORANGE, label=f"unsettled after {limit:,} steps")
    for agents, failures in unsettled.items():
        note = f"{failures} of {len(took['paper', agents])} runs"
        axes.annotate(note, (agents, at_least), xytext=(6, 0), textcoords="offset points", va="center")
    group_sizes(axes, sizes["ensemble"])
    _open_steps(axes, "Open steps to settle")
    axes.set_ylim(top=limit)
    legend_above(figure, axes)
    results = [
        Result(f"open steps to settle, {learner}, {agents} agents", count(np.median(times)))
        for (learner, agents), times in took.items()
    ]
    return Drawing("settling", figure, results)


def _mishearing(plan: Plan) -> Drawing:
    sizes, misses = plan.pick((3, 8, 32), (3, 8)), plan.pick((0, 0.1, 0.2, 0.3, 0.4, 0.5), (0, 0.1))
    cases = {(agents, miss): (agents, miss, max(25, 400 // agents)) for agents in sizes for miss in misses}
    measured = plan.sweep(runs.misheard, cases)
    figure, results = page(2.6), []
    panels = figure.subplots(1, 3)
    for agents, colour, dot in zip(sizes, COLOURS, (9, 6, 3), strict=False):  # nested, since they often coincide
        by_measure = np.array([measured[agents, miss] for miss in misses]).transpose(2, 0, 1)
        for axes, values in zip(panels, by_measure, strict=True):
            spread(axes, misses, values, colour, marker="o", markersize=dot, label=f"{agents} agents")
        overlap, fairness, _ = np.mean(measured[agents, 0.1], 0)
        results.append(Result(f"overlap and fairness, {agents} agents, 10% missed", f"{overlap:.2%}, {fairness:.2f}"))
    for axes, title in zip(panels, ("Overlap", "Fairness", "Open steps used"), strict=True):
        axes.set(title=title, xlabel="Solos not identified")
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[1].set_ylim(min(0.9, panels[1].get_ylim()[0]), 1.005)
    panels[2].set_ylim(min(0.9, panels[2].get_ylim()[0]), 1.015)
    panels[2].yaxis.set_major_formatter(PercentFormatter(1, 0))
    legend_above(figure, panels[0])
    return Drawing("mishearing", figure, results)


def _story(axes: Axes, seed: int) -> None:
    simulation, start = Simulation(STORY[0][0], seed=seed), 0
    for agents, label in STORY:
        runs.resize(simulation, agents)
        calls = runs.open_calls(simulation.run(STORY_STEPS))
        solos = measures.solos(calls)
        for marks, colour, name in ((solos, BLUE, "Solo"), (calls & ~solos, RED, "Clash")):
            steps, callers = marks.nonzero()
            axes.plot(start + steps, callers + 1, "s", color=colour, markersize=2.2, label=None if start else name)
        axes.axvline(start - 0.5, color=GREY, linewidth=0.7)
        axes.annotate(label, (start + 2, 1.02), xycoords=("data", "axes fraction"))
        start += len(calls)
    axes.set(xlabel="Open step", ylabel="Agent", xlim=(-2, start), yticks=range(2, 11, 2))
    axes.legend(loc="upper right", handletextpad=0, markerscale=2)


def _coming_and_going(plan: Plan) -> Drawing:
    figure, sizes = page(4.6), plan.pick((4, 8, 16, 32), (4, 8))
    panels = figure.subplot_mosaic([["story", "story"], ["join", "leave"]])
    _story(panels["story"], plan.first_seed)
    changes = {  # the size before, from the size after
        ("join", "one joins"): lambda after: after - 1,
        ("join", "the group doubles"): lambda after: after // 2,
        ("leave", "one leaves"): lambda after: after + 1,
        ("leave", "half leave"): lambda after: after * 2,
    }
    cases = {(change, after): (before(after), after, LIMIT) for change, before in changes.items() for after in sizes}
    took, results = plan.sweep(runs.resettling_time, cases), []
    for (panel, label), colour in zip(changes, (BLUE, ORANGE) * 2, strict=True):
        times = np.array([took[(panel, label), after] for after in sizes])
        spread(panels[panel], sizes, times, colour, marker="o", label=label.capitalize())
        medians = ", ".join(map(count, np.median(times, 1)))
        results.append(Result(f"open steps to resettle, {label}, to {'/'.join(map(str, sizes))}", medians))
    for axes in panels["join"], panels["leave"]:
        group_sizes(axes, sizes)
        axes.set(xlabel="Agents after the change", ylabel="Open steps to resettle")
        axes.legend(loc="upper left")
    return Drawing("joining-and-leaving", figure, results)
