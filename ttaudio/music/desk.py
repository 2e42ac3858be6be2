"""The musical controls, and what displays show of a piece."""

from typing import Any

from ttaudio.music.band import Piece
from ttaudio.music.form import ENDING, Ending
from ttaudio.settings.preset import MAX_AGENTS


class Desk:
    """Each control is the method of its name, given the time and the checked value."""

    def __init__(self, piece: Piece, *, learning: bool) -> None:
        self._piece = piece
        self._rehearsed = learning and piece.preset.learning.rehearsed
        self.freeze(0.0, not learning)

    def values(self) -> dict[str, float]:
        piece = self._piece
        return {
            "pause": float(piece.paused),
            "tempo": round(piece.clock.tempo, 2),
            "follow": float(piece.following),
            "density": piece.voicing.density,
            "key": float(piece.harmony.key),
            "reference": piece.harmony.reference,
            "freeze": float(not piece.choirs[0].group.learning),
        }

    def start(self, now: float, _: float) -> None:
        piece, clock = self._piece, self._piece.clock
        if not clock.synced(now):
            clock.restart(now)
            piece.reschedule(now)
        piece.paused, piece.first_beat = False, (clock.beat + 2 * clock.bar) // clock.bar * clock.bar

    def pause(self, now: float, on: float) -> None:
        self._piece.paused = bool(on)

    def panic(self, now: float, _: float) -> None:
        self._piece.paused, self._piece.first_beat = True, 0
        self._piece.voicing.cut(now, self._piece.singers)

    def end(self, now: float, _: float) -> None:
        form = self._piece.form
        end = now + (1 if self._piece.paused else ENDING)
        if form.ending is None or end < form.ending.end:
            form.ending = Ending(now, end)

    def tempo(self, now: float, tempo: float) -> None:
        self._piece.clock.tempo = tempo

    def tap(self, now: float, _: float) -> None:
        self._piece.clock.tap(now)

    def follow(self, now: float, on: float) -> None:
        self._piece.following = bool(on)

    def density(self, now: float, density: float) -> None:
        self._piece.voicing.density = density

    def key(self, now: float, key: float) -> None:
        self._piece.harmony.key = round(key)

    def reference(self, now: float, hertz: float) -> None:
        self._piece.harmony.reference = hertz

    def add(self, now: float, _: float) -> None:
        piece = self._piece
        taken = {singer.number for singer in piece.singers}
        if len(taken) < MAX_AGENTS:
            singer = piece.choirs[0].add(min(set(range(MAX_AGENTS)) - taken))
            for line in singer.lines if self._rehearsed else ():
                piece.manner.rehearse(line.agent)

    def remove(self, now: float, _: float) -> None:
        """From the first choir that can spare one."""
        choir = next((choir for choir in self._piece.choirs if len(choir.singers) > 1), None)
        if choir:
            present = choir.singers[-1].present
            singer = choir.remove()
            if present:
                self._piece.emit("leave", now, member=singer.name, human=False)

    def mute(self, now: float, number: float) -> None:
        for singer in self._piece.singers:
            if singer.number + 1 == round(number):
                muted = not singer.muted
                for line in singer.lines:
                    line.agent.muted = muted
                self._piece.voicing.cut(now, [singer])

    def freeze(self, now: float, on: float) -> None:
        for choir in self._piece.choirs:
            choir.group.learning = not on

    def forget(self, now: float, _: float) -> None:
        self._piece.manner.forget()
        for choir in self._piece.choirs:
            for line in choir.lines.values():
                line.agent.forget()

    def state(self) -> dict[str, Any]:
        """Presence and the expected turn are the view of one agent in each choir."""
        piece, members, expected = self._piece, [], []
        presence: dict[str, float] = {}
        for choir in reversed(piece.choirs):
            if witness := next(iter(choir.group.agents.values()), None):
                presence |= witness.learner.presence(choir.step)
                if name := witness.learner.expected():
                    expected.append(choir.lines[name].singer.name if name in choir.lines else name)
        for choir in piece.choirs:
            members += [
                _member(singer.name, singer.place, singer.pitch, presence)
                | {"number": singer.number + 1, "choir": choir.name, "muted": singer.muted}
                for singer in choir.singers
                if singer.present
            ]
        for name, visitor in piece.company.items():
            members.append(_member(name, visitor.place, visitor.pitch, presence) | {"human": True})
        return {
            "section": piece.form.section.name,
            "order": round(piece.order, 3),
            "members": members,
            "choirs": {choir.name: len(choir.singers) for choir in piece.choirs},
            "expected": expected[::-1],
            "grounded": dict(piece.manner.grounded),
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
