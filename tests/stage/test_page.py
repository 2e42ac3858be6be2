"""The stage in Chromium, against a running engine: its sound, its pads, its visitors and its words."""

import json
from contextlib import ExitStack
from io import BytesIO
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from tests import jack
from tests.chromium import PHONE, TABLET, look_into, loudest, playing, until, wait

# The most pixels whose luminance changes by a tenth between looks.
CHANGING_PIXELS = """async () => {
  const canvas = document.getElementById("scene");
  const linear = Array.from({ length: 256 }, (_, level) => (level / 255) ** 2.2);
  let [before, most] = [null, 0];
  for (let look = 0; look < 16; look++) {
    await new Promise((resolve) => setTimeout(resolve, 150));
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const now = new Float32Array(data.length / 4).map((_, pixel) => {
      const red = 4 * pixel;
      return 0.2126 * linear[data[red]] + 0.7152 * linear[data[red + 1]] + 0.0722 * linear[data[red + 2]];
    });
    if (before) most = Math.max(most, now.filter((light, pixel) => Math.abs(light - before[pixel]) > 0.1).length);
    before = now;
  }
  return most;
}"""
FLASH_AREA = 341 * 256 / 4  # WCAG's, on a screen of 1024 by 768
MINE = "show.steps.map(({ calls }) => calls[0]).filter((call) => show.isMine(call.member))"
SAFARI = "navigator.audioSession = { type: 'auto' };"
TRIAD = """() => {
  dispatchEvent(new PointerEvent("pointerup"));
  const pads = document.getElementById("pads").children;
  for (const pad of [0, 2, 4]) pads[pad].dispatchEvent(new PointerEvent("pointerdown"));
}"""
# The brightest pixel under the heading.
UNDER_HEADING = """() => {
  const { bottom } = document.getElementById("heading").getBoundingClientRect();
  const { data } = document.getElementById("scene").getContext("2d").getImageData(0, 0, innerWidth, bottom);
  return data.reduce((most, level, index) => (index % 4 ? most : Math.max(most, level)), 0);
}"""


def test_a_pad_makes_a_human_call_and_the_agents_give_way(opened, address, tmp_path):
    page = opened(address)
    page.get_by_role("button", name="Play along").click()
    page.locator("#pads button").nth(2).hover()
    until(page, "show.steps.length > 4")
    page.mouse.down()
    began = until(page, "show.steps.findLast(({ calls: [call] }) => call.human && call.end === Infinity)?.time")
    wait(page, 1.5)
    expect(page.locator("#headline")).to_have_text("They can hear you.")
    expect(page.locator("#legend").get_by_text("a visitor")).to_be_visible()
    page.mouse.up()
    answered = until(page, f"show.steps.find(({{ time }}) => time > {began + 1})?.time")

    def logged():
        events = [json.loads(line) for line in (tmp_path / "events.jsonl").read_text().splitlines()[:-1]]
        return events if any(event["known_at"] > answered for event in events) else None

    events = jack.until(logged)
    call, release = [
        event
        for event in events
        if event["time"] >= began and event["type"] in ("call", "release") and event["member"].startswith("human")
    ][:2]
    answers = [event["time"] for event in events if event["type"] == "call" and event["time"] > call["known_at"]]
    assert (call["human"], call["pitch"]) == (True, page.evaluate("show.pads[2].pitch"))
    assert answers[0] >= release["time"] > began + 1


def test_the_home_row_plays_the_pads_and_a_lost_focus_ends_the_note(opened, address):
    page = opened(address)
    page.keyboard.down("s")
    mine = "[...show.latest.values()].find((call) => call.human && call.pitch === show.pads[1].pitch)"
    until(page, f"{mine}?.end === Infinity")
    page.evaluate("dispatchEvent(new Event('blur'))")
    assert until(page, f"{mine}.end < Infinity && {mine}.end - {mine}.time") < 19  # long before patience would end it


def test_the_chord_that_is_played_is_named_on_the_horizon(opened, tmp_path):
    words = "--set", "harmony.key=Bb", "--set", "harmony.scale=major"
    with playing(tmp_path, "consort", *words) as address:
        page = opened(address, ready="document.getElementById('pads').children.length")
        expect(page.locator("#chord")).to_be_hidden()
        for _ in range(3):
            page.evaluate(TRIAD)
            wait(page, 0.4)
        expect(page.locator("#chord")).to_have_text("following the chord B♭")


def test_with_no_sound_card_the_page_plays_every_packet_when_it_draws_its_call(opened, address):
    page = opened(address, script=SAFARI, smooth=True)
    expect(page.locator("#invitation")).to_contain_text("This page is the loudspeaker")
    page.get_by_role("button", name="Listen here").click()
    assert loudest(page) > 0.02
    assert page.evaluate("navigator.audioSession.type") == "playback"
    expect(page.locator("#invitation")).to_be_hidden()
    until(
        page,
        "played.length > 20 && played.slice(-20).every((packet, index, all) => !index"
        " || Math.abs(all[index - 1].when + all[index - 1].seconds - packet.when) < 1e-7)",
    )
    heard = "context.getOutputTimestamp().contextTime + played.at(-1).time - played.at(-1).when"
    until(page, f"Math.abs({heard} - show.now) < 0.02")

    page.get_by_role("link", name="Desk").click()
    page.get_by_role("button", name="Panic").click()
    paused = until(page, "show.state.controls.pause && show.state.time")
    silent = until(page, f"received.findLast(({{ time, first }}) => time > {paused} && first < 0)?.time")
    page.get_by_role("button", name="Pause").click()
    called = until(page, f"show.steps.find(({{ time }}) => time > {silent})?.time")
    packet = until(page, f"received.find(({{ time, first }}) => time > {silent} && first >= 0)")
    assert packet["time"] + packet["first"] / 48_000 == pytest.approx(called, abs=0.015)
    for before, after in pairwise(page.evaluate("received")):
        assert after["time"] == pytest.approx(before["time"] + before["frames"] / 48_000, abs=1e-6)


def test_on_a_phone_the_pads_fit_and_stay_in_tune_and_a_reload_is_the_same_person(opened, tmp_path):
    with playing(tmp_path, "duet") as address:
        page, other = opened(address, **PHONE), opened(address, **PHONE)
        page.get_by_role("button", name="Close this hint").tap()
        expect(page.locator("#invitation")).to_be_hidden()
        page.get_by_role("button", name="Play along").tap()
        for button in page.locator("footer button:visible, footer a:visible").all():
            box = button.bounding_box()
            assert 0 <= box["x"] < box["x"] + box["width"] <= 320
        for count, pad in enumerate([2, 1, 0] * 2, 1):
            page.locator("#pads button").nth(pad).tap()
            until(page, f"{MINE}.length === {count}")
        assert page.evaluate(f"{MINE}.map((call) => call.pitch)") == [66, 64, 62] * 2
        assert other.evaluate("show.pads") == page.evaluate("show.pads")
        assert page.evaluate(UNDER_HEADING) < 60

        me = page.evaluate(f"{MINE}[0].member")
        other.keyboard.press("1")
        assert until(other, f"{MINE}[0]?.member") != me
        page.reload()
        look_into(page, f"{MINE}.length === 6").keyboard.press("3")
        assert until(page, f"{MINE}[6]?.member") == me


def test_the_wall_shows_the_code_when_asked_and_it_leads_to_a_kiosk_that_cannot_steer(opened, tmp_path):
    with playing(tmp_path, "forest", "--token", "sesame") as address:
        wall = opened(f"{address}#wall")
        assert wall.locator("button:visible, footer p:visible, img:visible").count() == 0
        desk = opened(f"{address}#desk", **TABLET)
        desk.get_by_role("button", name="QR code on the wall").tap()
        until(wall, "document.querySelector('#code img').naturalWidth")
        (code,) = zxingcpp.read_barcodes(Image.open(BytesIO(wall.screenshot())))
        assert "sesame" not in code.text
        wall.goto("about:blank")

        with desk.expect_navigation(url=f"{code.text}#kiosk"):
            desk.evaluate("location.hash = 'kiosk'")
        kiosk = look_into(desk, "show.pads.length && show.state")
        assert kiosk.locator("a:visible").count() == 0
        kiosk.locator("#pads button").first.tap()
        first = until(kiosk, f"{MINE}[0]?.member")
        wait(kiosk, 1.1)
        kiosk.evaluate("const now = performance.now.bind(performance); performance.now = () => now() + 60_000")
        until(kiosk, f"!show.isMine('{first}')")
        kiosk.evaluate("delete performance.now")
        kiosk.locator("#pads button").first.tap()
        assert until(kiosk, "Object.keys(show.state.players).find((name) => show.isMine(name))") != first
        kiosk.evaluate("location.hash = 'desk'")
        expect(kiosk.locator("#desk")).to_be_hidden()


def test_the_page_tells_an_end_from_a_wrong_token_and_listens_again_after_a_restart(opened, tmp_path):
    words = "--token", "sésame"
    with ExitStack() as first:
        address = first.enter_context(playing(tmp_path, "forest", *words))
        page, port = opened(address), urlsplit(address).port
        page.locator("#listen").click()
    expect(page.locator("#headline")).to_have_text("The performance is over.")
    with playing(tmp_path, "duet", *words, port=port):
        expect(page.locator("#title h1")).to_have_text("duet")
        page.evaluate("played.length = 0")
        until(page, "played.some(({ peak }) => peak > 0.01)")
        expect(page.locator("#notice")).to_be_empty()
    with playing(tmp_path, "duet", "--token", "another", port=port):
        expect(page.locator("#notice")).to_contain_text("token is missing or wrong")


def test_a_crowd_that_clashes_does_not_flash_and_does_not_push_the_desk_off_a_laptop(opened, tmp_path):
    """With nothing but the paper's reflex, they are still clashing however late the browser looks."""
    with playing(tmp_path, "forest", "--agents", 64, "--no-learning", "--set", "learning.learner=paper") as address:
        page = opened(f"{address}#wall", smooth=True, viewport={"width": 1024, "height": 768})
        expect(page.locator("#headline")).to_have_text("Everyone calls at once.")
        expect(page.locator("#who")).to_contain_text("They are 64 synthetic voices")
        assert 0 < page.evaluate(CHANGING_PIXELS) < FLASH_AREA
        page.set_viewport_size({"width": 1280, "height": 800})
        page.evaluate("location.hash = 'desk'")
        expect(page.locator("[name=mute]")).to_have_count(64)
        assert page.evaluate("document.documentElement.scrollHeight") == 800
