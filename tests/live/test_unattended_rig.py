"""What a gallery keeps trying for, since at boot it may start before the network and the desktop."""

import asyncio
import socket
import time
from contextlib import nullcontext
from types import SimpleNamespace

from ttaudio.live import rig
from ttaudio.live.health import Health
from ttaudio.live.system import kept_awake
from ttaudio.settings.venue import local_venue

BEAT = {"type": "beat", "time": 0, "number": 3, "tempo": 90, "bar": True}


def test_an_unknown_osc_host_and_the_desktop_are_asked_again(monkeypatch):
    look_up, answers, desktop = socket.getaddrinfo, iter([False, False, True]), [True, False]

    def late(_, *place, **options):
        if not next(answers):
            raise socket.gaierror
        return look_up("127.0.0.1", *place, **options)

    monkeypatch.setattr(socket, "getaddrinfo", late)
    monkeypatch.setattr(rig, "kept_awake", lambda: nullcontext(desktop.pop()))
    for name in "LOOK_UP_AGAIN", "SETTLED", "ASK_AGAIN":
        monkeypatch.setattr(rig, name, 0.01)

    async def boot(lights):
        venue = local_venue(None, {"osc.output": f"lights.invalid:{lights.getsockname()[1]}"})
        health = Health()
        gallery = rig.Rig(SimpleNamespace(venue=venue, unattended=True, learn=()), health, None, print)
        gallery.open()
        receiving = asyncio.create_task(asyncio.get_running_loop().sock_recv(lights, 99))
        async with asyncio.timeout(20):
            while desktop or not receiving.done():
                gallery.pass_on(time.perf_counter(), BEAT)
                await asyncio.sleep(0.01)
        await gallery.close()
        assert receiving.result().startswith(b"/ttaudio/beat")
        assert not health.problems

    with socket.socket(type=socket.SOCK_DGRAM) as lights:
        lights.bind(("127.0.0.1", 0))
        lights.setblocking(False)
        asyncio.run(boot(lights))


def test_with_no_desktop_to_ask_it_carries_on():
    with kept_awake() as granted:
        assert not granted
