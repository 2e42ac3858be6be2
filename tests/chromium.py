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
KNOWN = "({ now: show.now, restarts: show.status?.restarts, latest: [...show.latest.values()].slice(-2) })"


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "Install Chromium, and put it on PATH as `chromium`."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@contextmanager
def playing(folder, *words, command="play", port=0):
    """Yields the page's address. The performance has no sound card, and keeps all its files in the folder."""
    own_files = {f"XDG_{kind}_HOME": str(folder / kind.lower()) for kind in ("CONFIG", "STATE")}
    line = [sys.executable, "-m", "ttaudio", command, *map(str, words), "--seed", "1", "--port", str(port)]
    with (
        jack.Jack() as absent,
        subprocess.Popen(
            line,
            cwd=folder,
            env=absent.env | own_files,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def visit(browser, address, *, script="", ready="show.state?.members.length", **options):
    """Opens the page and waits until it is ready. Scripts can then read what the page knows as `show`."""
    page = browser.new_page(**options)
    page.add_init_script(script)
    page.goto(address)
    page.evaluate("import('./page/main.js').then(({ show }) => void (window.show = show))")
    until(page, ready)
    return page


def until(page, expression):
    """Playwright's own waiting needs `eval`, which the page forbids."""
    return jack.until(lambda: page.evaluate(expression), what=lambda: f"{expression}, with {page.evaluate(KNOWN)}")
