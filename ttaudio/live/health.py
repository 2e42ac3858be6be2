"""What a technician wants to know."""

import logging
import time
from collections import deque
from typing import Any

import numpy as np

log = logging.getLogger(__name__)

DEAD_MICROPHONE = (
    "The microphone gives only silence. Check its cable, its gain, --inputs, and this program's permission to use it."
)
LOAD_BINS = 201  # percent of a block's time
INAUDIBLE = -50  # dB of volume, with a choir's level, that is lost in a quiet room
FAINTEST = 0.001  # a peak of -60 dBFS
LONG_SILENCE = 60  # seconds; longer than any rest that belongs to a piece
LOOP, LOOP_TIME = 3, 120  # so many failures in so many seconds are no accident
STEADY = 3  # seconds that an engine must play after such failures before it is believed


class Health:
    def __init__(self) -> None:
        self.devices: dict[str, Any] = {"output": None, "input": None, "midi": []}
        self.problems: dict[str, str] = {}
        self.speakerless = False
        self.restarts = self.dropouts = 0
        self.load = self.latency = 0.0
        self._loads = np.zeros(LOAD_BINS, np.int64)
        self.playing = False  # an engine has played a block, and has not stopped since
        self._began = self._engine_began = self._last_sound = time.monotonic()
        self._failures: deque[float] = deque(maxlen=LOOP)
        self._failed = False

    def report(self, topic: str, problem: str | None) -> None:
        """A topic has one problem at most. Only changes are logged."""
        if problem is None:
            if over := self.problems.pop(topic, None):
                log.debug("No longer so: %s", over)
        elif self.problems.get(topic) != problem:
            self.problems[topic] = problem
            log.warning("%s", problem)

    def started(self, card: str | None, microphone: str | None, latency: float) -> None:
        self.devices |= {"output": card, "input": microphone}
        self.speakerless, self.latency = card is None, latency
        self._engine_began = self._last_sound = time.monotonic()
        self.report("engine", None)

    def rests(self) -> None:
        """Between two pieces."""
        self.playing = False

    def stopped(self, *, failed: bool) -> None:
        self.playing, self._failed = False, failed
        self.devices |= {"output": None, "input": None}
        self.report("silence", None)
        if failed:
            self.restarts += 1
            self._failures.append(time.monotonic())
            self._report_loop()

    def silence(self, state: dict[str, Any]) -> str | None:
        """Why nothing can be heard, if that is so."""
        now = time.monotonic()
        if not self.playing:
            starting = "The engine failed, and is starting again." if self._failed else "The engine is starting."
            return self.problems.get("engine") or self.problems.get("restarts") or starting
        if "restarts" in self.problems and now < self._engine_began + STEADY:
            return self.problems["restarts"]
        if reason := _silenced(state):
            return reason
        if now > self._last_sound + LONG_SILENCE:
            return "Nothing has sounded for over a minute. Check the levels, the density and the preset's sections."
        return None

    def played(self, state: dict[str, Any], loads: list[float], dropouts: int, dead_microphone: bool) -> None:
        self.playing, self._failed = True, False
        if state["peak"] > FAINTEST or _silenced(state):  # a pause that has ended gets its minute afresh
            self._last_sound = time.monotonic()
        self._report_loop()
        self.dropouts += dropouts
        self.report("silence", DEAD_MICROPHONE if dead_microphone and self.devices["input"] else None)
        if loads:
            self.load += 0.1 * (min(sum(loads) / len(loads), 1) - self.load)
            np.add.at(self._loads, np.minimum(np.ceil(np.multiply(loads, 100)), LOAD_BINS - 1).astype(int), 1)

    def status(self) -> dict[str, Any]:
        return {
            "devices": dict(self.devices),
            "speakerless": self.speakerless,
            "uptime": round(time.monotonic() - self._began, 1),
            "restarts": self.restarts,
            "dropouts": self.dropouts,
            "load": round(self.load, 3),
            "peak_load": int(np.searchsorted(self._loads.cumsum(), 0.999 * self._loads.sum())) / 100,
            "latency": round(self.latency, 4),
            "dead_microphone": bool(self.problems.keys() & {"silence", "microphone"}),
            "problems": list(self.problems.values()),
        }

    def _report_loop(self) -> None:
        recent = len(self._failures) == LOOP and time.monotonic() < self._failures[0] + LOOP_TIME
        looping = recent or ("restarts" in self.problems and not self.playing)
        problem = "The engine keeps failing and starting again. The log says why; try a larger audio.block."
        self.report("restarts", problem if looping else None)


def _silenced(state: dict[str, Any]) -> str | None:
    """By the controls."""
    controls, desks = state["controls"], state.get("desks", {})
    if controls["pause"]:
        return "It is paused. Press Pause to go on."
    if controls["volume"] <= INAUDIBLE:
        return f"The volume is at {controls['volume']:g} dB, too low to hear. Turn it up."
    agents = [member for member in state["members"] if not member["human"]]
    singing = [desks.get(agent["choir"], {}) for agent in agents if not agent["muted"]]
    levels = [desk.get("level", 0) for desk in singing if not desk.get("mute")]
    if agents and not levels:
        return "Every agent is muted. Let one sing again."
    if levels and controls["volume"] + max(levels) <= INAUDIBLE:
        return "The choirs' levels and the volume are too low to hear. Turn them up."
    return None
