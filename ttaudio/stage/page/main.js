// Joins the parts, and chooses the view: #stage (the default), #wall (the stage with no buttons) or #desk.

import { Caption } from "./caption.js";
import { drawCurve, drawTimeline } from "./charts.js";
import { Clock } from "./clock.js";
import { Controls } from "./controls.js";
import { byId, setText } from "./dom.js";
import { showFacts } from "./facts.js";
import { Link } from "./link.js";
import { Pads } from "./pads.js";
import { Show } from "./show.js";
import { Speaker } from "./speaker.js";
import { Stage } from "./stage.js";

const IDLE_MS = 8000;
const NOTICE_MS = 12000;
const LONGEST_FRAME = 0.25;

const { body } = document;
export const show = new Show();
const speaker = new Speaker();
const clock = new Clock(speaker);
const stage = new Stage();
const caption = new Caption();
let [invited, noticeTimer, idleTimer, lastFrame] = [false, 0, 0, 0];

const link = new Link({
  hello(message) {
    show.begin(message);
    clock.reset();
    controls.build();
    listen(speaker.on);
    notify("");
    body.classList.remove("lost");
  },
  status({ status, piece, rate }) {
    Object.assign(show, { status, piece });
    speaker.rate = rate;
    clock.latency = status.latency;
    byId("invitation").hidden = invited || !status.speakerless;
    if (show.state) refresh();
  },
  state({ state }) {
    clock.read(state.time);
    show.observe(state);
    show.advance(clock.now()); // a hidden page draws no frames, and must not hoard events
    refresh();
  },
  events: ({ events }) => show.waiting.push(...events),
  notice: ({ text }) => notify(text),
  sound: (packet) => speaker.play(packet),
  lost(reason) {
    body.classList.add("lost");
    notify(`${reason || "ttaudio is not answering."} Trying again…`);
  },
});
const pads = new Pads(show, link, speaker, () => byId("invitation").hidden || listen(true));
const controls = new Controls(show, link);

function refresh() {
  showFacts(show);
  pads.update();
  if (body.dataset.view === "desk") controls.update();
  else caption.update(show);
}

function draw(milliseconds) {
  requestAnimationFrame(draw);
  const elapsed = Math.min((milliseconds - lastFrame) / 1000, LONGEST_FRAME);
  lastFrame = milliseconds;
  if (!show.state) return;
  show.advance(clock.now());
  if (body.dataset.view !== "desk") return stage.draw(show, elapsed);
  drawTimeline(byId("timeline"), show);
  drawCurve(byId("curve"), show);
}

function listen(on) {
  speaker.turn(on);
  link.send("listen", { on });
  byId("listen").ariaPressed = on;
  invited ||= on;
  if (on) byId("invitation").hidden = true;
}

function notify(text) {
  setText(byId("notice"), text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => setText(byId("notice"), ""), NOTICE_MS);
}

function chooseView() {
  const view = ["desk", "wall"].find((name) => location.hash === `#${name}`) ?? "stage";
  body.dataset.view = view;
  byId("desk").hidden = view !== "desk";
  byId("stage").hidden = view === "desk";
}

function stir() {
  body.classList.remove("idle");
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => body.classList.add("idle"), IDLE_MS);
}

byId("listen").onclick = () => listen(!speaker.on);
byId("accept").onclick = () => listen(true);
byId("fill").hidden = !document.fullscreenEnabled;
byId("fill").onclick = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
// A clicked button gives up the focus, or the space bar would press it again instead of pausing.
addEventListener("click", ({ detail, target }) => detail && target.closest("button")?.blur());
addEventListener("hashchange", chooseView);
for (const type of ["pointermove", "pointerdown", "keydown"]) addEventListener(type, stir);
chooseView();
stir();
requestAnimationFrame(draw);
