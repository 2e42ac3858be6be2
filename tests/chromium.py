"""A real browser, and a real `ttaudio play` for it to look at."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests import jack

OFFLINE = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
PHONE = {"viewport": {"width": 320, "height": 553}, "has_touch": True, "is_mobile": True}
TABLET = {"viewport": {"width": 820, "height": 1000}, "has_touch": True, "is_mobile": True}
MARKUP = "<img src=x><b>bold</b>"
PIECE = f"""
version = 1
about = "{MARKUP}"
clock.tempo = 120
learning.rehearsed = true
people.patience = 600
room.reverb = 0
choirs."{MARKUP}".agents = 4
sections = [{{ name = "{MARKUP}", seconds = 600 }}, {{ name = "lifted", tempo = 180, transpose = 3, seconds = 600 }}]
"""
# Notes each packet that arrives, and when and how loudly the browser plays it.
EAVESDROP = """
window.received = [];
window.played = [];
let time;
window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    this.addEventListener("message", ({ data }) => {
      if (!data.byteLength) return;
      time = new DataView(data).getFloat64(0, true);
      const samples = new Int16Array(data, 16);
      received.push({ time, frames: samples.length / 2, first: Math.floor(samples.findIndex(Boolean) / 2) });
    });
  }
};
const { start } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (when) {
  window.context = this.context;
  played.push({ time, when, seconds: this.buffer.duration, peak: Math.max(...this.buffer.getChannelData(0)) });
  start.call(this, when);
};
"""
# Painting is most of what a browser with no graphics card costs.
FEW_FRAMES = "window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 125);"
KNOWN = "({ now: show.now, restarts: show.status?.restarts, latest: [...show.latest.values()].slice(-2) })"


@contextmanager
def chromium(microphone=None):
    """`microphone` is a WAV file, which it hears over and over."""
    path = shutil.which("chromium")
    assert path, "Install Chromium, and put it on PATH as `chromium`."
    fake = "--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={microphone}"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*OFFLINE, *(fake if microphone else ())])


@contextmanager
def playing(folder, *words, command="play", port=0, env=None):
    """Yields the page's address. It keeps all its files in the folder, and has no sound card unless `env` has one."""
    own_files = {f"XDG_{kind}_HOME": str(folder / kind.lower()) for kind in ("CONFIG", "STATE")}
    line = [sys.executable, "-m", "ttaudio", command, *map(str, words), "--seed", "1", "--port", str(port)]
    with (
        jack.Jack() as absent,
        subprocess.Popen(
            line,
            cwd=folder,
            env=(env or absent.env) | own_files,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()
            try:
                process.wait(20)
            finally:
                process.kill()


def visit(browser, address, *, script="", ready="show.state?.members.length", **options):
    """Opens the page and waits until it is ready. Scripts can then read what the page knows as `show`."""
    page = browser.new_page(**options)
    page.add_init_script(script)
    page.goto(address)
    return look_into(page, ready)


def look_into(page, ready="show.state?.members.length"):
    page.evaluate("import(new URL('page/main.js', location)).then(({ show }) => void (window.show = show))")
    until(page, ready)
    return page


def until(page, expression):
    """Playwright's own waiting needs `eval`, which the page forbids."""
    return jack.until(lambda: page.evaluate(expression), what=lambda: f"{expression}, with {page.evaluate(KNOWN)}")


def wait(page, seconds):
    """On the stream's clock."""
    until(page, f"show.now > {page.evaluate('show.state.time') + seconds}")


def loudest(page, seconds=1):
    """Counts what was played, since a browser that has stalled skips some."""
    packets = f"played.filter(({{ time }}) => time > {page.evaluate('show.state.time') + 0.2})"
    until(page, f"{packets}.reduce((sum, {{ seconds }}) => sum + seconds, 0) > {seconds}")
    return page.evaluate(f"Math.max(...{packets}.map(({{ peak }}) => peak))")
