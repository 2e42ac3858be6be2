"""The controls: what each does to a band, and what it says when the effect is nil or late."""

from functools import partial
from typing import TYPE_CHECKING, Any

from ttaudio.controls import CONTROLS, MANNERS, checked, checked_target
from ttaudio.errors import UserError
from ttaudio.events import Leave, Worked
from ttaudio.music.choir import Choir
from ttaudio.music.display import displayed, section_names
from ttaudio.music.restoring import restore, written_values
from ttaudio.settings.preset import MAX_AGENTS, Preset
from ttaudio.settings.revision import Revision
from ttaudio.settings.standing import Standing

if TYPE_CHECKING:
    from ttaudio.music.band import Band


class Desk:
    """Each control is the method of its name. It takes the time and the checked value, and may return an outcome."""

    def __init__(self, band: "Band") -> None:
        self._band, self._conductor = band, band.conductor
        band.voicing.density = band.preset.controls.density
        self.for_engine = {"volume": band.preset.controls.volume, "input_mute": 0.0, "sensitivity": 0.0}

    def values(self) -> dict[str, float]:
        band = self._band
        return {
            "pause": float(band.conductor.paused),
            "tempo": round(band.clock.tempo, 2),
            "follow": float(band.timekeeper.following),
            "density": band.voicing.density,
            "key": float(band.conductor.tonality.key),
            "reference": band.conductor.tonality.reference,
            "freeze": float(not band.learning),
            **self.for_engine,
        }

    def state(self) -> dict[str, Any]:
        return displayed(self._band)

    def work(self, now: float, name: str, value: float | str | None = None, target: str | None = None) -> None:
        """Work a control, and say so in an event. No value flips a switch."""
        number, control, before = checked(name, value), CONTROLS[name], self.values()
        choirs = {choir.name: choir for choir in self._band.choirs}
        try:
            target = checked_target(name, target, choirs if control.target == "choir" else section_names(self._band))
        except UserError as error:
            self._band.events.append(Worked(now, now, name, number, target, str(error)))
            return
        choir = choirs[target] if target and control.target == "choir" else None
        if control.kind == "switch":
            number = float(not (choir.muted if choir else before[name]) if number is None else number >= 0.5)
        outcome = self.set(now, name, number, *([choir or target] if control.target else []))
        after = self.values()
        self._band.events.append(Worked(now, now, name, after.get(name, number), target, outcome))
        others = (other for other in after if other != name and after[other] != before[other])
        self._band.events += (Worked(now, now, other, after[other]) for other in others)

    def set(self, now: float, name: str, value: float | None, *target: Choir | str | None) -> str | None:
        if name in self.for_engine:
            self.for_engine[name] = value or 0.0
            return None
        return getattr(self, name)(now, value, *target)

    def restore(self, now: float, standing: Standing) -> None:
        restore(self._band, now, standing)

    def revise(self, now: float, revision: Revision) -> None:
        playing = self._band.preset
        preset = revision.preset.placed(name=playing.name, folder=playing.folder, scales=revision.scales)
        if preset.controls.volume != playing.controls.volume:
            self.for_engine["volume"] = preset.controls.volume
        if list(preset.choirs) == list(playing.choirs):
            self._conductor.at_next_bar = partial(self._take_up, now, preset)

    def _take_up(self, now: float, preset: Preset) -> None:
        before = written_values(self._band)
        self._conductor.revise(preset)
        for name, value in written_values(self._band).items():
            if value != before[name]:
                self.set(now, name, value)

    def start(self, now: float, _: None) -> None:
        band, clock = self._band, self._band.clock
        if not clock.synced(now):
            clock.restart(now)
            band.reschedule(now)
        band.conductor.paused, band.conductor.first_beat = False, clock.beat - clock.place + 2 * clock.bar

    def pause(self, now: float, on: float) -> None:
        self._conductor.paused = bool(on)

    def panic(self, now: float, _: None) -> None:
        self._conductor.paused, self._conductor.first_beat = True, 0
        self._band.voicing.cut(now, self._band.singers)

    def end(self, now: float, _: None) -> None:
        self._conductor.form.end(now, brief=self._conductor.paused)

    def section(self, now: float, _: None, name: str | None) -> str:
        form, names = self._conductor.form, section_names(self._band)
        if form.committed(now):
            return "The piece is already ending."
        if not names:
            return "This piece has no sections."
        later = [*range(form.number + 1, len(names)), *range(form.number + 1)]  # a name may be used twice
        form.cue(next((number for number in later if names[number] == name), None))
        return "The piece ends with this bar." if form.cued is None else f"{names[form.cued]} begins at the next bar."

    def tempo(self, now: float, tempo: float) -> str | None:
        self._band.clock.tempo = tempo
        return "An outside clock has the tempo." if self._band.clock.synced(now) else None

    def tap(self, now: float, _: None) -> None:
        self._band.clock.tap(now)

    def follow(self, now: float, on: float) -> None:
        self._band.timekeeper.following = bool(on)

    def density(self, now: float, density: float) -> None:
        self._band.voicing.density = density

    def key(self, now: float, key: float) -> None:
        self._conductor.tonality.key = round(key)

    def reference(self, now: float, hertz: float) -> None:
        self._conductor.tonality.reference = hertz

    def refusals(self) -> dict[str, str]:
        """Why a control would do nothing now."""
        sizes = [len(choir.singers) for choir in self._band.choirs]
        refusals = {"add": f"There are already {MAX_AGENTS} agents."} if sum(sizes) >= MAX_AGENTS else {}
        return refusals | ({"remove": "Every choir is down to one agent."} if max(sizes) == 1 else {})

    def add(self, now: float, _: None) -> str | None:
        if refusal := self.refusals().get("add"):
            return refusal
        choir, taken = self._band.choirs[0], {singer.number for singer in self._band.singers}
        singer = choir.add(min(set(range(MAX_AGENTS)) - taken))
        self._band.memory.recall_agents(line.agent for line in singer.lines)
        waits = self._conductor.share(choir) < 1
        return f"{singer.name} is added, but not all of {choir.name} sing at present." if waits else None

    def remove(self, now: float, _: None) -> str | None:
        """From the first choir that can spare one."""
        if refusal := self.refusals().get("remove"):
            return refusal
        choir = next(choir for choir in self._band.choirs if len(choir.singers) > 1)
        present, singer = choir.singers[-1].present, choir.remove()
        self._band.memory.put_away(line.agent for line in singer.lines)
        if not present:
            return f"{singer.name} is removed. It was not singing at present."
        self._band.events.append(Leave(now, now, singer.name, False))
        return None

    def mute(self, now: float, number: float) -> str | None:
        singer = next((singer for singer in self._band.singers if singer.number + 1 == round(number)), None)
        if singer is None:
            return f"There is no agent {round(number)}."
        singer.muted = not singer.muted
        self._band.voicing.cut(now, [singer])
        return None

    def choir_level(self, now: float, level: float, choir: Choir) -> None:
        self._conductor.set_level(choir, level)

    def choir_mute(self, now: float, on: float, choir: Choir) -> None:
        choir.muted = bool(on)
        if on:
            self._band.voicing.cut(now, choir.singers)

    def manner(self, now: float, number: float, choir: Choir) -> None:
        choir.set_manner(MANNERS[round(number)])

    def freeze(self, now: float, on: float) -> None:
        self._band.learning = not on

    def forget(self, now: float, _: None) -> None:
        self._band.forget()

    def forget_tunes(self, now: float, _: None) -> None:
        self._band.memory.forget_tunes()
