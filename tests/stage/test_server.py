import asyncio
import functools
import socket
import ssl
import subprocess
import tracemalloc
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlsplit

import numpy as np
import pytest
from aiohttp import ClientSession, CookieJar, WSCloseCode, WSMsgType, WSServerHandshakeError

from tests.stage.stand_in import StandIn
from ttaudio.errors import UserError
from ttaudio.stage import server, singing
from ttaudio.stage.addresses import likeliest, visitors_link
from ttaudio.stage.broadcast import RECENT_EVENTS
from ttaudio.stage.browser import BURST
from ttaudio.stage.connections import MAX_BROWSERS, MAX_VISITORS, PACKET_BYTES
from ttaudio.stage.gate import token_for, visitors_key

CALL = {"type": "call", "time": 1.0, "member": "a"}
PRESS = {"type": "pad", "pad": 0, "down": True}
SING = {"type": "sing", "on": True}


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
    async with served() as (performance, client), client.get("/status") as reply:
        assert await reply.json() == performance.status()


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


def test_beyond_loopback_there_is_always_a_token():
    assert [bool(token_for(host, None)) for host in ("0.0.0.0", "::", "gallery.local", "::1")] == [1, 1, 1, 0]


@on_a_loop
async def test_a_token_is_needed_for_everything():
    async with served(token='sésame; "open" & more') as (performance, client):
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
        '{"type": "pad", "pad": -1, "down": true}',
        '{"type": "pad", "pad": "1", "down": true}',
        '{"type": "control", "name": "tempo", "value": NaN}',
        '{"type": "control", "name": "tempo", "value": 1e999}',
        '{"type": "control", "name": "' + "x" * 3000 + '"}',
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
        assert "no control called 'loudness'" in (await next_message(line, "refused"))["reason"]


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
            await line.send_json(PRESS)
            await line.send_json({"type": "listen", "on": True})
            await eventually(lambda: performance.listeners)
        await eventually(lambda: not performance.listeners)
        assert [data for data, _ in performance.asked] == [(0x90, 62, 96), (0x90, 62, 0)]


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
            await line.send_json(PRESS)
        await eventually(lambda: len(performance.asked) == 2)
        tracemalloc.start()
        try:
            for time in range(1, 301):  # 58 MB for each browser
                performance.state = performance.state | {"time": time}
                performance.listeners[0](second)
                while (await healthy.receive()).type is not WSMsgType.BINARY:
                    pass
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert [data for data, _ in performance.asked[2:]] == [(0x90, 62, 0)]
        assert peak < 10e6


@on_a_loop
async def test_visitors_can_play_and_are_refused_and_told_nothing_else():
    home = f"/visit/{visitors_key('sesame')}/"
    async with served(token="sesame") as (performance, client):
        assert [await status_of(client, f"{home}{path}") for path in ("", "page/main.js", "code.svg")] == [200] * 3
        assert await status_of(client, home.removesuffix("/")) == 200
        assert await status_of(client, f"{home}status") == 404
        for path in "/", "/status", "/live", "/code.svg", "/visit/here/", f"/?token={visitors_key('sesame')}":
            assert await status_of(client, path) == 403
        async with client.ws_connect(f"{home}live") as line:
            performance.subscribers[0]({"type": "control", "name": "next", "time": 0, "outcome": "/home/secret"})
            for request in (
                {"name": "panic", "type": "control"},
                {"name": "x", "type": "save"},
                {"on": True, "type": "code"},
            ):
                await line.send_json(request)
            await line.send_json(PRESS)
            told = []
            while sum(message["type"] == "refused" for message in told) < 3:
                told.append(await line.receive_json())
            await eventually(lambda: performance.asked)
            assert [data for data, _ in performance.asked] == [(0x90, 62, 96)]
    assert "secret" not in str(told)
    assert "sesame" not in str(told)


@on_a_loop
async def test_a_crowd_of_visitors_leaves_seats_for_the_operator():
    async with served() as (_, client):
        lines = [await client.ws_connect("/visit/here/live") for _ in range(MAX_VISITORS + 1)]
        assert await closing_code(lines.pop()) == WSCloseCode.TRY_AGAIN_LATER
        async with client.ws_connect("/live") as operator:
            assert (await next_message(operator, "hello"))["desk"]


def test_the_visitors_link_names_the_address_that_a_phone_can_reach():
    adapters = [("lo", "127.0.0.1"), ("docker0", "172.17.0.1"), ("eth0", "169.254.3.4"), ("wlan0", "192.168.1.20")]
    assert likeliest(adapters) == "192.168.1.20"
    link = visitors_link("https", "gallery.local", 8765, "key", shown=False)
    assert (link.address, link.reachable) == ("https://gallery.local:8765/visit/key/", True)
    assert "0.0.0.0" not in visitors_link("http", "0.0.0.0", 8765, "key", shown=False).address


@on_a_loop
async def test_a_browser_keeps_its_port_and_no_other_inherits_it():
    async def port(client):
        await status_of(client, "/")
        async with client.ws_connect("/live") as line:
            return (await next_message(line, "hello"))["port"]

    async with served() as (_, client):
        first, again = await port(client), await port(client)
        client.cookie_jar.clear()
        assert first == again != await port(client)


@on_a_loop
async def test_singers_are_limited_and_their_microphones_close_with_the_gallery(monkeypatch):
    monkeypatch.setattr(singing, "MAX_SINGERS", 1)
    async with served() as (performance, client), client.ws_connect("/live") as one, client.ws_connect("/live") as two:
        await one.send_json(SING)
        assert (await next_message(one, "singing"))["on"]
        await one.send_bytes(bytes(PACKET_BYTES))
        await two.send_json(SING)
        assert "singing already" in (await next_message(two, "refused"))["reason"]
        performance.facts["open"] = False
        assert "your microphone is closed" in (await next_message(one, "singing"))["reason"]
        await eventually(lambda: performance.asked)
        assert performance.asked[-1][0]["kind"] == "release"
        await two.send_json(SING)
        assert "asleep" in (await next_message(two, "refused"))["reason"]


def certified(folder, *password):
    files = {"certificate": folder / "page.pem", "key": folder / "page.key"}
    subprocess.run(
        [
            *("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", "/CN=page"),
            *("-addext", "subjectAltName=IP:127.0.0.1", "-out", files["certificate"], "-keyout", files["key"]),
            *(password or ["-noenc"]),
        ],
        check=True,
        capture_output=True,
    )
    return files


@on_a_loop
async def test_a_certificate_serves_the_page_and_its_websocket_over_https(tmp_path):
    files = certified(tmp_path)
    trust = ssl.create_default_context(cafile=files["certificate"])
    async with server.serve(StandIn(), port=0, **files) as address, ClientSession() as client:
        assert address.startswith("https://127.0.0.1:")
        async with client.ws_connect(f"{address}live", ssl=trust, origin=address.removesuffix("/")) as line:
            assert (await next_message(line, "hello"))["desk"]["link"].startswith(address)


@on_a_loop
async def test_options_that_cannot_work_are_explained(tmp_path):
    locked = certified(tmp_path, "-passout", "pass:secret")
    for options, words in (
        (locked, "has a password"),
        ({"certificate": locked["certificate"]}, "name that with --certificate-key"),
        ({"certificate": tmp_path / "absent.pem"}, "No such file"),
        ({"key": locked["key"]}, "Name that with --certificate"),
        ({"qr": True}, "Add --host"),
    ):
        with pytest.raises(UserError, match=words):
            await AsyncExitStack().enter_async_context(server.serve(StandIn(), port=0, **options))
