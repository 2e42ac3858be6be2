"""A real browser, and a real `ttaudio play` for it to look at."""

import os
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
NO_JACK = {"JACK_DEFAULT_SERVER": "absent", "JACK_NO_START_SERVER": "1"}
NO_CARDS = "pcm.absent { type hw card 31 }"  # an ALSA configuration; PortAudio aborts on an empty one


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "Install Chromium, and put it on PATH as `chromium`."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@contextmanager
def playing(folder, *words, port=0):
    """Yields the page's address. The performance keeps all its files in the folder."""
    (folder / "alsa.conf").write_text(NO_CARDS)
    own_files = {"ALSA_CONFIG_PATH": str(folder / "alsa.conf")}
    own_files |= {f"XDG_{kind}_HOME": str(folder / kind.lower()) for kind in ("CONFIG", "STATE")}
    command = [sys.executable, "-m", "ttaudio", "play", *map(str, words), "--seed", "1", "--port", str(port)]
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | NO_JACK | own_files,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def visit(browser, address, *, script="", **options):
    """Opens the page once the performance sounds. Scripts can then read what the page knows as `show`."""
    page = browser.new_page(**options)
    page.add_init_script(script)
    page.goto(address)
    page.evaluate("import('./page/main.js').then(({ show }) => void (window.show = show))")
    until(page, "show.state?.members.length")
    return page


def until(page, expression):
    """Playwright's own waiting needs `eval`, which the page forbids."""
    return jack.until(lambda: page.evaluate(expression), what=lambda: expression)
