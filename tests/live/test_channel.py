"""The processes talk on loopback, where other programs can reach them too."""

import asyncio
import pickle
import select
import socket
from contextlib import closing

from ttaudio.live.channel import LOOPBACK, SECRET, Wire, framed
from ttaudio.live.supervisor import MAX_UNREAD, Line


def test_a_wire_takes_only_what_bears_its_secret():
    with closing(Wire()) as engine, closing(Wire()) as midi, socket.socket(type=socket.SOCK_DGRAM) as stranger:
        for packet in b"", pickle.dumps(("stop", 0)), midi.address[1] + pickle.dumps(("stop", 0)):
            stranger.sendto(packet, (LOOPBACK, engine.address[0]))
        midi.send("engine", "lost")
        midi.peers = {"engine": engine.address}
        midi.send("engine", "note", 60)
        heard = []
        while not heard and select.select([engine], [], [], 10)[0]:
            heard += engine.receive()
        assert heard == [("note", 60)]


def test_only_the_child_gets_the_line_and_a_large_job_crowds_out_nothing():
    messages = ("job", bytes(2 * MAX_UNREAD)), ("stop", 1)

    async def call():
        with closing(Line()) as line:
            for message in messages:
                line.send(message)
            port, childs, parents = (await line.open()).split()
            expected, heard = bytes.fromhex(parents) + b"".join(map(framed, messages)), []
            for shown in bytes(SECRET), bytes.fromhex(childs):
                reader, writer = await asyncio.open_connection(LOOPBACK, port)
                writer.write(shown)
                heard += await asyncio.gather(reader.readexactly(len(expected)), return_exceptions=True)
                writer.close()
            assert [each == expected for each in heard] == [False, True]

    asyncio.run(call())
