"""A live performance, seen from the parent process: what the terminal, OSC and the page talk to."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from itertools import count
from typing import Any

import mido
import numpy as np

from ttaudio.controls import CONTROLS, checked, checked_target
from ttaudio.devices.osc import OscIn
from ttaudio.errors import UserError
from ttaudio.gallery import service
from ttaudio.gallery.hours import closed_notice, is_open, opens_in_words
from ttaudio.gallery.levels import LEVELS
from ttaudio.live.archive import Archive
from ttaudio.live.carried import LASTING
from ttaudio.live.engines import FADE, QUICK_FADE, Engines
from ttaudio.live.health import Health
from ttaudio.live.pieces import Piece, SetList, name_of
from ttaudio.live.plan import Plan
from ttaudio.live.remote import Remote
from ttaudio.live.rig import Rig
from ttaudio.live.transport import Transport
from ttaudio.live.watching import watch
from ttaudio.settings.preset import Preset

log = logging.getLogger(__name__)

TICK = 0.1  # seconds
CHORES = 5  # ticks between looks at the hours and writes to the disk


class Performance:
    """Make it on the event loop, then await `run`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.health = Health()
        self._archive = Archive(plan, self.health.report)
        self.rig = Rig(plan, self.health, self._archive.disk, self.control)
        self._engines = Engines(plan, self.rig, self.health, self._archive, publish=self._publish, sequel=self._sequel)
        self.engine = self._engines.child
        self._set_list = SetList(plan.set_list)
        self._loading: asyncio.Task | None = None
        self._subscribers: list[Callable[[dict], None]] = []
        self._transport: Transport | None = None
        self._ended_by_hand = False
        self._stopping = asyncio.Event()
        if plan.unattended and "hours" in plan.venue.model_fields_set:
            self._engines.wanted = is_open(plan.venue.hours, time.time())
            self._engines.fade_in = plan.venue.hours.fade

    @property
    def state(self) -> dict[str, Any]:
        """The engine's last report. It is replaced, never changed."""
        return self._engines.state

    @property
    def preset(self) -> Preset:
        return self._engines.piece.preset

    @property
    def preset_name(self) -> str:
        return self.preset.name

    @property
    def rate(self) -> int:
        return self._engines.rate

    def pieces(self) -> list[str]:
        """What `piece` can name: the set list, then every preset, even one saved a moment ago."""
        return list(self._set_list.choices())

    def subscribe(self, callback: Callable[[dict], None]) -> Callable[[], None]:
        """Call back with every event, until the returned function is called."""
        self._subscribers.append(callback)
        return lambda: self._subscribers.remove(callback)

    def listen(self, callback: Callable[[np.ndarray], None]) -> Callable[[], None]:
        """Call back with each block of the mix, until the returned function is called."""

        def leave() -> None:
            self._engines.listeners.remove(callback)
            self._engines.stream()

        self._engines.listeners.append(callback)
        self._engines.stream()
        return leave

    def control(self, name: str, value: float | str | None = None, target: str | None = None) -> None:
        """A press is answered by a `control` event, whose `outcome` says why if it had no effect."""
        level, target = checked(name, value), checked_target(name, target)
        if CONTROLS[name].kind == "switch" and not target:
            now = self._engines.carried.values.get(name, self.state["controls"].get(name))  # a report may be behind
            level = float(not now if level is None else level >= 0.5)
        try:
            if name in ("next", "piece"):
                self._change_piece(name, target)
            elif name == "record":
                self._record(bool(level))
            elif not (self._transport and self._transport.share(name, level)):
                self._work(name, level, target)
        except UserError as refusal:
            self._answer(name, target=target, outcome=str(refusal))

    def note(self, data: bytes, port: str) -> None:
        """A person's MIDI message, now. Anything but a whole channel message is ignored."""
        with suppress(ValueError, IndexError):
            if hasattr(mido.Message.from_bytes(data), "channel"):
                self.engine.send("note", time.perf_counter(), bytes(data), port)

    def heard(self, port: str, fields: dict[str, Any]) -> None:
        """What was heard elsewhere, such as through a browser's microphone."""
        self.engine.send("heard", port, fields)

    def status(self) -> dict[str, Any]:
        is_on, health = self._engines.wanted, self.health.status()
        silence = self.health.silence(self.state) if is_on else "It is closed."
        if silence and is_on and self.plan.unattended and silence not in health["problems"]:
            health["problems"].insert(0, silence)
        return health | {
            "sounding": not silence,
            "silence": silence,
            "playing": self.health.playing,
            "preset": self.preset_name,
            "next": name_of(self._set_list.following),
            "open": is_on,
            "opens": None if is_on else opens_in_words(self.plan.venue.hours, time.time()),
            "stopping": self._stopping.is_set(),
            "recording": self._engines.recorder.status(),
            "today": dict(self._archive.counts.today),
        }

    def stop(self) -> None:
        """Fade out, and let `run` return."""
        self._stopping.set()

    async def run(self) -> None:
        venue = self.plan.venue
        tasks: list[asyncio.Future] = []
        try:
            with ExitStack() as stack:
                if venue.osc.input:
                    remote = Remote(self.control, self.note)
                    stack.enter_context(closing(OscIn(venue.osc.input, venue.osc.allow, remote.handle)))
                self.rig.open()
                tasks = [asyncio.create_task(job) for job in (self._engines.run(), self._tend(), self._stopping.wait())]
                if self.plan.watch:
                    tasks.append(asyncio.create_task(watch(self.plan, self._engines, self.health)))
                if self.rig.link and venue.link_start_stop:
                    self._transport = Transport(self.rig.link, self._pause_with_peers, self._ahead_of_link)
                    tasks.append(asyncio.create_task(self._transport.follow()))
                service.notify("READY=1")
                done, _ = await asyncio.wait([*tasks, self.rig.failed], return_when=asyncio.FIRST_COMPLETED)
                self.stop()
                if self.engine.working:
                    self._engines.leave()
                    await asyncio.wait(tasks[:1], timeout=FADE + 2)
                for task in done:
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self._engines.recorder.end()
            await self.rig.close()
            await self._archive.close()
        if self._archive.disk.failing and not self.plan.unattended:
            raise UserError(" ".join(self._archive.disk.failing.values()))

    async def _tend(self) -> None:
        if not self._engines.wanted:
            log.info("%s", closed_notice(self.plan.venue.hours, time.time()))
            log.info("No device is looked for until then. To try them now, run `ttaudio play` with the same options.")
        for ticks in count():
            if self.engine.working:
                self._engines.sync()
            if ticks % CHORES == 0:
                self._keep_hours()
                self._archive.write()
                service.notify("WATCHDOG=1")
            await asyncio.sleep(TICK)

    def _pause_with_peers(self, on: float) -> None:
        if self._engines.wanted:
            self._work("pause", on)

    def _ahead_of_link(self) -> float:
        return self.health.latency - self.plan.venue.latency.sync

    def _keep_hours(self) -> None:
        hours, engines = self.plan.venue.hours, self._engines
        if self.plan.unattended and is_open(hours, time.time()) != engines.wanted:
            engines.wanted, engines.fade_in = not engines.wanted, hours.fade
            engines.carried.new_day()
            engines.cue(self.plan.piece)
            self._set_list.place = 0
            log.info("Opening." if engines.wanted else f"Closing. {closed_notice(hours, time.time())}")
            engines.interrupt(hours.fade)

    def _work(self, name: str, value: float | None, target: str | None = None) -> None:
        engines, kind = self._engines, CONTROLS[name].target
        lasting = name in LEVELS or (engines.wanted and name in (*LASTING, "panic", "start"))
        if not lasting:
            self._refuse_while_closed()
            if not self.engine.pid:
                raise UserError("Nothing is playing just now, so that had no effect. Try again when it sounds.")
        if target and self.health.playing:
            checked_target(name, target, self.state.get("sections" if kind == "section" else "choirs"))
        self._ended_by_hand |= name == "end"
        self.engine.send("control", name, value, *([target] if target else []))
        engines.carried.note(name, value, self.preset_name)
        if lasting and value is not None:
            engines.show(name, value)
        if name in LEVELS and value is not None:
            self._archive.keep_level(name, value)
        if not self.engine.working and ("engine" in self.health.problems or not self.engine.pid):
            self._answer(name, target=target, outcome="Nothing is playing just now. That is kept for when it does.")

    def _record(self, wanted: bool) -> None:
        if wanted and self.plan.unattended and not self.plan.record:
            raise UserError("A gallery records only if it was started with --record.")
        if wanted != self._engines.recorder.on:
            self._engines.record(wanted)
        self._answer("record", float(wanted))

    def _change_piece(self, control: str, target: str | None) -> None:
        self._refuse_while_closed()
        if target:
            choices = self._set_list.choices()
            checked_target(control, target, choices)
            self._set_list.go_to(source := choices[target])
        else:
            source = self._set_list.advance()
        if self._loading:
            self._loading.cancel()
        self._loading = asyncio.create_task(self._load_and_play(control, source))

    async def _load_and_play(self, control: str, source: str) -> None:
        try:
            piece = await asyncio.to_thread(self.plan.load, source, self._engines.piece)
            self._refuse_while_closed()
        except UserError as error:
            self._answer(control, target=name_of(source), outcome=f"{error} The piece stays {self.preset_name}.")
        else:
            self._ended_by_hand = False
            self._engines.cue(piece)
            self._engines.interrupt(QUICK_FADE)
            self._answer(control, target=name_of(source))

    def _sequel(self) -> Piece | None:
        """What follows a piece that came to its end."""
        plan, engines = self.plan, self._engines
        by_hand, self._ended_by_hand = self._ended_by_hand, False
        if engines.out_of_time or (by_hand and not plan.unattended):
            return None
        if plan.listed and not plan.watch and (plan.unattended or not self._set_list.at_end):
            return plan.prepared[self._set_list.advance()]
        return engines.piece if plan.unattended or plan.watch else None

    def _refuse_while_closed(self) -> None:
        if not self._engines.wanted:
            opens = opens_in_words(self.plan.venue.hours, time.time())
            raise UserError("It is closed, so that had no effect." + (f" It opens {opens}." if opens else ""))

    def _answer(
        self, name: str, value: float | None = None, target: str | None = None, outcome: str | None = None
    ) -> None:
        """For a press that no engine will answer."""
        now = self.state["time"]
        event = {"type": "control", "time": now, "known_at": now, "name": name, "value": value, "target": target}
        if outcome:
            event["outcome"] = outcome
            log.info("%s", outcome)
        self._publish(event)

    def _publish(self, event: dict[str, Any]) -> None:
        self._archive.log(event)
        for subscriber in list(self._subscribers):
            subscriber(event)
