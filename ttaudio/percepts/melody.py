"""What a choir's calls have lately added up to, as anybody who listens can hear."""

from dataclasses import replace

from ttaudio.percepts.figure import LONGEST_FIGURE, Figure, Sung

STRETCH = 6  # solos in a row that are heard as a figure
WHOLE = 0.75  # the share of a figure that must be sung for it to be recognised


class Melody:
    def __init__(self) -> None:
        self.run: list[Sung] = []  # the calls so far of the figure or reply that is being sung
        self.source: Figure | None = None  # the figure that the run began with
        self.replying = False  # the run is a reply, which is made of many figures
        self._opener = ""
        self._solos: list[Sung] = []  # the latest calls that were in no figure

    def hear(self, time: float, caller: str, note: Sung, source: Figure | None, *, in_run: bool) -> Figure | None:
        """One solo. Returns the figure that it completes, if any."""
        if in_run:
            if not self.run:
                self.source, self._opener, self._solos = None if self.replying else source, caller, []
            self.run.append(note)
            return None
        sung = self._finished()
        self._solos.append(note)
        if len(self._solos) == 1:
            self._opener = caller
        elif len(self._solos) == STRETCH:
            sung = Figure(f"{self._opener} {time:.2f}", "agent", self._opener, self._opener, time, tuple(self._solos))
            self._solos = []
        return sung

    def interrupt(self, *, replying: bool = False) -> None:
        """A clash or a person has broken the line, or a reply is about to begin."""
        self.run, self.source, self._solos, self.replying = [], None, [], replying

    def _finished(self) -> Figure | None:
        run, source, self.run, self.source, self.replying = self.run, self.source, [], None, False
        if source is None or len(run) < WHOLE * len(source.notes):
            return None
        variant = replace(source, via=self._opener, notes=tuple(run[:LONGEST_FIGURE]))
        return variant if source.is_still(variant) else None
