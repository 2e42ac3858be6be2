"""A live performance, seen from the parent process: what the terminal, OSC and the page talk to."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import mido
import numpy as np

from ttaudio.controls import CONTROLS, checked
from ttaudio.devices.cards import RATE, DeviceError
from ttaudio.devices.osc import OscIn
from ttaudio.errors import UserError
from ttaudio.files.recording import Conditions, Opening, Played
from ttaudio.gallery import service
from ttaudio.gallery.hours import closed_notice, is_open
from ttaudio.live.archive import Archive
from ttaudio.live.choices import Choices
from ttaudio.live.health import Health
from ttaudio.live.plan import Job, Plan, UnusableMemory, state_folder
from ttaudio.live.recorder import Recorder, shifted
from ttaudio.live.remote import Remote
from ttaudio.live.rig import Rig
from ttaudio.live.supervisor import Child, Outcome
from ttaudio.live.transport import Transport
from ttaudio.settings.library import load_preset

log = logging.getLogger(__name__)

FADE = 1.0  # on leaving
QUICK_FADE = 0.4  # between presets, and coming back after a failure
TICK = 0.1
TAKE = Path("take.wav")


class Performance:
    """Make it on the event loop, then await `run`. Engines come and go under it; its clock only ever goes forward."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.preset, self.rate = plan.preset, plan.venue.audio.rate or RATE
        self.state: dict[str, Any] = {
            "time": 0.0,
            "section": "",
            "controls": {"record": float(bool(plan.record))},
            "order": 0.0,
            "members": [],
            "expected": [],
            "input": {"level": None, "pitch": None},
            "grounded": {},
        }
        self.health = Health()
        self._archive = Archive(plan, self.health.report)
        self.rig = Rig(plan, self.health, self._archive.disk, self.control)
        self.engine = Child("engine", self._from_engine, self.rig.wires)
        self._venue = plan.venue
        self._choices = Choices()
        self._subscribers: list[Callable[[dict], None]] = []
        self._listeners: list[Callable[[np.ndarray], None]] = []
        self._recorder: Recorder | None = None
        self._transport: Transport | None = None
        self._recording = bool(plan.record)
        self._playing = self._cued = 0  # places in the set list
        self._lives = 0
        self._job: Job  # the latest
        self._conditions: Conditions
        self._began = self._offset = 0.0
        self._open = not plan.unattended or is_open(plan.venue.hours, time.time())
        self._finished = self._interrupted = self._device_was_lost = False
        self._fade_in = plan.venue.hours.fade if "hours" in plan.venue.model_fields_set and plan.unattended else 0
        self._stopping, self._woken = asyncio.Event(), asyncio.Event()
        if plan.wait:
            self._choices.note("pause", 1)

    @property
    def preset_name(self) -> str:
        return Path(self._name).stem

    def subscribe(self, callback: Callable[[dict], None]) -> Callable[[], None]:
        """Call back with every event, until the returned function is called."""
        self._subscribers.append(callback)
        return lambda: self._subscribers.remove(callback)

    def listen(self, callback: Callable[[np.ndarray], None]) -> Callable[[], None]:
        """Call back with each block of the mix, until the returned function is called."""

        def leave() -> None:
            self._listeners.remove(callback)
            self._stream()

        self._listeners.append(callback)
        self._stream()
        return leave

    def control(self, name: str, value: float | None = None) -> None:
        value, controls = checked(name, value), self.state["controls"]
        if CONTROLS[name].kind == "switch":
            now = self._choices.values.get(name, controls.get(name))  # the engine's last report may be behind
            value = float(not now if value is None else value >= 0.5)
        if name == "next":
            self._cued = (self._cued + 1) % len(self.plan.set_list)
            self._interrupt(QUICK_FADE)
        elif name == "record":
            self._record(bool(value))
        elif not (self._transport and self._transport.share(name, value)):
            self._work(name, value)

    def _work(self, name: str, value: float | None) -> None:
        self.engine.send("control", name, value)
        self._choices.note(name, value)
        if name in self._choices.values:
            self.state["controls"][name] = value

    def note(self, data: bytes, port: str) -> None:
        """A person's MIDI message, now. Anything but a whole channel message is ignored."""
        with suppress(ValueError, IndexError):
            if hasattr(mido.Message.from_bytes(data), "channel"):
                self.engine.send("note", time.perf_counter(), bytes(data), port)

    def status(self) -> dict[str, Any]:
        return {
            "sounding": self.engine.working and not self.state["controls"].get("pause"),
            "preset": self.preset_name,
            "open": self._open,
            "today": dict(self._archive.counts.today),
        } | self.health.status()

    def stop(self) -> None:
        """Fade out, and let `run` return."""
        self._stopping.set()

    async def run(self) -> None:
        osc = self.plan.venue.osc
        tasks: list[asyncio.Future] = []
        try:
            with ExitStack() as stack:
                if osc.input:
                    stack.enter_context(closing(OscIn(osc.input, osc.allow, Remote(self.control, self.note).handle)))
                self.rig.open()
                tasks = [asyncio.create_task(job) for job in (self._perform(), self._tend(), self._stopping.wait())]
                if self.rig.link and self._venue.link_start_stop:
                    self._transport = Transport(self.rig.link, partial(self._work, "pause"), self._ahead_of_link)
                    tasks.append(asyncio.create_task(self._transport.follow()))
                service.notify("READY=1")
                done, _ = await asyncio.wait([*tasks, self.rig.failed], return_when=asyncio.FIRST_COMPLETED)
                self.stop()
                if self.engine.working:
                    self._interrupt(FADE)
                    await asyncio.wait(tasks[:1], timeout=FADE + 2)
                for task in done:
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self._end_take()
            await self.rig.close()
            await self._archive.close()
        if self._archive.disk.failing and not self.plan.unattended:
            raise UserError(" ".join(self._archive.disk.failing.values()))

    @property
    def _name(self) -> str:
        return self.plan.set_list[self._playing]

    async def _perform(self) -> None:
        if not self._open:
            log.info("%s", closed_notice(self.plan.venue.hours, time.time()))
            log.info("No device is looked for until then. To try them now, run `ttaudio play` with the same options.")
        while not self._stopping.is_set():
            self._woken.clear()
            if self._open:
                self._finished = self._interrupted = False
                outcome = await self.engine.run(self._next_job())
                self._engine_ended(outcome)
                if self._finished and not self._interrupted and (self.plan.duration or not self.plan.unattended):
                    return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), self.engine.pause if self._open else None)

    async def _tend(self) -> None:
        ticks = 0
        while True:
            if self.engine.working:
                self._sync()
            if ticks % 5 == 0:
                self._keep_hours()
                self._archive.write()
                service.notify("WATCHDOG=1")
            ticks += 1
            await asyncio.sleep(TICK)

    def _ahead_of_link(self) -> float:
        return self.health.latency - self._venue.latency.sync

    def _sync(self) -> None:
        if self.rig.link:
            self.engine.send("sync", *self.rig.link.position(self.preset.clock.bar))

    def _keep_hours(self) -> None:
        hours = self.plan.venue.hours
        if self.plan.unattended and is_open(hours, time.time()) != self._open:
            self._open, self._fade_in = not self._open, hours.fade
            self._choices.values.pop("pause", None)  # nobody's pause outlasts the day
            log.info("Opening." if self._open else f"Closing. {closed_notice(hours, time.time())}")
            self._interrupt(hours.fade)

    def _interrupt(self, fade: float) -> None:
        self._interrupted = True
        self.engine.send("stop", fade)
        self._woken.set()

    def _next_job(self) -> Job:
        plan = self.plan
        if self._cued != self._playing:
            self._change_preset()
        if self.rig.link:
            self._choices.values.pop("tempo", None)  # the session has its own
        elapsed = time.monotonic() - self._began if self._lives else 0
        self._job = Job(
            preset=self.preset,
            venue=self._venue,
            seed=plan.seed + self._lives,
            duration=plan.duration and max(plan.duration - elapsed, min(plan.duration, FADE)),
            learning=plan.learning,
            patch_folders=plan.patch_folders,
            patient=plan.unattended or self._lives > 0,
            needs_card=plan.unattended,
            memory=self._archive.memory,
            cues=self._choices.cues(self._fade_in),
            streaming=self._recording,
        )
        return self._job

    def _change_preset(self) -> None:
        try:
            self.preset = load_preset(self.plan.set_list[self._cued]) if self._cued else self.plan.preset
        except UserError as error:
            log.warning("%s", error)
        else:
            self._playing = self._cued
            self._choices.change_preset()

    def _from_engine(self, *message: Any) -> None:
        match message:
            case "waiting", error:
                self._device_was_lost = True
                self.health.report("engine", f"Waiting for the sound card. {error}")
            case "speakerless", error:
                log.warning("%s Until then, the page is the loudspeaker.", error)
            case "started", card, microphone, latency, conditions:
                self._conditions = conditions
                self._engine_started(card, microphone, conditions.rate, latency)
            case "report", state, loads, dropouts, dead_microphone, problems:
                state["time"] += self._offset
                state["controls"]["record"] = float(self._recording)
                self.state = state
                self._choices.observe(state)
                self.health.report("patches", " ".join(problems) or None)
                self.health.played(loads, dropouts, dead_microphone)
            case "events", origin, events:
                if self._recorder:
                    self._recorder.events(events)
                for event in events:
                    self.rig.pass_on(origin, event)
                    self._publish(shifted(event, self._offset))
            case "block", start, mix, microphone, cues:
                if self._recorder:
                    self._recorder.block(start, Played(mix, microphone, cues))
                for listener in list(self._listeners):
                    listener(mix)
            case "memory", memory:
                self._archive.remember(memory)
            case ("finished",):
                self._piece_finished()

    def _piece_finished(self) -> None:
        """After `next` the same process goes on, so that the card stays open and connected."""
        self._end_take()
        if self._interrupted and self._open and not self._stopping.is_set():
            self._interrupted = False
            self.engine.send("job", self._next_job())
            self._sync()
        else:
            self._finished = True
            self.engine.send("job", None)

    def _publish(self, event: dict[str, Any]) -> None:
        if event["type"] == "control" and event["name"] != "record" and event["value"] is not None:
            self._choices.note(event["name"], event["value"])
        self._archive.log(event)
        for subscriber in list(self._subscribers):
            subscriber(event)

    def _engine_started(self, card: str | None, microphone: str | None, rate: int, latency: float) -> None:
        self._began = self._began or time.monotonic()
        self._offset = max(time.monotonic() - self._began, self.state["time"]) if self._lives else 0
        self._lives, self.rate, self._fade_in = self._lives + 1, rate, 0
        self.health.devices |= {"output": card, "input": microphone}
        self.health.speakerless, self.health.latency = card is None, latency
        self.health.report("engine", None)
        if card:
            log.info("Playing %s on %s at %d Hz, seed %d.", self.preset_name, card, rate, self._job.seed)
            # The default device may change when this one is lost; never move to another unasked.
            audio = self._venue.audio.model_copy(update={"output": self._venue.audio.output or card})
            self._venue = self._venue.model_copy(update={"audio": audio})
        if self._device_was_lost:
            self._device_was_lost = False
            self.rig.renew_midi()
        if self._venue.audio.input is not None and microphone is None:
            self.rig.open_microphone(rate)
        self.rig.begin(list(self.preset.choirs), bool(self._choices.values.get("pause")))
        self._begin_take()

    def _engine_ended(self, outcome: Outcome) -> None:
        self.health.devices |= {"output": None, "input": None}
        self.health.report("silence", None)
        self._device_was_lost |= outcome.hung
        self.rig.end()
        self._end_take()
        if isinstance(outcome.refusal, UnusableMemory):
            self._archive.reject(outcome.refusal)
        elif outcome.refusal:
            if not self._lives and not (self.plan.unattended and isinstance(outcome.refusal, DeviceError)):
                raise outcome.refusal
            self.health.report("engine", str(outcome.refusal))
        elif outcome.failure:
            if not self._lives and not self.plan.unattended:
                raise UserError(f"The engine could not start. Try another --device; the log is in {state_folder()}.")
            self.health.restarts += 1
            self._fade_in = QUICK_FADE

    def _record(self, wanted: bool) -> None:
        if wanted and self.plan.unattended and not self.plan.record:
            log.info("A gallery records only if it was started with --record.")
        elif wanted != self._recording:
            self._recording, self.state["controls"]["record"] = wanted, float(wanted)
            self._end_take()
            if self.engine.working:
                self._begin_take()
            now = self.state["time"]
            self._publish({"type": "control", "time": now, "known_at": now, "name": "record", "value": float(wanted)})

    def _begin_take(self) -> None:
        if self._recording:
            path = self.plan.record or TAKE
            self._recorder = Recorder(path, self._archive.disk, self._opening, inputs=self.plan.record_inputs)
        self._stream()

    def _opening(self, time: float) -> Opening:
        """A take that begins after its engine did has the settings and the memory, but not the rest of its state."""
        opening = Opening(self._name, self.preset, self._conditions, self._job.memory, self._job.cues)
        if not time:
            return opening
        duration = self._conditions.duration
        drifting = {name: value for name, value in self.state["controls"].items() if name in ("tempo", "key")}
        return replace(
            opening,
            conditions=self._conditions.model_copy(update={"duration": duration and duration - time}),
            memory=self._archive.memory,
            cues=self._choices.cues(**drifting),
        )

    def _end_take(self) -> None:
        if self._recorder:
            self._recorder.flush()
        self._recorder = None

    def _stream(self) -> None:
        self.engine.send("stream", bool(self._listeners or self._recorder))
