"""A stream on a desktop's sound server, PulseAudio or PipeWire, through libpulse.

PortAudio reaches those servers only through ALSA's `default`, which remixes channels and moves to another card when one
is removed. No Python binding offers the stream flags that forbid both.
"""

import ctypes
import threading
import time
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_uint8, c_uint32, c_uint64, c_void_p
from functools import cache
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from ttaudio.devices.routes import DeviceError, Direction, Route

# From pulse/def.h and pulse/sample.h.
FLOAT32 = 5
NO_AUTOSPAWN, CONTEXT_READY, STREAM_READY = 1, 4, 2
INTERPOLATE_TIMING, AUTO_TIMING_UPDATE, NO_REMIX, DONT_MOVE, ADJUST_LATENCY = 0x2, 0x8, 0x20, 0x200, 0x2000
FLAGS = INTERPOLATE_TIMING | AUTO_TIMING_UPDATE | NO_REMIX | DONT_MOVE | ADJUST_LATENCY
SERVERS_CHOICE = 2**32 - 1
FAILED = c_size_t(-1).value

BLOCKS_AHEAD = 4  # the server takes half for the card, and raises it all if its own period is longer
LEAST_AHEAD = 0.02  # seconds; a desktop's server is not woken more precisely than this
TRIAL = 0.15  # seconds of running, in which the server's period and latency show
PATIENCE = 5  # seconds for the server to answer
WAKING = 50_000  # microseconds, at most, between looks at the server
UNDERFLOW = SimpleNamespace(output_underflow=True)  # as sounddevice tells its callbacks


class Format(ctypes.Structure):
    _fields_ = ("format", c_int), ("rate", c_uint32), ("channels", c_uint8)


class Layout(ctypes.Structure):
    _fields_ = ("channels", c_uint8), ("map", c_int * 32)


class Buffering(ctypes.Structure):
    _fields_ = tuple((name, c_uint32) for name in ("maxlength", "tlength", "prebuf", "minreq", "fragsize"))


FUNCTIONS: dict[str, tuple] = {  # the result, then the arguments
    "mainloop_new": (c_void_p,),
    "mainloop_get_api": (c_void_p, c_void_p),
    "mainloop_prepare": (c_int, c_void_p, c_int),
    "mainloop_poll": (c_int, c_void_p),
    "mainloop_dispatch": (c_int, c_void_p),
    "mainloop_free": (None, c_void_p),
    "context_new": (c_void_p, c_void_p, c_char_p),
    "context_connect": (c_int, c_void_p, c_char_p, c_int, c_void_p),
    "context_get_state": (c_int, c_void_p),
    "context_errno": (c_int, c_void_p),
    "context_disconnect": (None, c_void_p),
    "context_unref": (None, c_void_p),
    "strerror": (c_char_p, c_int),
    "channel_map_parse": (c_void_p, POINTER(Layout), c_char_p),
    "stream_new": (c_void_p, c_void_p, c_char_p, POINTER(Format), POINTER(Layout)),
    "stream_connect_playback": (c_int, c_void_p, c_char_p, POINTER(Buffering), c_int, c_void_p, c_void_p),
    "stream_connect_record": (c_int, c_void_p, c_char_p, POINTER(Buffering), c_int),
    "stream_get_state": (c_int, c_void_p),
    "stream_get_device_name": (c_char_p, c_void_p),
    "stream_get_latency": (c_int, c_void_p, POINTER(c_uint64), POINTER(c_int)),
    "stream_get_underflow_index": (c_int64, c_void_p),
    "stream_writable_size": (c_size_t, c_void_p),
    "stream_write": (c_int, c_void_p, c_void_p, c_size_t, c_void_p, c_int64, c_int),
    "stream_peek": (c_int, c_void_p, POINTER(c_void_p), POINTER(c_size_t)),
    "stream_drop": (c_int, c_void_p),
    "stream_unref": (None, c_void_p),
}


@cache
def _libpulse() -> Any:
    library, functions = ctypes.CDLL("libpulse.so.0"), SimpleNamespace()
    for name, (result, *arguments) in FUNCTIONS.items():
        setattr(functions, name, ctypes.CFUNCTYPE(result, *arguments)((f"pa_{name}", library)))
    return functions


class PulseStream:
    """One direction, used as sounddevice's streams are. When its card goes, the callbacks simply stop."""

    def __init__(self, route: Route, direction: Direction, block: int, callback: Callable[..., None]) -> None:
        self._pa = pa = _libpulse()
        self._route, self._callback = route, callback
        self._block = np.zeros((block, route.width), np.float32)
        self._captured = bytearray()
        self._serve = self._play if direction == "output" else self._capture
        self._underflow = -1
        self._thread: threading.Thread | None = None
        self._closed = False
        self._loop, self._stream = pa.mainloop_new(), None
        self._context = pa.context_new(pa.mainloop_get_api(self._loop), b"ttaudio")
        try:
            self._connect(direction)
            self.latency = self._try_out()
        except DeviceError:
            self.close()
            raise

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        if self._thread:
            self._thread.join()
        self._pa.context_disconnect(self._context)
        if self._stream:
            self._pa.stream_unref(self._stream)
        self._pa.context_unref(self._context)
        self._pa.mainloop_free(self._loop)

    def _connect(self, direction: Direction) -> None:
        pa, route, layout = self._pa, self._route, Layout()
        pa.context_connect(self._context, None, NO_AUTOSPAWN, None)
        self._until(lambda: pa.context_get_state(self._context), CONTEXT_READY)
        pa.channel_map_parse(layout, ",".join(route.device.layout).encode())  # the card's own, so nothing is remixed
        self._stream = pa.stream_new(self._context, b"ttaudio", Format(FLOAT32, route.rate, route.width), layout)
        if not self._stream:
            raise self._refusal()
        size, name = self._block.nbytes, str(route.device.handle).encode()
        ahead = size * max(BLOCKS_AHEAD, round(LEAST_AHEAD * route.rate / len(self._block)))
        buffering = Buffering(SERVERS_CHOICE, ahead, SERVERS_CHOICE, size, size)
        if direction == "output":
            pa.stream_connect_playback(self._stream, name, buffering, FLAGS, None, None)
        else:
            pa.stream_connect_record(self._stream, name, buffering, FLAGS)
        self._until(lambda: pa.stream_get_state(self._stream), STREAM_READY)
        if pa.stream_get_device_name(self._stream) != name:  # PipeWire falls back on the default
            raise DeviceError(f"{route.name} has just gone. Connect it again.")

    def _until(self, state: Callable[[], int], ready: int) -> None:
        """The states after `ready` are failures."""
        deadline = time.monotonic() + PATIENCE
        while state() != ready:
            if state() > ready or time.monotonic() > deadline:
                raise self._refusal()
            self._talk(WAKING)

    def _refusal(self) -> DeviceError:
        code = self._pa.context_errno(self._context)
        cause = self._pa.strerror(code).decode(errors="replace") if code else "the sound server does not answer"
        return DeviceError(f"{self._route.name} would not open ({cause}). Check it in the desktop's sound settings.")

    def _try_out(self) -> float:
        """Run in silence, and return the latency of the last block of each of the server's periods."""
        latencies: list[float] = []
        microseconds, began, deadline = c_uint64(), 0.0, time.monotonic() + PATIENCE
        while len(latencies) < 3 or time.monotonic() < began + TRIAL:
            if time.monotonic() > deadline or self._pa.stream_get_state(self._stream) != STREAM_READY:
                raise self._refusal()
            self._talk(WAKING)
            if self._serve(lambda *_: None) and not self._pa.stream_get_latency(self._stream, microseconds, c_int()):
                began = began or time.monotonic()
                latencies.append(microseconds.value / 1e6)
        own = len(self._block) / self._route.rate
        highest = max(latencies[len(latencies) // 2 :])  # on a busy computer the others follow a dropout
        return max(highest - own, own) if self._serve == self._play else highest + own

    def _run(self) -> None:
        self._talk(0)
        self._underflow = self._pa.stream_get_underflow_index(self._stream)  # it ran dry since the trial
        while not self._closed and self._pa.stream_get_state(self._stream) == STREAM_READY:
            self._talk(WAKING)
            self._serve(self._callback)

    def _talk(self, microseconds: int) -> None:
        self._pa.mainloop_prepare(self._loop, microseconds)
        self._pa.mainloop_poll(self._loop)
        self._pa.mainloop_dispatch(self._loop)

    def _play(self, callback: Callable[..., None]) -> bool:
        pa, block, served = self._pa, self._block, False
        while pa.stream_writable_size(self._stream) not in (0, FAILED) and not self._closed:
            before, self._underflow = self._underflow, pa.stream_get_underflow_index(self._stream)
            callback(block, len(block), None, UNDERFLOW if self._underflow != before else None)
            pa.stream_write(self._stream, block.ctypes.data, block.nbytes, None, 0, 0)
            self._talk(0)  # the server should not wait for the rest of a long period
            served = True
        return served

    def _capture(self, callback: Callable[..., None]) -> bool:
        data, size, block, served = c_void_p(), c_size_t(), self._block, False
        while not self._pa.stream_peek(self._stream, byref(data), byref(size)) and size.value:
            self._captured += ctypes.string_at(data, size.value) if data else bytes(size.value)
            self._pa.stream_drop(self._stream)
        while len(self._captured) >= block.nbytes:
            samples, self._captured[: block.nbytes] = self._captured[: block.nbytes], b""
            callback(np.frombuffer(samples, np.float32).reshape(block.shape), len(block), None, None)
            served = True
        return served
