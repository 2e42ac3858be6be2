"""What a frame of the page costs Chromium with no graphics card, at 1920 by 1080, while it streams the sound."""

import tempfile
from pathlib import Path

from tests.chromium import chromium, playing, until, visit

FRAME = 1 / 60
FULL_SKY = 64  # seconds
CASES = (
    ("forest", ("forest",), "wall"),
    ("swarm, all 64 agents", ("swarm", "--set", "sections=[]"), "wall"),
    ("the same on the desk", ("swarm", "--set", "sections=[]"), "desk"),
)
COUNT_FRAMES = """(seconds) => new Promise((resolve) => {
  let frames = 0;
  const end = performance.now() + 1000 * seconds;
  const count = () => (++frames, performance.now() < end ? requestAnimationFrame(count) : resolve(frames));
  requestAnimationFrame(count);
})"""


def run(options):
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        processes = browser.new_browser_cdp_session()

        def spent(session):
            """CPU seconds in the page's scripts, and in the whole browser."""
            metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
            whole = sum(each["cpuTime"] for each in processes.send("SystemInfo.getProcessInfo")["processInfo"])
            return metrics["ScriptDuration"], whole

        for name, words, view in CASES:
            with playing(Path(folder), *words) as address:
                page = visit(browser, f"{address}#{view}", viewport={"width": 1920, "height": 1080})
                page.click("#listen" if view == "desk" else "#scene")
                for second in range(2 if options.quick or view == "desk" else FULL_SKY):
                    until(page, f"show.now > {second}")
                session = page.context.new_cdp_session(page)
                session.send("Performance.enable", {"timeDomain": "threadTicks"})
                seconds, before = 2 if options.quick else 10, spent(session)
                frames = page.evaluate(COUNT_FRAMES, seconds)
                script, whole = ((now - then) / frames for now, then in zip(spent(session), before, strict=True))
                page.close()
            yield (
                f"{name}: scripts {script * 1000:.1f} ms a frame ({script / FRAME:.2f} of a 60 Hz frame), "
                f"whole browser {whole * 1000:.1f} ms of CPU ({whole / FRAME:.2f}), "
                f"{frames / seconds:.0f} frames a second"
            )
