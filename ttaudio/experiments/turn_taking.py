"""Figures 2 to 5 of Moulin-Frier, Sanchez-Fibla and Verschure (2015), and the model as its text prints it."""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter

from ttaudio.experiments import measures, runs
from ttaudio.experiments.drawing import BLUE, COLOURS, GREY, RED, Drawing, Result, legend_above, page
from ttaudio.experiments.plan import Plan
from ttaudio.turns.learner import chance
from ttaudio.turns.paper import PaperLearner
from ttaudio.turns.simulation import Simulation, simulate

SHOWN = 100  # steps in a close-up
CLOSE_UPS = (0, 1000, 10_000)
POLICY_GRID = 120
PAIR_STEPS = 11_000
PUBLISHED = {2: 0.8, 3: 0.5}  # the final reward by group size, as the paper reads its Figure 5
DEFAULT = "gain 1, open steps (default)"
VARIANTS: dict[str, dict[str, Any]] = {
    DEFAULT: {},
    "gain 0.3, open steps": {"gain": 0.3},
    "gain 1, every step": {"every_step": True},
    "gain 0.3, every step (printed)": {"gain": 0.3, "every_step": True},
}
THOUSANDS = "{x:,.0f}"


class Watched(NamedTuple):
    """Two agents, step by step."""

    chances: np.ndarray
    calls: np.ndarray
    actors: dict[int, np.ndarray]  # at each close-up, (agent, weight)


def draw(plan: Plan) -> Iterator[Drawing]:
    yield _reflex(plan.first_seed)
    pair = _watch(Simulation(2, seed=plan.first_seed, learner="paper"), PAIR_STEPS)
    yield _learning(pair)
    yield _policies(pair)
    steps = plan.pick({2: PAIR_STEPS, 3: 30_000}, {2: 2000, 3: 2000})
    cases = {(name, agents): (agents, steps[agents], VARIANTS[name]) for name in VARIANTS for agents in steps}
    curves = {case: np.array(seeds) for case, seeds in plan.sweep(runs.reward_curve, cases).items()}
    yield _robustness(curves)
    yield _variants(curves)


def _watch(simulation: Simulation, steps: int) -> Watched:
    agents = list(simulation.group.agents.values())
    watched = Watched(np.zeros((steps, 2)), np.zeros((steps, 2), bool), {})
    for step in range(steps):
        if step in CLOSE_UPS:
            watched.actors[step] = np.array([cast(PaperLearner, agent.learner).actor for agent in agents])
        for _, _, callers in simulation.steps(1):
            watched.chances[step], watched.calls[step, callers] = [agent.chance for agent in agents], True
    return watched


def _close_up(chances: Axes, calls: Axes, pair: Watched, start: int) -> None:
    steps = np.arange(start, start + SHOWN)
    for agent, (marker, size) in enumerate((("o", 3.6), ("x", 3.0))):
        style: dict[str, Any] = {"color": COLOURS[agent], "linestyle": "", "marker": marker, "markersize": size}
        chances.plot(steps, pair.chances[steps, agent], **style, markeredgewidth=0.8, label=f"Agent {agent + 1}")
        calls.vlines(steps[pair.calls[steps, agent]], agent + 0.65, agent + 1.35, COLOURS[agent], linewidth=2)
    clashes = steps[pair.calls[steps].all(1)]
    calls.plot(clashes, np.full(len(clashes), 2.65), "v", color=RED)
    chances.plot([], [], "v", color=RED, label="Clash")
    chances.set(ylim=(-0.08, 1.08), yticks=(0, 0.5, 1))
    calls.set(ylim=(0.4, 2.9), yticks=(1, 2), xlabel="Step", xticks=(start, start + SHOWN // 2, start + SHOWN))
    calls.xaxis.set_major_formatter(StrMethodFormatter(THOUSANDS))


def _reflex(seed: int) -> Drawing:
    """Figure 2. Without learning, only the reactive layer is left."""
    reactive: dict[str, Any] = {"seed": seed, "learner": "paper", "learning": False}
    figure = page(3.2)
    chances, calls = figure.subplots(2, sharex=True)
    _close_up(chances, calls, _watch(Simulation(2, **reactive), SHOWN), 0)
    chances.set_ylabel("Chance of calling")
    calls.set_ylabel("Calls by agent")
    figure.align_ylabels()
    legend_above(figure, chances)
    share = measures.overlap(simulate(2, 20_000, **reactive).calls)
    return Drawing("2015-figure-2", figure, [Result("overlap with the reflex alone", f"{share:.3f}", "theory: 1/3")])


def _learning(pair: Watched) -> Drawing:
    """Figure 3."""
    figure, presence = page(6.2), measures.presence(pair.calls)
    above, below = cast(np.ndarray, figure.subfigures(2, height_ratios=(3, 1.15)))
    grid = above.subplots(3, 3, sharex="col", sharey="row")
    for start, (estimates, chances, calls) in zip(CLOSE_UPS, grid.T, strict=True):
        for agent in range(2):
            estimates.plot(range(start, start + SHOWN), presence[start : start + SHOWN, agent], color=COLOURS[agent])
        _close_up(chances, calls, pair, start)
    grid[0, 0].set(ylabel="Presence", ylim=(0, 1.08))
    grid[1, 0].set_ylabel("Chance of calling")
    grid[2, 0].set_ylabel("Calls by agent")
    above.align_ylabels()
    overall = below.subplots()
    overall.plot(measures.running_mean(presence.prod(1), runs.REWARD_WINDOW), color="black")
    for start in CLOSE_UPS:
        overall.axvspan(start, start + SHOWN, color=GREY, alpha=0.25, linewidth=0)
    _reward_axes(overall, PAIR_STEPS)
    overall.set_ylabel("Overall presence")
    legend_above(figure, grid[1, 0])
    share = measures.overlap(pair.calls[CLOSE_UPS[-1] :][:SHOWN])
    return Drawing(
        "2015-figure-3", figure, [Result("overlap over steps 10,000 to 10,100", f"{share:.0%}", "paper: none")]
    )


def _policies(pair: Watched) -> Drawing:
    """Figure 4."""
    figure = page(4.3)
    grid = figure.subplots(2, 3, sharex=True, sharey=True)
    states = np.stack([np.ones((POLICY_GRID, POLICY_GRID)), *np.meshgrid(*[np.linspace(0, 1, POLICY_GRID)] * 2)], -1)
    for column, (step, actors) in zip(grid.T, pair.actors.items(), strict=True):
        policies = np.vectorize(chance)(2 * states @ actors.T)
        for agent, axes in enumerate(column):
            image = axes.imshow(policies[..., agent], cmap="Greys", vmin=0, vmax=1, origin="lower", extent=(0, 1, 0, 1))
            axes.set(title=f"Agent {agent + 1}, step {step:,}", xticks=(0, 0.5, 1), yticks=(0, 0.5, 1))
            axes.set(xlabel="Presence of agent 1", ylabel="Presence of agent 2")
            axes.spines[:].set_visible(True)
            axes.label_outer()
    figure.colorbar(image, ax=grid, label="Chance of calling", shrink=0.8)
    alone_present = policies[0, -1], policies[-1, 0]  # each agent's chance when only agent 1 is present, or only 2
    fading, fresh = (np.mean([alone_present[agent ^ other][agent] for agent in range(2)]) for other in (1, 0))
    results = [
        Result("chance of calling when the less present", f"{fading:.2f}", "paper: high"),
        Result("chance of calling when the more present", f"{fresh:.2f}", "paper: low"),
    ]
    return Drawing("2015-figure-4", figure, results)


def _reward_axes(axes: Axes, steps: int) -> None:
    axes.set(xlabel="Step", xlim=(0, steps), ylim=(-0.02, 1))
    axes.xaxis.set_major_formatter(StrMethodFormatter(THOUSANDS))


def _reward_panels(axes_of_sizes: np.ndarray, curves: dict) -> Iterator[tuple[Axes, int, np.ndarray]]:
    """For each group size, axes that show the paper's value, and the steps of its curves."""
    axes_of_sizes[0].set_ylabel("Overall presence")
    for axes, (agents, published) in zip(axes_of_sizes, PUBLISHED.items(), strict=True):
        steps = runs.REWARD_STRIDE * np.arange(1, curves[DEFAULT, agents].shape[1] + 1)
        _reward_axes(axes, steps[-1])
        axes.set_title(f"{agents} agents")
        axes.locator_params("x", nbins=4)
        axes.axhline(published, color=GREY, linestyle=":", linewidth=1, label="The paper's final value")
        yield axes, agents, steps


def _final(curves: dict, name: str, agents: int) -> Result:
    reward = curves[name, agents][:, -1].mean()
    return Result(f"final reward, {agents} agents, {name}", f"{reward:.2f}", f"paper: about {PUBLISHED[agents]}")


def _robustness(curves: dict) -> Drawing:
    """Figure 5."""
    figure = page(2.8)
    for axes, agents, steps in _reward_panels(figure.subplots(1, 2, sharey=True), curves):
        seeds = curves[DEFAULT, agents]
        axes.plot(steps, seeds.T, color=BLUE, alpha=0.25, linewidth=0.7)[0].set_label("Single runs")
        axes.plot(steps, seeds.mean(0), color=BLUE, linewidth=2, label=f"Mean of {len(seeds)}")
    legend_above(figure, axes)
    return Drawing("2015-figure-5", figure, [_final(curves, DEFAULT, agents) for agents in PUBLISHED])


def _variants(curves: dict) -> Drawing:
    figure = page(2.9)
    for axes, agents, steps in _reward_panels(figure.subplots(1, 2, sharey=True), curves):
        for name, colour in zip(VARIANTS, COLOURS, strict=False):
            dashes = "--" if name.endswith("(printed)") else "-"
            axes.plot(steps, curves[name, agents].mean(0), dashes, color=colour, label=name.capitalize())
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    results = [_final(curves, name, agents) for name in list(VARIANTS)[1:] for agents in PUBLISHED]
    return Drawing("2015-as-printed", figure, results)
