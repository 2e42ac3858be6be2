"""A microphone that is not on the sound card. In a process of its own, it can be lost and found while music plays."""

import time
from typing import Any

import numpy as np

from ttaudio.io.devices import input_route, open_stream
from ttaudio.live.channel import Parent, Wire, hurry, run_child
from ttaudio.live.waiting import wait_for
from ttaudio.settings.venue import Audio


def work(parent: Parent, job: tuple[Audio, int], engine: Wire) -> None:
    audio, rate = job
    route = wait_for(lambda: input_route(audio, None, rate), parent, [])
    if route is None:
        return
    columns, blocks = route.columns, 0

    def forward(samples: np.ndarray, *_: Any) -> None:
        nonlocal blocks
        blocks += 1
        engine.send(time.monotonic(), route.rate, len(columns), samples[:, columns].tobytes())

    hurry()
    stream = open_stream(None, route, audio.block, forward)
    stream.start()
    parent.send("started", route.name)
    while True:
        before = blocks
        list(parent.receive(0.25))
        if blocks > before:
            parent.send("alive")


if __name__ == "__main__":
    run_child(work)
