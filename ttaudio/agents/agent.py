"""One agent: its turns, its forecast of people, its repertoire and its dice. It learns through one door, `hear`."""

from collections.abc import Iterable
from random import Random
from typing import Any

from ttaudio.agents.forecast import Forecast
from ttaudio.agents.imitation import next_in_figure
from ttaudio.agents.manners import MANNERS, Manner
from ttaudio.agents.moment import FIT, OWN, Moment, Wish
from ttaudio.agents.repertoire import Repertoire
from ttaudio.events import Call, Note, Release
from ttaudio.percepts.figure import Figure
from ttaudio.turns.taker import Step, TurnTaker


class Agent:
    def __init__(self, turns: TurnTaker, *, seed: str, given: Iterable[Figure] = ()) -> None:
        self.name, self.turns = turns.name, turns
        self._rng = Random(f"{seed}/{turns.name}/music")
        self.repertoire = Repertoire(self._rng, given)
        self.forecast: Forecast | None = None  # the one that it goes by
        self.outlook = FIT  # at its last decision
        self._cycle = 0  # in which it has its claims
        self._forecasts: dict[type[Forecast], Forecast] = {}  # of each manner that it has had
        self._listening: list[Forecast] = []
        self._recalled: dict[str, Any] = {}  # of the forecasts of other manners

    def adopt(self, manner: Manner, *others: Manner) -> None:
        """Go by one manner's forecast, and keep the others' up to date."""
        before, self._listening = (
            self._listening,
            [self._forecast(one.forecast) for one in (manner, *others) if one.forecast],
        )
        for forecast in self._listening:
            if forecast not in before:
                forecast.resume()
        self.forecast, self.outlook = self._listening[0] if manner.forecast else None, FIT

    def hear(self, heard: Step | Call | Note | Release | Figure, moment: Moment, pace: float) -> None:
        """Whoever made the sound. A step teaches turns, a call or note the forecast, and a figure the repertoire."""
        if isinstance(heard, Step):
            self.turns.hear(heard, pace)
        elif not isinstance(heard, Figure):
            for forecast in self._listening:
                forecast.hear(heard, moment)
        elif pace:
            self.repertoire.hear(heard, moment.time, moment.settings.stray)

    def decide(self, step: int, moment: Moment, heedless: bool) -> bool:
        """`heedless`: people's sound has become background."""
        if self.forecast is None or heedless:
            self.outlook = FIT
            return self.turns.decide(step)
        outlook = self.outlook = self.forecast.outlook(moment)
        if outlook.place is not None and outlook.cycle != self._cycle:
            self._cycle = outlook.cycle
            self.turns.claims.drop()
        return self.turns.decide(step, outlook.fitness, outlook.place)

    def wish(self, moment: Moment, heedless: bool) -> Wish:
        """What the forecast leaves open may come from a figure."""
        wish = OWN if self.forecast is None or heedless else self.forecast.wish(moment, self.repertoire)
        if wish.pitch is None and not wish.in_run and moment.settings.imitates and not self.turns.identification:
            figure = next_in_figure(moment, self.repertoire, self._rng)
            wish = figure._replace(steps=wish.steps or figure.steps, strength=wish.strength)
        return wish._replace(via=self.repertoire.via(wish.figure)) if wish.figure else wish

    def forget(self) -> None:
        self.turns.forget()
        self.repertoire.forget_tunes()
        self._recalled = {}
        for forecast in self._forecasts.values():
            forecast.forget()

    def memory(self) -> dict[str, Any]:
        """But for its repertoire, whose tunes are stored once for all who know them."""
        forecasts = {kind.name: forecast.memory() for kind, forecast in self._forecasts.items()}
        return self.turns.memory() | {"forecasts": self._recalled | forecasts}

    def recall(self, memory: dict[str, Any]) -> None:
        self.turns.recall(memory)
        self._recalled = dict(memory.get("forecasts", {}))
        for kind in filter(None, (manner.forecast for manner in MANNERS.values())):
            if kind.name in self._recalled and kind not in self._forecasts:
                kind(Random(0)).recall(self._recalled[kind.name])  # damage should show now, and not in mid-piece
        for kind, forecast in self._forecasts.items():
            if kind.name in self._recalled:
                forecast.recall(self._recalled[kind.name])

    def _forecast(self, kind: type[Forecast]) -> Forecast:
        if kind not in self._forecasts:
            self._forecasts[kind] = kind(self._rng)
            if kind.name in self._recalled:
                self._forecasts[kind].recall(self._recalled[kind.name])
        return self._forecasts[kind]
