"""The main path in Firefox, on a sound server whose microphone hears all that the page plays."""

from tests.chromium import playing
from tests.firefox import Laptop, firefox
from tests.jack import until
from tests.stage.singer import TUNE, holds_the_tune, sung


def test_a_newcomer_plays_listens_sings_and_steers(tmp_path):
    with Laptop() as laptop, playing(tmp_path, "duet") as address, firefox(tmp_path / "profile", laptop) as browser:

        def tune_is_heard():
            laptop.sing(sung(TUNE, 2.5))
            return holds_the_tune(browser.value("mine().map((call) => call.pitch)"))

        browser.visit(address)
        browser.press("#join")
        browser.press("#pads button:nth-child(3)")
        called = browser.reaches("mine()[0]")
        assert called["pitch"] == 66
        browser.reaches(f"show.steps.some((step) => step.choir && step.time > {called['time']})")
        until(lambda: laptop.record("laptop", 0.3).max() > 0.02)
        browser.open_microphone()
        until(tune_is_heard)
        for selector in "#join", "#to-desk":
            browser.press(selector)
        browser.reaches("document.querySelector('[name=panic]').checkVisibility()")
        browser.press("[name=panic]")
        browser.reaches("show.state.controls.pause && document.querySelector('#notice').textContent.includes('Panic')")
        assert browser.value("failures") == []
