"""The main path in Firefox, on a sound server whose microphone hears all that the page plays."""

import numpy as np
from marionette_driver import By

from tests.chromium import playing
from tests.desktop import PulseAudio
from tests.firefox import firefox
from tests.jack import until
from tests.stage.singer import TUNE, holds_the_tune, sung

WATCH = """
window.failures = [];
addEventListener("error", ({ message }) => failures.push(message));
addEventListener("unhandledrejection", ({ reason }) => failures.push(String(reason)));
window.mine = () => show.steps.map(({ calls }) => calls[0]).filter((call) => show.isMine(call.member));
return import(new URL("page/main.js", location)).then(({ show }) => void (window.show = show));
"""


def test_a_newcomer_plays_listens_sings_and_steers(tmp_path):
    with PulseAudio() as desktop, playing(tmp_path, "duet") as address:
        desktop.plug("laptop", "Laptop")
        desktop.pactl("load-module", "module-remap-source", "master=laptop.monitor", "source_name=microphone")
        desktop.pactl("set-default-source", "microphone")
        with firefox(tmp_path / "profile", desktop) as browser:

            def value(expression):
                return browser.execute_script(f"return {expression}", sandbox=None)

            def reaches(expression):
                return until(lambda: value(expression), what=lambda: expression)

            def press(selector):
                browser.find_element(By.CSS_SELECTOR, selector).click()

            def sing():
                desktop.play("laptop", np.column_stack([sung(TUNE, 2.5)] * 2)).wait()
                return holds_the_tune(value("mine().map((call) => call.pitch)"))

            browser.navigate(address)
            browser.execute_script(WATCH, sandbox=None)
            reaches("show.pads.length && show.status.speakerless")
            press("#join")
            press("#pads button:nth-child(3)")
            called = reaches("mine()[0]")
            assert called["pitch"] == 66
            reaches(f"show.steps.some((step) => step.choir && step.time > {called['time']})")
            until(lambda: desktop.record("laptop", 0.3).max() > 0.02)

            press("#sing")
            reaches("document.querySelector('#microphone').textContent.includes('is open')")
            until(sing)
            press("#join")
            press("#to-desk")
            reaches("document.querySelector('[name=panic]').checkVisibility()")
            press("[name=panic]")
            reaches("show.state.controls.pause && document.querySelector('#notice').textContent")
            assert value("failures") == []
