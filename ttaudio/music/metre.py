"""A grouped bar shapes the agents' figures: each group tends to begin with a call."""

from itertools import accumulate, cycle

STRETCH = 0.5  # of a call's length: the most that it is held on, to reach the end of its group


def fitted(gap: int, place: float, steps: float, groups: tuple[int, ...]) -> int:
    """The steps from a call, `place` beats into its bar, to the next; `gap` is what the agent wanted.

    A call that would run over the end of its group, or nearly reach it, ends on the nearest line between groups.
    """
    if len(groups) == 1:
        return gap
    lines = []  # in steps from the call
    for end in accumulate(cycle(groups)):
        line = (end - place) * steps
        if line > 0.5 and abs(line - round(line)) < 1e-6:
            lines.append(round(line))
        if line > gap * (1 + STRETCH):
            break
    reachable = [line for line in lines if line <= gap * (1 + STRETCH)]
    return min(reachable, key=lambda line: abs(line - gap), default=gap)
