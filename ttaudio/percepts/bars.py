"""Which beat begins the bar, and whether a bar has three beats or four."""

METRES = 4, 3  # a bar of two is half of one of four
FADE = 0.98  # a beat
ON_THE_BEAT = 0.15  # of a beat
ENTRY = 1.5  # log-odds that whoever comes in does so on a bar line
# Log-odds by which another bar line must be the likelier: more than one accent gives, or with two chords in a bar
# the line would always be just behind. It builds up over the first few bars.
LOYALTY, LOYALTY_RISE = 3.0, 0.25
NEW_METRE, THREE = 0.8, 1.2  # the same for another metre, and for a bar of three, which is the rarer


class Bars:
    """Beats are counted from wherever the follower began to count them."""

    def __init__(self) -> None:
        self.beats, self.first = METRES[0], 0
        self._odds = {(beats, first): 0.0 for beats in METRES for first in range(beats)}
        self._count = 0
        self._loyalty = 0.0

    def hear(self, position: float, downbeat: float) -> None:
        """A call at this position, in beats, had these log-odds of beginning a bar."""
        count = round(position)
        if abs(position - count) > ON_THE_BEAT:
            return
        fade, self._count = FADE ** max(count - self._count, 0), count
        for (beats, first), odds in self._odds.items():
            self._odds[beats, first] = fade * odds + downbeat * ((count % beats == first) - 1 / beats)
        self._loyalty = min(self._loyalty + LOYALTY_RISE, LOYALTY)
        self.beats, self.first = max(self._odds, key=self._merit)

    def _merit(self, bar: tuple[int, int]) -> float:
        change = NEW_METRE if bar[0] != self.beats else self._loyalty * (bar[1] != self.first)
        return self._odds[bar] - change - THREE * (bar[0] == 3)
