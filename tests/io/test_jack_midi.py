import signal
import subprocess
import sys

from tests.jack import Synth, jack, until  # noqa: F401

SENDER = """
import select, sys, time
from ttaudio.io.jack_midi import JackOutput
output = JackOutput()
while True:
    output.connect("synth:input")
    output.mend()
    if select.select([0], [], [], 0.1)[0]:
        output.send(0, bytes.fromhex(sys.stdin.buffer.raw.readline().decode()))
        time.sleep(0.3)
        print(flush=True)
"""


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
