"""Everything around the engine that may come and go while it plays: MIDI ports, a microphone, OSC and Link."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

from ttaudio.devices.controllers import as_typed, check_target, lesson_of, place_of
from ttaudio.devices.link import Link
from ttaudio.devices.osc import OscOut
from ttaudio.errors import UserError
from ttaudio.live.disk import Disk
from ttaudio.live.health import Health
from ttaudio.live.plan import Plan
from ttaudio.live.round_trip import stale_notice
from ttaudio.live.supervisor import Child, Wires
from ttaudio.live.system import kept_awake
from ttaudio.settings.learned_controllers import keep_controller
from ttaudio.settings.venue import Controller, default_venue_path

log = logging.getLogger(__name__)

LOOK_UP_AGAIN = 5  # seconds
ASK_AGAIN = 120  # seconds; desktops go to sleep after five minutes or more
SETTLED = 1  # seconds; the first sound does not wait for the desktop to answer
RIVALS = "{} each send a MIDI clock. Press start on the one to follow, or set midi.clock_port in the venue file."


class Rig:
    def __init__(self, plan: Plan, health: Health, disk: Disk, control: Callable[..., None]) -> None:
        self._plan, self._venue, self._health, self._disk, self._control = plan, plan.venue, health, disk, control
        self._closing = ExitStack()
        self.wires = Wires()
        self.midi = Child("midi", self._from_midi, self.wires)
        self.midi_out = Child("midi_out", self._from_midi_out, self.wires)
        self.microphone = Child("microphone", self._from_microphone, self.wires)
        self.lessons: list[tuple] = list(plan.learn)  # the controls that are waiting for a controller to be moved
        self.link: Link | None = None
        self.failed: asyncio.Future[None] = asyncio.Future()  # with what stops `play` from beginning
        self._osc: OscOut | None = None
        self._tasks: dict[Child | str, asyncio.Task] = {}
        self._piece: tuple[list[str], bool] = ([], False)
        self._ports: dict[Child, list[str]] = {self.midi: [], self.midi_out: []}
        self._found: set[Child] = set()  # those that have had the ports they wanted

    def open(self) -> None:
        if notice := stale_notice(self._venue):
            log.warning("%s", notice)
        if address := self._venue.osc.output:
            if self._plan.unattended:
                self._tasks["OSC"] = asyncio.create_task(self._find_osc(address))
            else:
                self._osc = self._closing.enter_context(closing(OscOut(address)))
        if self._plan.unattended:
            self._tasks["awake"] = asyncio.create_task(self._stay_awake())
        if self._venue.link:
            link = Link(
                self._plan.preset.clock.tempo, start_stop=self._venue.link_start_stop, playing=not self._plan.wait
            )
            self.link = self._closing.enter_context(closing(link))
        self.renew_midi()

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        self._closing.close()

    def renew_midi(self) -> None:
        """Ports on a JACK server that has gone stay dead and still claim to be open."""
        for child, wanted in (self.midi, self._venue.midi.input), (self.midi_out, self._venue.midi.output):
            if wanted is not None:
                self._keep(child, lambda: self._venue)

    def open_microphone(self, rate: int) -> None:
        if self.microphone not in self._tasks or self._tasks[self.microphone].cancelling():
            self._keep(self.microphone, lambda: (self._venue.audio, rate))

    def begin(self, choirs: list[str], paused: bool) -> None:
        self._piece = choirs, paused
        self.midi_out.send("begin", *self._piece)

    def end(self) -> None:
        """The engine has stopped, for whatever reason."""
        self.midi_out.send("silence")
        if self.microphone in self._tasks:
            self._tasks[self.microphone].cancel()
        self._health.report("microphone", None)

    def pass_on(self, origin: float, event: dict[str, Any]) -> None:
        """`origin` is when the stream's time 0 was heard."""
        if event["type"] == "control" and event["name"] == "pause":
            self._piece = self._piece[0], bool(event["value"])  # should the MIDI process start again
        if self._osc:
            heard = origin + event["time"] + self._venue.latency.osc
            asyncio.get_running_loop().call_later(heard - time.perf_counter(), self._osc.send, event)
        if self.link and event["type"] == "control" and event["name"] == "tempo":
            self.link.propose(event["value"])

    def learn(self, control: str | None, value: float | None = None, target: str | None = None) -> None:
        """Map the next controller that moves to `control`. None gives up."""
        if control is not None:
            check_target(control, value, target)
            if self._venue.midi.input is None:
                raise UserError("No MIDI input is open. Start again with --midi.")
        self.lessons = [] if control is None else [(control, value, target)]
        self._ask()

    async def _find_osc(self, address: str) -> None:
        """At boot the network may not be up yet."""
        while not self._osc:
            try:
                self._osc = self._closing.enter_context(closing(await asyncio.to_thread(OscOut, address)))
            except UserError as error:
                self._health.report("OSC", str(error))
                await asyncio.sleep(LOOK_UP_AGAIN)
        self._health.report("OSC", None)

    async def _stay_awake(self) -> None:
        await asyncio.sleep(SETTLED)
        while True:  # at boot the desktop may come later than we do
            with kept_awake() as granted:
                await (asyncio.Future() if granted else asyncio.sleep(ASK_AGAIN))

    def _ask(self) -> None:
        self.midi.send("learn", self.lessons[0] if self.lessons else None)
        if self.lessons:
            log.info("Move the controller for %s.", as_typed(*self.lessons[0]))

    def _keep(self, child: Child, job: Callable[[], Any]) -> None:
        self._tasks[child] = asyncio.create_task(self._keep_running(child, job, self._tasks.get(child)))

    async def _keep_running(self, child: Child, job: Callable[[], Any], earlier: asyncio.Task | None) -> None:
        if earlier:
            if not earlier.cancelling():
                earlier.cancel()
            await asyncio.wait([earlier])
        while True:
            outcome = await child.run(job())
            if child is self.microphone:
                self._health.devices["input"] = None
            else:
                self._show_ports(child, [])
            if outcome.refusal:
                self._trouble(child, str(outcome.refusal))
            await asyncio.sleep(child.pause)

    def _trouble(self, child: Child, problem: str | None) -> None:
        if problem and child in self._ports and not (self._plan.unattended or child in self._found):
            if not self.failed.done():
                self.failed.set_exception(UserError(problem))
        else:
            self._health.report(child.name, problem)

    def _from_microphone(self, kind: str, detail: Any) -> None:
        self._health.devices["input"] = detail if kind == "started" else None
        if kind == "started":  # the default may change when this one is lost; never move to another unasked
            audio = self._venue.audio.model_copy(update={"input": self._venue.audio.input or detail})
            self._venue = self._venue.model_copy(update={"audio": audio})
        self._trouble(self.microphone, None if kind == "started" else str(detail))

    def _show_ports(self, child: Child, connected: list[str]) -> None:
        self._ports[child] = connected
        self._health.devices["midi"] = [name for names in self._ports.values() for name in names]

    def _scanned(self, child: Child, connected: list[str], missing: str | None) -> None:
        self._show_ports(child, connected)
        self._trouble(child, missing)
        if not missing:
            self._found.add(child)

    def _from_midi_out(self, kind: str, connected: list[str], missing: str | None) -> None:
        self._scanned(self.midi_out, connected, missing)
        if kind == "started":
            self.begin(*self._piece)

    def _from_midi(self, *message: Any) -> None:
        match message:
            case "started" | "ports" as kind, connected, missing:
                self._scanned(self.midi, connected, missing)
                if kind == "started":
                    self._ask()
            case "control", *move:
                self._control(*move)
            case "clocks", rivals:
                self._health.report("clock", RIVALS.format(" and ".join(rivals)) if len(rivals) > 1 else None)
            case "learned", controllers:
                self._keep_controllers(controllers)

    def _keep_controllers(self, controllers: tuple[Controller, ...]) -> None:
        before = {place_of(old): lesson_of(old) for old in self._venue.midi.controllers}
        midi = self._venue.midi.model_copy(update={"controllers": controllers})
        self._venue = self._venue.model_copy(update={"midi": midi})
        path, new = self._plan.venue_path or default_venue_path(), controllers[-1]
        self._disk.write("the venue", keep_controller, path, new)
        lesson = lesson_of(new)
        log.info("%s is now %s %d on channel %d, in %s.", as_typed(*lesson), new.kind, new.number, new.channel, path)
        if (old := before.get(place_of(new), lesson)) != lesson:
            log.info("That no longer works %s.", as_typed(*old))
        del self.lessons[:1]
        self._ask()
