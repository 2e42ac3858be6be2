import subprocess
import sys

from tests.jack import jack, until  # noqa: F401

RESCANS = """
import os, resource
from ttaudio.devices.midi_ports import Ports
ports = Ports("input")
def held():
    for _ in range(1000):
        ports.connect("keys")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, len(os.listdir("/proc/self/fd"))
(memory, files), (later_memory, later_files) = held(), held()
print(ports.connected, later_memory - memory < 200, later_files - files, flush=True)
os._exit(0)
"""


def test_a_thousand_rescans_leak_nothing(jack):  # noqa: F811
    jack.client("jack_midiseq", "keys", 24_000, 0, 60, 8000)
    until(lambda: "keys:out" in jack.ports())
    done = subprocess.run([sys.executable, "-c", RESCANS], capture_output=True, text=True, timeout=100)
    assert done.stdout == "['keys:out'] True 0\n", done.stderr
