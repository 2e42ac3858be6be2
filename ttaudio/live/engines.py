"""One engine after another, through changes of piece and failures, under a clock that only ever goes forward."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ttaudio.commands import Command
from ttaudio.devices.cards import RATE, DeviceError
from ttaudio.errors import UserError
from ttaudio.files.recording import Conditions, Opening, Played
from ttaudio.gallery.levels import LEVELS
from ttaudio.live.archive import Archive
from ttaudio.live.carried import Carried
from ttaudio.live.health import Health
from ttaudio.live.pieces import Piece, report_ignored
from ttaudio.live.plan import Job, Plan, UnusableMemory
from ttaudio.live.recorder import Recorder, shifted
from ttaudio.live.rig import Rig
from ttaudio.live.supervisor import Child, Outcome
from ttaudio.settings.revision import Revision

log = logging.getLogger(__name__)

FADE = 1.0  # seconds, on leaving
QUICK_FADE = 0.4  # between pieces, and coming back after a failure
SEAM = 0.1  # across the bar line at which a saved preset gets a new engine
NOTHING_YET: dict[str, Any] = {
    "time": 0.0,
    "section": "",
    "controls": {},
    "order": 0.0,
    "members": [],
    "expected": [],
    "input": {"level": None, "pitch": None},
    "grounded": {},
}


class Engines:
    """`publish` is given every event. `sequel` says what follows a piece that has ended, if anything does."""

    def __init__(
        self,
        plan: Plan,
        rig: Rig,
        health: Health,
        archive: Archive,
        *,
        publish: Callable[[dict[str, Any]], None],
        sequel: Callable[[], Piece | None],
    ) -> None:
        self.piece, self.rate = plan.piece, plan.venue.audio.rate or RATE
        self.child = Child("engine", self._from_engine, rig.wires)
        self.recorder = Recorder(plan, archive.disk, self._opening)
        self.listeners: list[Callable[[np.ndarray], None]] = []
        levels = plan.venue.model_dump(include=set(LEVELS), exclude_none=True) | archive.levels
        self.carried = Carried(
            levels | ({"pause": 1.0} if plan.wait else {}),
            volume_set_in=plan.preset.name if "volume" in archive.levels else None,
        )
        self.state: dict[str, Any] = NOTHING_YET | {
            "controls": self.carried.values | {"record": float(self.recorder.on)}
        }
        self.wanted = True  # False while a gallery is closed
        self.fade_in = 0.0  # for the next engine
        self._plan, self._rig, self._health, self._archive = plan, rig, health, archive
        self._publish, self._sequel = publish, sequel
        self._venue = plan.venue
        self._cued: Piece | None = None
        self._vetted: Piece | None = None
        self._job: Job  # the latest
        self._conditions: Conditions
        self._parts: list[tuple] = []  # of a memory that is on its way
        self._lives = 0
        self._began = self._offset = 0.0
        self._interrupted = self._over = self._device_was_lost = False
        self._seam: asyncio.TimerHandle | None = None
        self._woken = asyncio.Event()

    @property
    def out_of_time(self) -> bool:
        """The performance was given a duration, and that is what ended the piece."""
        return bool(self._job.duration and self.state["time"] - self._offset > self._job.duration - SEAM)

    async def run(self) -> None:
        """Returns when the last piece has ended, or after `leave`."""
        while not self._over:
            self._woken.clear()
            if self.wanted:
                self._ended(await self.child.run(self._next_job()))
            if not self._over:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._woken.wait(), self.child.pause if self.wanted else None)

    def leave(self) -> None:
        self._over = True
        self.interrupt(FADE)

    def interrupt(self, fade: float) -> None:
        self._interrupted = True
        self.child.send("stop", fade)
        self._woken.set()

    def cue(self, piece: Piece) -> None:
        """The next engine plays this, from its beginning."""
        self._cued = piece

    def revise(self, piece: Piece, change: Revision | None) -> None:
        """A new version of the present piece, from the next bar. Without a `change`, it needs a new engine."""
        self.piece = piece
        self._vet()
        if self._seam:
            return
        if change:
            self.child.send("revise", change)
        else:
            wait = self.state["next_bar"] - self.state["time"] if self._health.playing else 0
            self._seam = asyncio.get_running_loop().call_later(wait - SEAM / 2, self.interrupt, SEAM)

    def show(self, name: str, value: float) -> None:
        """A control's value, ahead of the engine's next report."""
        self.state = self.state | {"controls": self.state["controls"] | {name: value}}

    def record(self, on: bool) -> None:
        self.recorder.on = on
        self.show("record", float(on))
        self.recorder.begin() if self.child.working else self.recorder.end()
        self.stream()

    def stream(self) -> None:
        self.child.send("stream", bool(self.listeners) or self.recorder.on)

    def sync(self) -> None:
        if self._rig.link:
            self.child.send("sync", *self._rig.link.position(self.state.get("beats", self.piece.preset.clock.beats)))

    def _next_job(self) -> Job:
        plan = self._plan
        if self._cued:
            self.piece, self._cued, self.carried.standing = self._cued, None, None
        if self._seam:
            self._seam.cancel()
        self._interrupted, self._seam = False, None
        elapsed = time.monotonic() - self._began if self._lives else 0
        self._job = Job(
            preset=self.piece.preset,
            samples=self.piece.samples,
            material=self.piece.material,
            venue=self._venue,
            seed=plan.seed + self._lives,
            duration=plan.duration and max(plan.duration - elapsed, min(plan.duration, FADE)),
            learning=plan.learning,
            patch_folders=plan.patch_folders,
            patient=plan.unattended or self._lives > 0,
            needs_card=plan.unattended,
            memory=self._archive.memory,
            cues=self._commands(self.fade_in),
            streaming=self.recorder.on,
        )
        return self._job

    def _commands(self, fade_in: float = 0) -> list[Command]:
        return self.carried.commands(self.piece.preset, fade_in, own_tempo=not self._rig.link)

    def _from_engine(self, *message: Any) -> None:
        match message:
            case "waiting", error:
                self._device_was_lost = True
                self._health.report("engine", f"Waiting for the sound card. {error}")
            case "speakerless", error:
                log.warning("%s Until then, the page is the loudspeaker.", error)
            case "started", card, microphone, latency, conditions:
                self._conditions = conditions
                self._begin(card, microphone, latency)
            case "report", state, loads, dropouts, dead_microphone, problems:
                state |= {key: state[key] + self._offset for key in ("time", "next_bar") if key in state}
                state["controls"]["record"] = float(self.recorder.on)
                self.state, self.carried.standing = state, state.get("standing")
                self._health.report("patches", " ".join(problems) or None)
                self._health.played(state, loads, dropouts, dead_microphone)
            case "events", origin, events:
                self.recorder.events(events)
                for event in events:
                    self._rig.pass_on(origin, event)
                    if event["type"] == "control" and event["name"] == "pause":  # a MIDI clock can work it too
                        self.carried.values["pause"] = event["value"]
                    self._publish(shifted(event, self._offset))
            case "block", start, mix, microphone, cues:
                self.recorder.block(start, Played(mix, microphone, cues))
                for listener in list(self.listeners):
                    listener(mix)
            case "memory", memory:
                self._archive.remember(memory)
            case "memory part", number, part:
                self._parts[number:] = [part]  # a memory that was cut short begins again from 0
            case ("memory whole",):
                from ttaudio.music.memory import assembled  # the first sound does not wait for this

                self._archive.remember(assembled(self._parts))
            case ("finished",):
                self._finished()

    def _begin(self, card: str | None, microphone: str | None, latency: float) -> None:
        self._began = self._began or time.monotonic()
        self._offset = max(time.monotonic() - self._began, self.state["time"]) if self._lives else 0
        self._lives, self.rate, self.fade_in = self._lives + 1, self._conditions.rate, 0
        self._health.started(card, microphone, latency)
        if card:
            log.info("Playing %s on %s at %d Hz, seed %d.", self._job.preset.name, card, self.rate, self._job.seed)
            # The default device may change when this one is lost; never move to another unasked.
            audio = self._venue.audio.model_copy(update={"output": self._venue.audio.output or card})
            self._venue = self._venue.model_copy(update={"audio": audio})
        if self._device_was_lost:
            self._device_was_lost = False
            self._rig.renew_midi()
        if self._venue.audio.input is not None and microphone is None:
            self._rig.open_microphone(self.rate)
        self._rig.begin(list(self.piece.preset.choirs), bool(self.carried.values.get("pause")))
        self.recorder.begin()
        self.stream()
        self._vet()

    def _vet(self) -> None:
        if self.piece is not self._vetted:
            self._vetted = self.piece
            report_ignored(self.piece.preset)

    def _finished(self) -> None:
        """The same process plays the next piece, so that the card stays open and connected."""
        self.recorder.end()
        self._health.rests()
        if not self._interrupted:
            self._cued = self._sequel()
            self._over |= self._cued is None
        going_on = self.wanted and not self._over
        self.child.send("job", self._next_job() if going_on else None)
        if going_on:
            self.sync()

    def _ended(self, outcome: Outcome) -> None:
        plan = self._plan
        self._health.stopped(failed=bool(outcome.failure))
        self._device_was_lost |= outcome.hung
        self._rig.end()
        self.recorder.end()
        if isinstance(outcome.refusal, UnusableMemory):
            self._archive.reject(outcome.refusal)
        elif outcome.refusal:
            if not self._lives and not (plan.unattended and isinstance(outcome.refusal, DeviceError)):
                raise outcome.refusal
            self._health.report("engine", str(outcome.refusal))
        elif outcome.failure:
            if not self._lives and not plan.unattended:
                raise UserError(f"The engine could not start. Try another --device; the log is in {plan.state}.")
            self.fade_in = QUICK_FADE
            if "restarts" in self._health.problems and not outcome.hung:
                self.carried.standing = None  # it may be what they keep crashing on

    def _opening(self, time: float) -> Opening:
        """A take that begins after its engine did has the engine's standing and memory, but not the rest of it."""
        opening = Opening(self.piece.source, self._job.preset, self._conditions, self._job.memory, self._job.cues)
        if not (time and "tempo" in self.state["controls"]):
            return opening
        duration = self._conditions.duration
        return replace(
            opening,
            preset=self.piece.preset,
            conditions=self._conditions.model_copy(update={"duration": duration and duration - time}),
            memory=self._archive.memory,
            cues=[*self._commands(), ("control", "tempo", self.state["controls"]["tempo"])],
        )
