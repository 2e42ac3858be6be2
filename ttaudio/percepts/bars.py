"""Which beat begins the bar, and whether a bar has three beats or four."""

METRES = 4, 3  # a bar of two is half of one of four
FADE = 0.98  # a beat
ON_THE_BEAT = 0.15  # of a beat
ENTRY = 1.5  # log-odds that whoever comes in does so on a bar line
LOYALTY = 0.6  # log-odds by which another bar line must be the likelier
THREE = 2.0  # and a bar of three, which is the rarer


class Bars:
    """Beats are counted from wherever the follower began to count them."""

    def __init__(self) -> None:
        self.beats, self.first = METRES[0], 0
        self._odds = {(beats, first): 0.0 for beats in METRES for first in range(beats)}
        self._count = 0

    def hear(self, position: float, downbeat: float) -> None:
        """A call at this position, in beats, had these log-odds of beginning a bar."""
        count = round(position)
        if abs(position - count) > ON_THE_BEAT:
            return
        fade, self._count = FADE ** max(count - self._count, 0), count
        for (beats, first), odds in self._odds.items():
            self._odds[beats, first] = fade * odds + downbeat * ((count % beats == first) - 1 / beats)
        self.beats, self.first = max(self._odds, key=self._merit)

    def _merit(self, bar: tuple[int, int]) -> float:
        return self._odds[bar] + LOYALTY * (bar == (self.beats, self.first)) - THREE * (bar[0] == 3)
