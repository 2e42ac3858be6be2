"""Singing into Firefox on a laptop whose microphone hears the agents as loudly as they are played."""

import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

import ttaudio
from tests.chromium import playing
from tests.firefox import Laptop, firefox
from tests.stage.singer import RATE, TUNE, sung
from ttaudio.live.singer_process import FRAMES, SingerEar, SingerJob

KEEP_REFERENCE_BACK = """void ((send) => (WebSocket.prototype.send = function (data) {
  send.call(this, typeof data === "string" ? data : data.map((sample, index) => (index % 3 ? 0 : sample)));
}))(WebSocket.prototype.send)"""
CASES = (
    ("the page plays", False, True),
    ("a sound card plays", True, True),
    ("the page plays, and its sound is not removed", False, False),
)
HUMAN = "show.steps.map(({ calls }) => calls[0]).filter((call) => call.human)"
PHRASE = 4  # seconds


def cost(room, seconds):
    """The share of one core that hearing one singer takes."""
    mix = ttaudio.render("duet", duration=seconds, seed=1).audio
    microphone = mix.mean(axis=1) + np.resize(sung(TUNE, PHRASE), len(mix))
    frames = np.rint(32767 * np.column_stack([microphone, mix]).clip(-1, 1)).astype("<i2")
    ear, began = SingerEar(SingerJob(RATE, 20, room)), time.process_time()
    for start in range(0, len(frames) - FRAMES, FRAMES):
        ear.packet(frames[start : start + FRAMES].tobytes(), start / RATE, 0)
        if room:
            ear.room(mix[start : start + FRAMES], start / RATE)
    return (time.process_time() - began) * RATE / len(frames)


def run(options):
    seconds, phrases = (10, 2) if options.quick else (40, 5)
    yield f"one singer takes {cost(False, seconds):.0%} of a core, or {cost(True, seconds):.0%} beside a sound card"
    for name, card, removal in CASES:
        with (
            tempfile.TemporaryDirectory() as folder,
            Laptop() as laptop,
            playing(Path(folder), "duet", env=laptop.env if card else None) as address,
            firefox(Path(folder, "profile"), laptop) as browser,
        ):
            browser.visit(address)
            assert browser.value("show.status.speakerless") != card
            browser.value("void (window.requestAnimationFrame = () => {})")  # painting is another benchmark's
            if not removal:
                browser.value(KEEP_REFERENCE_BACK)
            browser.open_microphone()
            time.sleep(seconds)
            false = browser.value(f"{HUMAN}.length")
            line = f"{name}: {false} false calls in {seconds} s"
            if removal:
                began = browser.value("show.now")
                for _ in range(phrases):
                    laptop.sing(sung(TUNE, PHRASE))
                calls = [call for call in browser.value(HUMAN) if call["time"] > began]
                right = [call for call in calls if call["pitch"] and round(call["pitch"]) in TUNE]
                delay = median(call["known_at"] - call["time"] for call in right)
                line += (
                    f"; then {len(TUNE) * phrases} sung notes gave {len(right)} calls at their pitches "
                    f"and {len(calls) - len(right)} others, known after a median of {1000 * delay:.0f} ms"
                )
            yield line
