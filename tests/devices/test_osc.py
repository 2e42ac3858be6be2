import asyncio
import socket
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.show import free_port
from ttaudio.devices.osc import BUNDLE, OscIn, decode, encode
from ttaudio.errors import UserError

BEAT = encode({"type": "beat", "number": 3, "tempo": 90, "bar": True})


def bundle(*parts):
    return BUNDLE + bytes(8) + b"".join(struct.pack(">i", len(part)) + part for part in parts)


def test_nested_bundles_are_read():
    assert list(decode(bundle(BEAT, bundle(BEAT)))) == [("beat", [3, 90.0, 1])] * 2


def test_a_bundle_with_a_negative_size_ends():
    assert list(decode(bundle(BEAT) + struct.pack(">i", -4) + bytes(8))) == [("beat", [3, 90.0, 1])]


def test_a_number_that_is_not_finite_is_dropped():
    assert not list(decode(encode({"type": "control", "name": "volume", "value": float("nan")})))


@given(st.integers(0, 60), st.binary(max_size=40))
def test_damaged_packets_never_raise(at, junk):
    assert len(list(decode(bundle(BEAT)[:at] + junk))) <= 1


def test_the_network_is_refused_without_a_list_of_senders():
    with pytest.raises(UserError, match="--osc-allow"):
        OscIn("0.0.0.0:9000", [], print)


def test_only_listed_senders_are_allowed_and_a_flood_is_rationed():
    async def flood():
        port, handled, loop = free_port(socket.SOCK_DGRAM), [], asyncio.get_running_loop()
        receiver = OscIn(str(port), ["192.0.2.0/28"], lambda *message: handled.append(message))
        assert [receiver.allows(sender) for sender in ("192.0.2.7", "192.0.2.77")] == [True, False]
        began = loop.time()
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for _ in range(5000):
                sender.sendto(BEAT, ("127.0.0.1", port))
                await asyncio.sleep(0)
        receiver.close()
        assert 0 < len(handled) <= 40 + 1000 * (loop.time() - began)

    asyncio.run(flood())
