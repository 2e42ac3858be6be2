"""The page's modules, one at a time, in Chromium."""

import pytest

from tests.chromium import playing, visit


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    with playing(tmp_path_factory.mktemp("drawing"), "forest", "--wait") as address:
        return visit(browser, f"{address}#desk", ready="show.state", viewport={"width": 400, "height": 300})


def test_the_sky_keeps_every_star_in_its_place_as_it_drifts(page):
    stars, misplaced = page.evaluate("""async () => {
      const [{ Sky }, { Show }, { sheet }] = await Promise.all(
        ["sky", "show", "paint"].map((name) => import(`./page/${name}.js`)),
      );
      const [show, sky] = [new Show(), new Sky({ right: 900, top: 20, bottom: 120, unit: 1, pixel: 1 })];
      const call = { type: "call", member: "a", choir: "c", pitch: 70, strength: 1, duration: 0.1 };
      show.piece = { choirs: { c: [60, 80] }, people: [] };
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


def headlines(page, *, status=None, state=None, calls=(), lost=None, seconds=(10,)):
    """The moods that the caption would have at these times."""
    status = {"open": True, "playing": True} | (status or {})
    state = {"input": {"level": None}, "controls": {}, "learning": True, "players": {"human-1": "mine"}} | (state or {})
    moods = page.evaluate(
        """async ([status, state, calls, lost, seconds]) => {
          const [{ moodOf }, { Show }] = await Promise.all([import("./page/caption.js"), import("./page/show.js")]);
          const show = Object.assign(new Show(), { status, lost, port: "mine", piece: { choirs: {}, people: [] } });
          show.state = { time: 10, members: [], ...state };
          show.waiting = calls.map((call, place) => ({ type: "call", time: 8 + place / 4, duration: 0.1, ...call }));
          return seconds.map((now) => (show.advance(now), moodOf(show, null)));
        }""",
        [status, state, list(calls), lost, list(seconds)],
    )
    return set(moods)


@pytest.mark.parametrize(("level", "muted", "invites"), [(-50, 0, True), (None, 0, False), (-50, 1, False)])
def test_visitors_are_invited_to_sing_only_while_a_microphone_listens(page, level, muted, invites):
    state = {"input": {"level": level}, "controls": {"input_mute": muted}}
    assert headlines(page, state=state, seconds=range(60)) == ({"silent", "invitation"} if invites else {"silent"})


def test_they_are_said_to_learn_only_while_they_do(page):
    calls = [{"member": "a", "choir": "c", "clash": clash} for clash in (True, False)]
    assert headlines(page, calls=calls) == {"learning"}
    assert headlines(page, calls=calls, state={"learning": False}) == {"mixed"}
    assert headlines(page, calls=calls, lost={"over": False}) == {"lost"}


@pytest.mark.parametrize(("origin", "mood"), [("human-1", "yours"), ("human-2", "tune"), ("b", "order")])
def test_only_a_persons_tune_is_called_a_visitors(page, origin, mood):
    assert headlines(page, calls=[{"member": "a", "choir": "c", "origin": origin, "via": "b"}]) == {mood}


def test_a_visitors_tune_flies_from_its_teacher_to_its_singer(page):
    places = page.evaluate("""async () => {
      const [{ drawTunes }, { Show }, { Pond }, { sheet }] = await Promise.all(
        ["tunes", "show", "pond", "paint"].map((name) => import(`./page/${name}.js`)),
      );
      const light = (x) => ({ x, y: 150, scale: 1, shown: 1, place: [0, 0] });
      const lights = Object.assign(new Map([["a", light(100)], ["b", light(500)]]), { room: 1 });
      const show = Object.assign(new Show(), { piece: { choirs: {}, people: [] }, state: { time: 0, members: [] } });
      show.waiting = [{ type: "call", time: 0, duration: 1, member: "b", choir: "c", origin: "human-1", via: "a" }];
      return [0.2, 3, 20].map((now) => {
        const pen = sheet(600, 200);
        show.advance(now);
        drawTunes(pen, show, new Pond({ across: 1, up: 1, unit: 1 }, false), lights);
        const solid = pen.getImageData(0, 0, 600, 200).data.filter((_, index) => index % 4 === 3).indexOf(255);
        return solid < 0 ? null : solid % 600;
      });
    }""")
    assert places == [pytest.approx(250, abs=100), pytest.approx(500, abs=35), None]


def test_a_held_call_that_arrives_late_lasts_until_its_member_is_known_to_have_gone(page):
    held = page.evaluate("""async () => {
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


def test_a_recurring_handover_becomes_a_thread_and_clashes_undo_it(page):
    strengths = page.evaluate("""async () => {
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
