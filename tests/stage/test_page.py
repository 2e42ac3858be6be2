"""The page in Chromium, against a running engine."""

import json
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests import jack
from tests.chromium import chromium, playing, until, visit
from ttaudio.controls import CONTROLS
from ttaudio.settings.library import load_preset

MARKUP = "<img src=x><b>bold</b>"
PIECE = f"""
version = 1
about = "{MARKUP}"
clock.tempo = 120
learning.rehearsed = true
people.patience = 600
room.reverb = 0
choirs."{MARKUP}".agents = 4
sections = [{{ name = "{MARKUP}" }}]
"""
# Notes each packet's stream time, and when and how loudly the browser plays it.
EAVESDROP = """
window.played = [];
let time;
window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    this.addEventListener("message", ({ data }) => data.byteLength && (time = new DataView(data).getFloat64(0, true)));
  }
};
const { start } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (when) {
  window.context = this.context;
  const samples = this.buffer.getChannelData(0);
  const [peak, first] = [Math.max(...samples), samples.findIndex(Boolean)];
  played.push({ time, when, seconds: this.buffer.duration, peak, first });
  start.call(this, when);
};
"""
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
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def address(tmp_path):
    """A new performance each time: the agents would fall silent to leave a turn for an earlier test's visitor."""
    (tmp_path / "piece.toml").write_text(PIECE)
    with playing(tmp_path, "piece.toml", "--events", "events.jsonl") as address:
        yield address


@pytest.fixture
def crowd(tmp_path):
    """With nothing but the paper's reflex, they are still clashing however late the browser looks."""
    with playing(tmp_path, "forest", "--agents", 64, "--no-learning", "--set", "learning.learner=paper") as address:
        yield address


@pytest.fixture
def opened(browser):
    """Opens pages, which may throw no error and fetch from nowhere else."""
    pages = []

    def open_page(address, **options):
        options = {"viewport": {"width": 800, "height": 600}, "script": EAVESDROP} | options
        pages.append(visit(browser, address, **options))
        return pages[-1]

    yield open_page
    for page in pages:
        errors, hosts = page.page_errors(), {urlsplit(request.url).hostname for request in page.requests()}
        page.close()
        assert (errors, hosts) == ([], {"127.0.0.1"})


def wait(page, seconds):
    """On the stream's clock."""
    until(page, f"show.now > {page.evaluate('show.state.time') + seconds}")


def loudest(page, seconds=1):
    """Counts what was played, since a browser that has stalled skips some."""
    packets = f"played.filter(({{ time }}) => time > {page.evaluate('show.state.time') + 0.2})"
    until(page, f"{packets}.reduce((sum, {{ seconds }}) => sum + seconds, 0) > {seconds}")
    return page.evaluate(f"Math.max(...{packets}.map(({{ peak }}) => peak))")


def test_a_pad_makes_a_human_call_and_the_agents_give_way(opened, address, tmp_path):
    page = opened(address)
    page.get_by_role("button", name="Play along").click()
    page.locator("#pads button").nth(2).hover()
    until(page, "show.steps.length > 4")
    page.mouse.down()
    began = until(page, "show.steps.findLast(({ calls: [call] }) => call.human && call.end === Infinity)?.time")
    wait(page, 1.5)
    expect(page.locator("#headline")).to_have_text("Someone has joined them.")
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
    assert (call["human"], call["pitch"]) == (True, page.evaluate("show.piece.pads[2].key"))
    assert answers[0] >= release["time"] > began + 1


def test_the_home_row_plays_the_pads_and_a_lost_focus_ends_the_note(opened, address):
    page = opened(address)
    page.keyboard.down("s")
    mine = "[...show.latest.values()].find((call) => call.human && call.pitch === show.piece.pads[1].key)"
    until(page, f"{mine}?.end === Infinity")
    page.evaluate("dispatchEvent(new Event('blur'))")
    assert until(page, f"{mine}.end < Infinity && {mine}.end - {mine}.time") < 19  # long before patience would end it


def test_with_no_sound_card_the_page_invites_and_plays_what_it_draws(opened, address):
    page = opened(address)
    page.locator("#invitation").get_by_role("button", name="Listen here").click()
    assert loudest(page) > 0.02
    expect(page.locator("#invitation")).to_be_hidden()
    until(
        page,
        "played.length > 20 && played.slice(-20).every((packet, index, all) => !index"
        " || Math.abs(all[index - 1].when + all[index - 1].seconds - packet.when) < 1e-7)",
    )
    heard = "context.getOutputTimestamp().contextTime + played.at(-1).time - played.at(-1).when"
    until(page, f"Math.abs({heard} - show.now) < 0.02")


def test_streamed_sound_begins_when_its_call_does(opened, address):
    page = opened(f"{address}#desk")
    page.get_by_role("button", name="Listen here").click()

    def sound_after_silence():
        """The first call's time and the first packet with sound, unless a stall made the browser skip a packet."""
        page.get_by_role("button", name="Panic").click()
        paused = until(page, "show.state.controls.pause && show.state.time")
        silent = until(page, f"played.findLast(({{ time, first }}) => time > {paused} && first < 0)?.time")
        page.get_by_role("button", name="Pause").click()
        called = until(page, f"show.steps.find(({{ time }}) => time > {silent})?.time")
        index = until(page, f"played.findIndex(({{ time, first }}) => time > {silent} && first >= 0) + 1") - 1
        before, packet = page.evaluate(f"played.slice({index - 1}, {index + 1})")
        return packet["time"] - before["time"] < 1.5 * before["seconds"] and (called, packet)

    called, packet = jack.until(sound_after_silence)
    assert packet["time"] + packet["first"] / 48_000 == pytest.approx(called, abs=0.015)


def test_a_control_changes_the_sound(opened, address):
    page = opened(f"{address}#desk")
    page.get_by_role("button", name="Listen here").click()
    before = loudest(page)
    page.get_by_role("slider", name="Volume").fill("-40")
    until(page, "show.state.controls.volume === -40")
    after = loudest(page)
    page.get_by_role("slider", name="Volume").fill("0")
    until(page, "show.state.controls.volume === 0")
    assert 0 < after < before / 30


def test_every_control_is_on_the_desk_and_reached_by_tab_at_phone_width(opened, address):
    page = opened(f"{address}#desk", viewport={"width": 320, "height": 640})
    page.evaluate("window.reached = []; addEventListener('focusin', ({ target }) => reached.push(target.name))")
    for _ in range(len(CONTROLS) + 4):
        page.keyboard.press("Tab")
    assert set(page.evaluate("reached")) >= set(CONTROLS)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_terminals_keys_steer_from_the_desk_but_not_while_typing_a_name(opened, address, tmp_path):
    page = opened(f"{address}#desk")
    page.keyboard.type("]")
    until(page, "show.state.controls.tempo === 121")
    page.keyboard.type("]a")
    until(page, "show.state.controls.tempo === 122 && Object.values(show.state.choirs)[0] === 5")
    page.get_by_role("textbox").press_sequentially("An Extra/ ]\n")
    expect(page.locator("#notice")).to_contain_text("ttaudio play an-extra")
    saved = load_preset(tmp_path / "config/ttaudio/presets/an-extra.toml")
    assert (saved.clock.tempo, saved.agents) == (122, 5)


def test_space_pauses_and_does_not_press_the_button_last_clicked(opened, address):
    page = opened(f"{address}#desk")
    page.get_by_role("button", name="Tap").click()
    for paused in 1, 0:
        page.keyboard.press("Space")
        until(page, f"show.state.controls.pause === {paused}")


def test_record_makes_a_take(opened, address, tmp_path):
    page = opened(f"{address}#desk")
    record = page.get_by_role("button", name="Record")
    record.click()
    expect(record).to_have_attribute("aria-pressed", "true")
    wait(page, 1.5)
    record.click()
    expect(record).to_have_attribute("aria-pressed", "false")
    take = tmp_path / "take.wav"
    assert jack.until(lambda: take.exists() and take.stat().st_size > 48_000)  # the disk may lag behind the button


def test_names_are_text_and_the_desk_gives_the_facts_of_status(opened, address):
    page = opened(f"{address}#desk")
    status = page.request.get(f"{address}status").json()
    facts = {"about": MARKUP, "section": MARKUP, "sounding": "sounding", "restarts": str(status["restarts"])}
    for name, text in (facts | {"output": "this page"}).items():
        expect(page.locator(f"#desk [data-fact={name}]")).to_have_text(text)
    expect(page.locator("[data-fact=expected]")).to_contain_text(MARKUP)
    assert (status["sounding"], status["speakerless"], page.locator("img").count()) == (True, True, 0)


def test_the_page_finds_a_restarted_performance_and_listens_again(opened, tmp_path):
    words = "--token", "sésame"
    with ExitStack() as first:
        address = first.enter_context(playing(tmp_path, "forest", *words))
        page = opened(address)
        page.locator("#accept").click()
    expect(page.locator("#notice")).to_contain_text("Trying again")
    with playing(tmp_path, "duet", *words, port=urlsplit(address).port):
        expect(page.locator("#title h1")).to_have_text("duet")
        page.evaluate("played.length = 0")
        until(page, "played.some(({ peak }) => peak > 0.01)")
        expect(page.locator("#notice")).to_be_empty()


def test_a_gallery_without_its_sound_card_says_so_on_the_stage_and_the_desk(opened, tmp_path):
    with playing(tmp_path, "forest", command="gallery") as address:
        page = opened(address, ready="show.status?.problems.length")
        expect(page.get_by_role("alert")).to_contain_text("Waiting for the sound card")
        page.get_by_role("link", name="Desk").click()
        expect(page.locator("[data-fact=sounding]")).to_contain_text("not sounding")
        expect(page.get_by_role("alert")).to_contain_text("Waiting for the sound card")


def test_a_crowd_that_clashes_is_shown_without_flashing(opened, crowd):
    page = opened(f"{crowd}#wall", viewport={"width": 1024, "height": 768})
    expect(page.locator("#headline")).to_have_text("Everyone calls at once.")
    assert 0 < page.evaluate(CHANGING_PIXELS) < FLASH_AREA


def test_a_crowd_does_not_push_the_desk_off_a_small_laptop(opened, crowd):
    page = opened(f"{crowd}#desk", viewport={"width": 1280, "height": 800})
    expect(page.locator("[name=mute]")).to_have_count(64)
    assert page.evaluate("document.documentElement.scrollHeight") == 800


def test_the_sky_keeps_every_star_in_its_place_as_it_drifts(opened, address):
    stars, misplaced = opened(f"{address}#desk").evaluate("""async () => {
      const [{ Sky }, { Show }, { sheet }] = await Promise.all(
        ["sky", "show", "paint"].map((name) => import(`./page/${name}.js`)),
      );
      const [show, sky] = [new Show(), new Sky({ right: 900, top: 20, bottom: 120, unit: 1, pixel: 1 })];
      const call = { type: "call", member: "a", choir: "c", pitch: 70, strength: 1, duration: 0.1 };
      show.piece = { choirs: { c: [60, 80] } };
      show.waiting = Array.from({ length: 100 }, (_, number) => ({ ...call, time: 0.7 * number }));
      let pen;
      for (let time = 0; time <= 60; time += 0.5) {
        show.observe({ time, order: 1, members: [] });
        show.advance(time);
        sky.draw((pen = sheet(900, 140)), show);
      }
      const row = pen.getImageData(0, 70, 900, 1).data;
      const lit = (time) => row[4 * Math.round(900 - 30 * (60 - time)) + 3] > 180;
      const times = show.since(24).map(({ time }) => time);
      return [times.length, times.filter((time) => !lit(time) || lit(time - 0.35))];
    }""")
    assert (stars, misplaced) == (34, [])


@pytest.mark.parametrize(("level", "muted", "invites"), [(-50, 0, True), (None, 0, False), (-50, 1, False)])
def test_visitors_are_invited_to_sing_only_while_a_microphone_listens(opened, address, level, muted, invites):
    moods = opened(f"{address}#desk").evaluate(
        """async ([level, input_mute]) => {
          const { moodOf } = await import("./page/caption.js");
          const quiet = { status: { open: true, sounding: true }, latest: new Map(), since: () => [] };
          const state = { input: { level }, controls: { input_mute } };
          return Array.from({ length: 60 }, (_, now) => moodOf({ ...quiet, state, now }, null));
        }""",
        [level, muted],
    )
    assert set(moods) == ({"silent", "invitation"} if invites else {"silent"})


def test_a_held_call_that_arrives_late_lasts_until_its_member_is_known_to_have_gone(opened, address):
    held = opened(f"{address}#desk").evaluate("""async () => {
      const show = new (await import("./page/show.js")).Show();
      show.piece = { choirs: {} };
      show.waiting = [{ type: "call", member: "human-1", human: true, time: 10 }];
      return [9.9, 13].map((time) => {
        show.observe({ time, members: [] });
        show.advance(13);
        return show.latest.get("human-1").end === Infinity;
      });
    }""")
    assert held == [True, False]


def test_a_recurring_handover_becomes_a_thread_and_clashes_undo_it(opened, address):
    strengths = opened(address).evaluate("""async () => {
      const { Weave } = await import("./page/weave.js");
      const weave = new Weave();
      const sing = (steps) => steps.forEach((members) => {
        const calls = [...members].map((member) => ({ member }));
        weave.follow({ time: 0, choir: "c", clash: calls.length > 1, calls });
      });
      sing([..."acb" + "abc".repeat(8)]);
      const settled = Object.fromEntries(weave.threads.map(({ from, to, weight }) => [from + to, weight]));
      sing(Array(6).fill("abc"));
      return [settled, weave.threads];
    }""")
    assert strengths == [dict.fromkeys(["ab", "bc", "ca"], pytest.approx(1, abs=0.05)), []]
