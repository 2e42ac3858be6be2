"""The desk in Chromium, against a running engine."""

from datetime import datetime, timedelta

from playwright.sync_api import expect

from tests.chromium import MARKUP, PHONE, TABLET, loudest, playing, until, wait
from ttaudio.controls import CONTROLS
from ttaudio.settings.library import load_preset


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def swipe(page, start, across, down):
    """A real finger, which the browser may take for a scroll."""
    session, steps = page.context.new_cdp_session(page), 8
    for step in range(steps + 1):
        point = {"x": start[0] + across * step / steps, "y": start[1] + down * step / steps}
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [point]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_on_a_phone_it_has_every_control_and_the_facts_and_names_stay_text(opened, address):
    page = opened(f"{address}#desk", **PHONE)
    expect(page.locator("[name=mute]")).to_have_count(4)
    page.evaluate("window.reached = []; addEventListener('focusin', ({ target }) => reached.push(target.name))")
    for _ in range(len(CONTROLS) + 12):
        page.keyboard.press("Tab")
    assert set(page.evaluate("reached")) >= set(CONTROLS)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    facts = {"about": MARKUP, "section": MARKUP, "sounding": "sounding", "restarts": "0", "output": "this page"}
    for name, text in facts.items():
        expect(page.locator(f"#desk [data-fact={name}]")).to_have_text(text)
    expect(page.locator("[data-fact=expected]")).to_contain_text(MARKUP)
    assert page.locator("#desk img").count() == 0


def test_on_a_tablet_a_scroll_moves_no_slider_and_the_sliders_show_what_sounds(opened, address):
    page = opened(f"{address}#desk", **TABLET | {"viewport": {"width": 820, "height": 760}})
    tempo = page.get_by_role("slider", name="Tempo")
    expect(tempo).to_have_value("120")
    tempo.scroll_into_view_if_needed()
    box, scrolled = tempo.bounding_box(), page.evaluate("scrollY")
    swipe(page, (box["x"] + 0.9 * box["width"], box["y"] + box["height"] / 2), 6, 100 if scrolled else -100)
    until(page, f"scrollY !== {scrolled}")
    wait(page, 0.4)
    assert page.evaluate("[show.state.controls.tempo, show.marks.some((mark) => mark.name === 'tempo')]") == [
        120,
        False,
    ]

    key = page.evaluate("show.state.sounding.key")
    expect(page.locator("#sections button").last).to_have_text("liftednext")
    page.locator("#sections button").last.tap()
    expect(tempo).to_have_value("180")
    expect(page.get_by_role("slider", name="Key")).to_have_value(str((key + 3) % 12))
    tempo.scroll_into_view_if_needed()
    box = tempo.bounding_box()
    swipe(page, (box["x"] + 40, box["y"] + box["height"] / 2), 32, 2)
    until(page, "show.state.sounding.tempo > 185")
    wait(page, 0.7)
    assert round(page.evaluate("show.state.sounding.tempo")) == int(tempo.input_value()) < 240


def test_the_volume_and_a_choirs_strip_change_the_sound_and_a_vain_press_says_why(opened, address):
    page = opened(f"{address}#desk")
    button(page, "Listen here").click()
    before = loudest(page)
    page.get_by_role("slider", name="Volume").fill("-20")
    page.get_by_role("slider", name="A choir's level").fill("-20")
    until(page, "show.state.controls.volume === -20 && Object.values(show.state.desks)[0].level === -20")
    wait(page, 1)
    assert 0 < loudest(page) < before / 30
    page.get_by_role("combobox", name="manner").select_option("converse")
    page.locator("[name=choir_mute]").click()
    until(page, "Object.values(show.state.desks).every(({ manner, mute }) => manner === 'converse' && mute)")
    expect(page.locator("[data-fact=expected]")).to_have_text("nobody")
    page.keyboard.type("xxxx")
    outcome = until(page, "show.marks.findLast((mark) => mark.name === 'remove' && mark.outcome)?.outcome")
    expect(page.locator("#notice")).to_have_text(f"Remove: {outcome}")


def test_keys_steer_before_and_after_saving_and_the_saved_piece_can_be_chosen(opened, address, tmp_path):
    page = opened(f"{address}#desk")
    page.keyboard.type("]")
    until(page, "show.state.controls.tempo === 121")
    page.keyboard.type("]a")
    until(page, "show.state.controls.tempo === 122 && Object.values(show.state.choirs)[0] === 5")
    page.get_by_role("textbox").press_sequentially("An Extra/ ]")
    button(page, "Save").dblclick()
    expect(page.locator("#saved")).to_contain_text("ttaudio play an-extra")
    (path,) = (tmp_path / "config/ttaudio/presets").iterdir()
    assert (load_preset(path).clock.tempo, load_preset(path).agents) == (122, 5)
    page.keyboard.press("Space")
    until(page, "show.state.controls.pause")

    expect(page.get_by_role("combobox", name="A piece")).to_have_value("an-extra")
    button(page, "Play it").press("Enter")
    expect(page.locator("#desk h1")).to_have_text("an-extra")
    until(page, "show.status.playing && show.state.controls.pause")
    page.keyboard.press("Space")  # the button still has the focus
    until(page, "show.state.controls.pause === 0")
    assert page.evaluate("show.marks.filter((mark) => mark.name === 'piece').length") == 1

    path.with_name("faulty.toml").write_text("version = 1\nclock.tempo = 'fast'")
    page.get_by_role("combobox", name="A piece").select_option("faulty")
    button(page, "Play it").click()
    expect(page.locator("#notice")).to_contain_text("clock.tempo")
    expect(page.locator("#desk h1")).to_have_text("an-extra")


def test_a_take_shows_its_own_clock_and_file_and_end_asks_first_and_says_goodbye(opened, address, tmp_path):
    page = opened(f"{address}#desk")
    until(page, "show.state.time > 3")
    button(page, "Record").click()
    expect(page.locator("[data-fact=recording]")).to_have_text(f"● 0:01 {tmp_path / 'take.wav'}")
    button(page, "Record").click()
    expect(button(page, "Record")).to_have_attribute("aria-pressed", "false")
    expect(page.locator("[data-fact=recording]")).to_be_empty()

    page.keyboard.press("E")
    button(page, "Cancel").click()
    page.keyboard.press("Space")  # a paused piece ends in a second
    until(page, "show.state.controls.pause")
    assert not page.evaluate("show.state.ending")
    button(page, "End…").click()
    button(page, "End the piece").click()
    expect(page.locator("[data-fact=sounding]")).to_have_text("over")
    expect(page.locator("#notice")).to_have_text("The performance is over.")
    assert page.evaluate("show.state.ending")
    assert (tmp_path / "take.wav").stat().st_size > 48_000


def test_a_closed_gallery_says_when_it_opens_and_why_a_press_does_nothing(opened, tmp_path):
    opens = datetime.now() + timedelta(hours=3)
    hours = f'hours = {{ daily = "{opens:%H:%M}-{opens + timedelta(hours=1):%H:%M}" }}'
    (tmp_path / "venue.toml").write_text(f"version = 1\n{hours}")
    with playing(tmp_path, "forest", "--venue", "venue.toml", command="gallery") as address:
        page = opened(address, ready="show.state", permissions=["microphone"])
        expect(page.locator("#gloss")).to_contain_text(f"at {opens:%H:%M}")
        button(page, "Sing").click()
        expect(page.locator("#notice")).to_contain_text("no microphone can open")
        page.get_by_role("link", name="Desk").click()
        expect(page.locator("[data-fact=sounding]")).to_contain_text(f"at {opens:%H:%M}")
        for name in "record", "next", "add":
            page.locator(f"[name={name}]").click()
            outcome = until(page, f"show.marks.find((mark) => mark.name === '{name}')?.outcome")
            expect(page.locator("#notice")).to_contain_text(outcome)


def test_a_gallery_without_its_sound_card_says_so_and_that_it_records_nothing(opened, tmp_path):
    with playing(tmp_path, "forest", "--record", "take.wav", command="gallery") as address:
        page = opened(address, ready="show.status?.problems.length")
        expect(page.get_by_role("alert")).to_contain_text("Waiting for the sound card")
        page.get_by_role("link", name="Desk").click()
        expect(page.locator("[data-fact=sounding]")).to_contain_text("not sounding")
        expect(page.locator("[data-fact=recording]")).to_contain_text("nothing is being written")
        expect(page.get_by_role("alert")).to_contain_text("Waiting for the sound card")
