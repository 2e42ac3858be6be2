import signal
import subprocess
import sys
from itertools import pairwise
from statistics import mode

from tests.jack import Synth, jack, until  # noqa: F401

SENDER = """
import select, sys, time
from ttaudio.devices.jack_midi import JackOutput
output = JackOutput()
while True:
    output.connect(["synth:input"])
    output.mend()
    if select.select([0], [], [], 0.1)[0]:
        output.send(0, bytes.fromhex(sys.stdin.buffer.raw.readline().decode()))
        time.sleep(0.3)
        print(flush=True)
"""


PAIRS = """
import time
from ttaudio.devices.jack_midi import JackOutput
output = JackOutput()
while True:
    output.connect(["synth:input"])
    when = time.perf_counter() + 0.05
    output.send(when, b"\\xf8")
    output.send(when + 0.0005105, b"\\xfa")
    time.sleep(0.021)
"""


def test_messages_keep_their_spacing_inside_a_period(tmp_path, jack):  # noqa: F811
    """They are close together, because a busy machine's dummy card loses time between periods."""
    synth = Synth(jack, tmp_path / "dump.txt")
    jack.client(sys.executable, "-c", PAIRS)
    until(lambda: len(synth.messages()) > 100)
    spacings = [second - first for (first, data), (second, _) in pairwise(synth.messages()) if data == b"\xf8"]
    assert mode(spacing for spacing in spacings if spacing) in (24, 25)  # 24.5 frames


def test_a_note_whose_end_is_lost_in_a_dropout_is_ended(tmp_path, jack):  # noqa: F811
    synth = Synth(jack, tmp_path / "dump.txt")
    sender = jack.client(sys.executable, "-c", SENDER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)

    def send(message):
        sender.stdin.write(f"{message}\n".encode())
        assert sender.stdout.readline()

    until(lambda: send("90 3c 40") or synth.sounding())
    synth.process.send_signal(signal.SIGSTOP)
    send("80 3c 00")
    synth.process.send_signal(signal.SIGCONT)
    until(lambda: not synth.sounding())


CONNECTER = """
import os, time, jack
from ttaudio.devices.jack_midi import JackOutput
output, slow = JackOutput(), jack.Client("slow")
slow.set_process_callback(lambda _: time.sleep(0.1))
slow.activate()
time.sleep(0.05)
print(output.connect(["synth:input"]), output.connected, flush=True)
os._exit(0)
"""


def test_a_port_is_not_called_missing_while_jack_drops_out(tmp_path, jack):  # noqa: F811
    Synth(jack, tmp_path / "dump.txt")
    assert jack.run(sys.executable, "-c", CONNECTER) == "True ['synth:input']\n"
