"""A microphone that is not on the sound card. In a process of its own, it can be lost and found while music plays."""

import time
from functools import partial
from typing import Any

import numpy as np

from ttaudio.devices.cards import input_route, open_stream, rescan
from ttaudio.devices.drift import MICROPHONE_BLOCK
from ttaudio.devices.portaudio import JACK
from ttaudio.devices.routes import Route
from ttaudio.live.channel import MAX_DATAGRAM, Parent, run_child
from ttaudio.live.system import hurry
from ttaudio.live.waiting import RESCANS, wait_for
from ttaudio.settings.venue import Audio

SILENCE = 3  # seconds of zeros, which is how JACK shows a lost source, after which it is looked for again


def work(parent: Parent, job: tuple[Audio, int]) -> None:
    audio, rate = job
    hurry()
    for _ in range(RESCANS):
        route = wait_for(partial(input_route, audio, rate), parent, [])
        if route is None:
            return
        audio = audio.model_copy(update={"input": audio.input or route.name})
        _forward(parent, route, min(audio.block, MICROPHONE_BLOCK))
        rescan()


def _forward(parent: Parent, route: Route, block: int) -> None:
    columns = route.columns
    last_block = last_signal = time.perf_counter()

    def callback(samples: np.ndarray, *_: Any) -> None:
        nonlocal last_block, last_signal
        last_block, wanted = time.perf_counter(), samples[:, columns]
        for piece in np.array_split(wanted, 1 + 2 * wanted.nbytes // MAX_DATAGRAM):
            parent.wire.send("engine", "microphone", last_block, route.rate, len(columns), piece.tobytes())
        if wanted.any():
            last_signal = last_block

    with open_stream(None, route, block, callback):
        parent.send("started", route.name)
        while last_block - last_signal < SILENCE or route.device.system != JACK:
            before = last_block
            list(parent.receive(0.25))
            if last_block > before:
                parent.send("alive")


if __name__ == "__main__":
    run_child(work)
