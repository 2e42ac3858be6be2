import asyncio
import functools
import socket
import tracemalloc
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlsplit

import numpy as np
import pytest
from aiohttp import ClientSession, CookieJar, WSCloseCode, WSMsgType, WSServerHandshakeError

from ttaudio.controls import checked
from ttaudio.errors import UserError
from ttaudio.settings.library import load_preset
from ttaudio.stage import server
from ttaudio.stage.broadcast import RECENT_EVENTS
from ttaudio.stage.browser import BURST
from ttaudio.stage.connections import MAX_BROWSERS

CALL = {"type": "call", "time": 1.0, "member": "a"}


class StandIn:
    """Stands in for a performance, and notes what is asked of it."""

    rate, preset_name = 48_000, "forest"

    def __init__(self):
        self.preset = load_preset("forest")
        self.state = {"time": 0.0, "section": "", "controls": {}, "order": 0.0}
        self.subscribers, self.listeners, self.asked = [], [], []

    def subscribe(self, callback):
        self.subscribers.append(callback)
        return lambda: self.subscribers.remove(callback)

    def listen(self, callback):
        self.listeners.append(callback)
        return lambda: self.listeners.remove(callback)

    def control(self, name, value):
        self.asked.append((name, checked(name, value)))

    def note(self, data, port):
        self.asked.append((tuple(data), port))

    def status(self):
        return {"sounding": True}


def on_a_loop(test):
    @functools.wraps(test)
    def run(**arguments):
        asyncio.run(asyncio.wait_for(test(**arguments), 60))

    return run


@asynccontextmanager
async def served(**options):
    performance = StandIn()
    async with server.serve(performance, port=0, **options) as address:
        base = f"http://127.0.0.1:{urlsplit(address).port}"
        async with ClientSession(base, cookie_jar=CookieJar(unsafe=True)) as client:
            performance.query = urlsplit(address).query
            yield performance, client


async def status_of(client, path, **headers):
    async with client.get(path, headers=headers) as reply:
        return reply.status


async def next_message(line, kind):
    while (message := await line.receive_json())["type"] != kind:
        pass
    return message


async def closing_code(line):
    async for _ in line:
        pass
    return line.close_code


async def eventually(condition):
    while not condition():
        await asyncio.sleep(0.01)


@on_a_loop
async def test_status_is_json():
    async with served() as (_, client), client.get("/status") as reply:
        assert await reply.json() == {"sounding": True}


@on_a_loop
async def test_only_the_pages_own_files_are_served_and_they_may_load_no_others():
    async with served() as (_, client), client.get("/") as reply:
        assert "default-src 'self'; frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]
        assert await status_of(client, "/page/main.js") == 200
        assert await status_of(client, "/page/..%2Fserver.py") == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "foreign.example"},
        {"Host": "localhost.foreign.example"},
        {"Host": "localhost:port"},
        {"Origin": "http://foreign.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
@on_a_loop
async def test_foreign_hosts_and_origins_are_refused_on_the_websocket_too(headers):
    async with served() as (_, client):
        assert [await status_of(client, path, **headers) for path in ("/", "/status")] == [403, 403]
        with pytest.raises(WSServerHandshakeError, match="403"):
            await client.ws_connect("/live", headers=headers)


@pytest.mark.parametrize("options", [{"host": "0.0.0.0"}, {"token": 'sésame; "open" & more'}])
@on_a_loop
async def test_a_token_is_needed_beyond_loopback_or_when_one_is_given(options):
    async with served(**options) as (performance, client):
        for path in "/", "/status", "/live", "/page/main.js", "/?token=wrong", "/?token=":
            assert await status_of(client, path) == 403
        assert await status_of(client, f"/?{performance.query}", Host="foreign.example") == 403
        assert await status_of(client, f"/?{performance.query}") == 200
        assert await status_of(client, "/page/main.js") == 200


@on_a_loop
async def test_a_taken_port_is_an_error_only_if_it_was_named(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        monkeypatch.setattr(server, "DEFAULT_PORT", taken)
        async with server.serve(StandIn()) as address:
            assert urlsplit(address).hostname == "127.0.0.1"
            assert urlsplit(address).port != taken
        with pytest.raises(UserError, match=f"port {taken}: Address already in use. Choose another"):
            await AsyncExitStack().enter_async_context(server.serve(StandIn(), port=taken))


@pytest.mark.parametrize(
    "message",
    [
        "not JSON",
        "[" * 1000,
        '{"type": "shell"}',
        '{"type": "note", "key": 128, "velocity": 1}',
        '{"type": "note", "key": "60", "velocity": 1}',
        '{"type": "control", "name": "tempo", "value": NaN}',
        '{"type": "control", "name": "tempo", "value": 1e999}',
        '{"type": "control", "name": "' + "x" * 2000 + '"}',
        b'{"type": "control", "name": "pause"}',
    ],
    ids=lambda message: str(message)[:50],
)
@on_a_loop
async def test_a_malformed_message_ends_the_connection(message):
    async with served() as (performance, client), client.ws_connect("/live") as line:
        await (line.send_str if isinstance(message, str) else line.send_bytes)(message)
        assert await closing_code(line) in (WSCloseCode.POLICY_VIOLATION, WSCloseCode.MESSAGE_TOO_BIG)
        assert not performance.asked


@on_a_loop
async def test_an_unknown_control_is_explained():
    async with served() as (_, client), client.ws_connect("/live") as line:
        await line.send_json({"type": "control", "name": "loudness", "value": 1})
        assert "no control called 'loudness'" in (await next_message(line, "notice"))["text"]


@on_a_loop
async def test_a_flood_is_cut_off_and_others_play_on():
    async with served() as (performance, client), client.ws_connect("/live") as flood:
        for _ in range(4 * BURST):
            await flood.send_json({"type": "control", "name": "tempo", "value": 90})
        assert await closing_code(flood) == WSCloseCode.POLICY_VIOLATION
        assert len(performance.asked) < 4 * BURST
        async with client.ws_connect("/live") as other:
            await other.send_json({"type": "control", "name": "pause"})
            await eventually(lambda: ("pause", None) in performance.asked)


@on_a_loop
async def test_a_browser_that_leaves_lets_go_of_its_notes_and_of_the_mix():
    async with served() as (performance, client):
        async with client.ws_connect("/live") as line:
            await line.send_json({"type": "note", "key": 60, "velocity": 90})
            await line.send_json({"type": "listen", "on": True})
            await eventually(lambda: performance.listeners)
        await eventually(lambda: not performance.listeners)
        assert performance.asked == [((0x90, 60, 90), "page 1"), ((0x90, 60, 0), "page 1")]


@on_a_loop
async def test_every_browser_up_to_the_limit_is_sent_the_events():
    async with served() as (performance, client):
        lines = [await client.ws_connect("/live") for _ in range(MAX_BROWSERS + 1)]
        assert await closing_code(lines.pop()) == WSCloseCode.TRY_AGAIN_LATER
        performance.subscribers[0](CALL)
        for line in lines:
            assert (await next_message(line, "events"))["events"] == [CALL]


@on_a_loop
async def test_a_latecomer_is_told_the_recent_past_and_no_more():
    async with served() as (performance, client):
        await eventually(lambda: performance.subscribers)
        for time in range(2 * RECENT_EVENTS):
            performance.subscribers[0](CALL | {"time": time})
        async with client.ws_connect("/live") as line:
            times = [event["time"] for event in (await next_message(line, "hello"))["events"]]
    assert times == list(range(RECENT_EVENTS, 2 * RECENT_EVENTS))


@on_a_loop
async def test_the_learning_curve_begins_with_the_first_call():
    async with served() as (performance, client), client.ws_connect("/live") as early:
        for time in 1, 2:
            performance.state = performance.state | {"time": time, "order": time / 2}
            while (await next_message(early, "state"))["state"]["time"] != time:
                pass
            performance.subscribers[0](CALL)
        async with client.ws_connect("/live") as late:
            assert (await next_message(late, "hello"))["curve"] == [[2, 1]]


@on_a_loop
async def test_a_stalled_browser_is_dropped_while_another_misses_nothing_and_memory_stays_flat():
    second = np.full((StandIn.rate, 2), 0.5, np.float32)
    async with served() as (performance, client):
        stalled, healthy = [await client.ws_connect("/live") for _ in range(2)]
        for line in stalled, healthy:
            await line.send_json({"type": "listen", "on": True})
            await line.send_json({"type": "note", "key": 60, "velocity": 90})
        await eventually(lambda: len(performance.asked) == 2)
        tracemalloc.start()
        try:
            for time in range(300):  # 58 MB for each browser
                performance.state = performance.state | {"time": time}
                performance.listeners[0](second)
                while (await healthy.receive()).type is not WSMsgType.BINARY:
                    pass
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert performance.asked[2:] == [((0x90, 60, 0), "page 1")]
        assert peak < 10e6
