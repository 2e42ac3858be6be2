"""The experiments of Meisner and Šabanović (2010): predictive states learned, and a partner taught."""

from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from ttaudio.experiments import systems, teaching
from ttaudio.experiments.drawing import BLUE, COLOURS, GREY, ORANGE, Drawing, Result, count, legend_above, page, spread
from ttaudio.experiments.plan import Plan

LAST = 4  # reports, a tenth of the run, over which final errors are taken
EXCHANGES = 60  # before the teacher's change of mind, and after it


def draw(plan: Plan) -> Iterator[Drawing]:
    for name, system in (("2010-imitation", systems.imitation()), ("2010-history", systems.doubling())):
        yield _learning(name, system, plan.sweep(systems.study, {name: (system, plan.pick(12_000, 1000))})[name])
    yield _teaching(plan)


def _learning(name: str, system: systems.System, studies: list[systems.Study]) -> Drawing:
    figure, steps, true = page(2.7), studies[0].steps, system.dimension()
    errors, dimensions = figure.subplots(1, 2)
    ours = np.array([study.error for study in studies]).T
    counting = np.array([study.counting_error for study in studies]).T
    spread(errors, steps, counting, ORANGE, label="One-step counting")
    spread(errors, steps, ours, BLUE, label="Predictive state")
    errors.set(title="Mean error of one-step predictions", ylim=(0, None))
    errors.legend()

    found = np.array([study.dimension for study in studies]).T
    dimensions.plot(steps, (found == true).mean(1), color=BLUE)
    dimensions.set(title=f"Runs that have found the true dimension, {true}", ylim=(0, 1.03))
    dimensions.yaxis.set_major_formatter(PercentFormatter(1))
    for axes in errors, dimensions:
        axes.set(xlabel="Step", xlim=(0, steps[-1]))
        axes.locator_params("x", nbins=4)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    worst = max(study.worst_error[-LAST:].max() for study in studies)
    results = [
        Result("core tests", f"{true} in {(found[-1] == true).sum()} of {len(studies)} runs", f"theory: {true}"),
        Result("one-step error, mean and worst", f"{ours[-LAST:].mean():.3f}, {worst:.3f}"),
        Result("one-step error of counting, mean", f"{counting[-LAST:].mean():.3f}"),
    ]
    return Drawing(name, figure, results)


def _teaching(plan: Plan) -> Drawing:
    sizes, habits, wishes = (
        plan.pick((2, 3, 5), (2,)),
        ("repeats", "cycles"),
        {True: "imitation", False: "anything else"},
    )
    cases = {
        (gestures, habit, wish): (gestures, habit, wish, EXCHANGES)
        for gestures in sizes
        for habit in habits
        for wish in wishes
    }
    lessons = plan.sweep(teaching.lesson, cases)
    figure, results = page(2.7), []
    panels = figure.subplots(1, 2, sharey=True)
    for axes, wish in zip(panels, wishes, strict=True):
        for gestures, colour in zip(sizes, COLOURS, strict=False):
            pleased = np.concatenate([lessons[gestures, habit, wish] for habit in habits])
            axes.plot(pleased.mean(0).ravel(), color=colour, label=f"{gestures} gestures")
            first, second = np.median(np.apply_along_axis(teaching.learned_after, 2, pleased), 0)
            measure = f"exchanges to learn {wishes[wish]}, then the opposite, {gestures} gestures"
            results.append(Result(measure, f"{count(first)}, {count(second)}"))
        axes.axvline(EXCHANGES - 0.5, color=GREY, linewidth=0.7)
        axes.set(title=f"Wants {wishes[wish]}, then {wishes[not wish]}", xlabel="Exchange", xlim=(0, 2 * EXCHANGES))
    panels[0].set_ylabel("Answers as wished")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    legend_above(figure, panels[0])
    return Drawing("2010-teaching", figure, results + _harder_habits(plan))


def _harder_habits(plan: Plan) -> list[Result]:
    cases = {case: (*case, True, plan.pick(200, EXCHANGES)) for case in ((5, "alternates"), (2, "doubles"))}
    results = []
    for (gestures, habit), lessons in plan.sweep(teaching.lesson, cases).items():
        took = np.median([teaching.learned_after(first) for first, _ in lessons])
        results.append(Result(f"exchanges to learn imitation, {gestures} gestures, a teacher who {habit}", count(took)))
    return results
