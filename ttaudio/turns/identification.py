"""Acquired identification: one agent learns which pitches belong together by listening."""

from itertools import pairwise
from typing import Any

GRAIN = 0.25  # semitones
SAME_NOTE = 0.6  # pitches this close always belong together
CLEAR_BREAK = 2.4  # gaps between callers are at least this many times those within one
FAMILIAR = 2  # hearings before a pitch counts; a stray one founds no caller
PATIENCE_ROUNDS = 3
FORGET_ROUNDS = 40


class Identification:
    def __init__(self) -> None:
        self.acquired = False
        self._solos = 0
        self._last_news = 0
        self._pitches: dict[int, tuple[int, int]] = {}  # by grain: times heard, and the solo when last heard
        self._callers: dict[int, str] = {}
        self._count = 0

    def name(self, pitch: float) -> str | None:
        """Listen to a solo. Returns this agent's own name for its caller, if it has one yet."""
        grain = round(pitch / GRAIN)
        self._solos += 1
        times = self._pitches.get(grain, (0, 0))[0] + 1
        self._pitches[grain] = times, self._solos
        if times == FAMILIAR:
            self._regroup()
        if self._count and self._solos - self._last_news > PATIENCE_ROUNDS * (self._count + 1):
            self.acquired = True
        return self._callers.get(grain) or self._callers.get(grain - 1) or self._callers.get(grain + 1)

    def memory(self) -> dict[str, Any]:
        return {"acquired": self.acquired, "grains": list(self._callers)}

    def recall(self, memory: dict[str, Any]) -> None:
        self._pitches = {int(grain): (FAMILIAR, self._solos) for grain in memory["grains"]}
        self._regroup()
        self.acquired = bool(memory["acquired"])

    def _regroup(self) -> None:
        stale = self._solos - FORGET_ROUNDS * (self._count + 1)
        self._pitches = {grain: heard for grain, heard in self._pitches.items() if heard[1] >= stale}
        grains = sorted(grain for grain, (times, _) in self._pitches.items() if times >= FAMILIAR)
        link = _widest_link([GRAIN * (high - low) for low, high in pairwise(grains)])
        groups = [[grain] for grain in grains[:1]]
        for low, high in pairwise(grains):
            if GRAIN * (high - low) > link:
                groups.append([])
            groups[-1].append(high)
        names: dict[int, str] = {}
        for group in groups:  # a caller keeps its name as its group of pitches grows
            known = (self._callers[grain] for grain in group if grain in self._callers)
            name = next((name for name in known if name not in names.values()), f"pitch {GRAIN * group[0]:g}")
            names |= dict.fromkeys(group, name)
        if len(groups) != self._count:
            self._last_news = self._solos
        self._callers, self._count = names, len(groups)


def _widest_link(gaps: list[float]) -> float:
    """The widest gap that lies within one caller's pitches: narrow gaps do, if they are a clear minority in size."""
    sizes = sorted(gap for gap in gaps if gap > SAME_NOTE)
    # One wide gap alone may only be a caller not yet heard.
    ratio, narrow = max(((wide / narrow, narrow) for narrow, wide in pairwise(sizes[:-1])), default=(0, 0))
    return narrow if ratio >= CLEAR_BREAK else SAME_NOTE
