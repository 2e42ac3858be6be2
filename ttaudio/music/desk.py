"""The musical controls, and what displays show of a piece."""

from typing import TYPE_CHECKING, Any

from ttaudio.events import Leave
from ttaudio.music.form import ENDING, Ending
from ttaudio.settings.preset import MAX_AGENTS

if TYPE_CHECKING:
    from ttaudio.music.band import Band

PRESENCE_HALF_LIFE = 10.0  # seconds, for a person who has no place among the agents


class Desk:
    """Each control is the method of its name, given the time and the checked value."""

    def __init__(self, band: "Band") -> None:
        self._band = band

    def values(self) -> dict[str, float]:
        band = self._band
        return {
            "pause": float(band.conductor.paused),
            "tempo": round(band.clock.tempo, 2),
            "follow": float(band.timekeeper.following),
            "density": band.voicing.density,
            "key": float(band.conductor.harmony.key),
            "reference": band.conductor.harmony.reference,
            "freeze": float(not band.learning),
        }

    def start(self, now: float, _: float) -> None:
        band, clock = self._band, self._band.clock
        if not clock.synced(now):
            clock.restart(now)
            band.reschedule(now)
        band.conductor.paused, band.conductor.first_beat = False, clock.beat - clock.place + 2 * clock.bar

    def pause(self, now: float, on: float) -> None:
        self._band.conductor.paused = bool(on)

    def panic(self, now: float, _: float) -> None:
        self._band.conductor.paused, self._band.conductor.first_beat = True, 0
        self._band.voicing.cut(now, self._band.singers)

    def end(self, now: float, _: float) -> None:
        form = self._band.conductor.form
        end = now + (1 if self._band.conductor.paused else ENDING)
        if form.ending is None or end < form.ending.end:
            form.ending = Ending(now, end)

    def tempo(self, now: float, tempo: float) -> None:
        self._band.clock.tempo = tempo

    def tap(self, now: float, _: float) -> None:
        self._band.clock.tap(now)

    def follow(self, now: float, on: float) -> None:
        self._band.timekeeper.following = bool(on)

    def density(self, now: float, density: float) -> None:
        self._band.voicing.density = density

    def key(self, now: float, key: float) -> None:
        self._band.conductor.harmony.key = round(key)

    def reference(self, now: float, hertz: float) -> None:
        self._band.conductor.harmony.reference = hertz

    def add(self, now: float, _: float) -> None:
        band = self._band
        taken = {singer.number for singer in band.singers}
        if len(taken) < MAX_AGENTS:
            band.choirs[0].add(min(set(range(MAX_AGENTS)) - taken))

    def remove(self, now: float, _: float) -> None:
        """From the first choir that can spare one."""
        choir = next((choir for choir in self._band.choirs if len(choir.singers) > 1), None)
        if choir:
            present = choir.singers[-1].present
            singer = choir.remove()
            if present:
                self._band.events.append(Leave(now, now, singer.name, False))

    def mute(self, now: float, number: float) -> None:
        for singer in self._band.singers:
            if singer.number + 1 == round(number):
                muted = not singer.muted
                for line in singer.lines:
                    line.agent.turns.muted = muted
                self._band.voicing.cut(now, [singer])

    def freeze(self, now: float, on: float) -> None:
        self._band.learning = not on

    def forget(self, now: float, _: float) -> None:
        self._band.forget()

    def forget_tunes(self, now: float, _: float) -> None:
        self._band.memory.forget_tunes()

    def state(self) -> dict[str, Any]:
        """Presence and the expected turn are the view of one agent in each choir."""
        band, members, expected = self._band, [], []
        people = band.people.present
        presence = {name: 0.5 ** (max(band.now - each.ended, 0) / PRESENCE_HALF_LIFE) for name, each in people.items()}
        for choir in reversed(band.choirs):
            if witness := next(iter(choir.group.agents.values()), None):
                presence |= witness.learner.presence(choir.step)
                if name := witness.learner.expected():
                    expected.append(choir.lines[name].singer.name if name in choir.lines else name)
        for choir in band.choirs:
            members += [
                _member(singer.name, singer.place, singer.pitch, presence)
                | {"number": singer.number + 1, "choir": choir.name, "muted": singer.muted}
                for singer in choir.singers
                if singer.present
            ]
        for name, visitor in people.items():
            members.append(_member(name, visitor.place, visitor.pitch, presence) | {"human": True})
        return {
            "section": band.conductor.form.section.name,
            "order": round(band.order, 3),
            "members": members,
            "choirs": {choir.name: len(choir.singers) for choir in band.choirs},
            "expected": expected[::-1],
            "grounded": dict(band.partners.grounded),
        }


def _member(name: str, place: tuple[float, float], pitch: float | None, presence: dict[str, float]) -> dict[str, Any]:
    return {
        "name": name,
        "human": False,
        "number": None,
        "choir": None,
        "place": list(place),
        "pitch": pitch,
        "presence": round(presence.get(name, 0.0), 3),
        "muted": False,
    }
