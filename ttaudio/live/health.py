"""What a technician wants to know."""

import logging
import time
from typing import Any

import numpy as np

log = logging.getLogger(__name__)

DEAD_MICROPHONE = (
    "The microphone gives only silence. Check its cable, its gain, --inputs, and this program's permission to use it."
)
LOAD_BINS = 201  # percent of a block's time


class Health:
    def __init__(self) -> None:
        self.devices: dict[str, Any] = {"output": None, "input": None, "midi": []}
        self.problems: dict[str, str] = {}
        self.speakerless = False
        self.restarts = self.dropouts = 0
        self.load = self.latency = 0.0
        self._loads = np.zeros(LOAD_BINS, np.int64)
        self._began = time.monotonic()

    def report(self, topic: str, problem: str | None) -> None:
        """A topic has one problem at most. Only changes are logged."""
        if problem is None:
            if over := self.problems.pop(topic, None):
                log.debug("No longer so: %s", over)
        elif self.problems.get(topic) != problem:
            self.problems[topic] = problem
            log.warning("%s", problem)

    def played(self, loads: list[float], dropouts: int, dead_microphone: bool) -> None:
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
