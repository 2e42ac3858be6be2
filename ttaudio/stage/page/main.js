// Joins the parts: what the server says goes into `show`, and the views are drawn from that.

import { Caption } from "./caption.js";
import { Clock } from "./clock.js";
import { Desk } from "./desk.js";
import { byId } from "./dom.js";
import { showFacts } from "./facts.js";
import { Kiosk } from "./kiosk.js";
import { Link } from "./link.js";
import { Microphone } from "./microphone.js";
import { notify } from "./notice.js";
import { Pads } from "./pads.js";
import { Show } from "./show.js";
import { Speaker } from "./speaker.js";
import { Stage } from "./stage.js";
import { view, watchView } from "./view.js";

const LONGEST_FRAME = 0.25;

const { body } = document;
export const show = new Show();
const speaker = new Speaker();
const clock = new Clock(speaker);
const stage = new Stage();
const caption = new Caption();
let [invited, lastFrame] = [false, 0];

const link = new Link({
  hello(message) {
    show.begin(message);
    clock.reset();
    if (show.desk) desk.build();
    listen(speaker.on);
    notify("");
    body.classList.remove("lost");
    enterView();
  },
  status({ status, piece, pieces, gallery, rate, code }) {
    Object.assign(show, { status, piece, pieces, gallery, code });
    speaker.rate = rate;
    clock.latency = status.latency;
    refresh();
  },
  state({ state }) {
    clock.read(state.time);
    show.observe(state);
    show.advance(clock.now()); // a hidden page draws no frames, and must not hoard events
    refresh();
  },
  events: ({ events }) => show.waiting.push(...events),
  mark: ({ event }) => desk.mark(event),
  pads: ({ pads }) => (show.pads = pads),
  port: ({ port }) => (show.port = port),
  saved: (message) => desk.saved(message),
  singing: ({ on, reason }) => (on ? microphone.begin() : microphone.close(reason)),
  refused: ({ request, reason }) =>
    request.type === "sing" ? microphone.close(reason) : desk.refused(request, reason),
  sound: (packet) => speaker.play(packet),
  lost(loss) {
    microphone.close();
    show.lost = loss;
    body.classList.add("lost");
    notify(loss.reason, { lasting: true });
    refresh();
  },
});
const onPlay = () => show.status?.speakerless && !invited && listen(true); // a newcomer should hear the answer
const pads = new Pads(show, link, speaker, onPlay);
const microphone = new Microphone(link, speaker, onPlay);
const desk = new Desk(show, link);
const kiosk = new Kiosk(show, link, microphone);

function refresh() {
  caption.update(show);
  if (!show.state) return;
  showFacts(show);
  pads.update();
  kiosk.update();
  body.classList.toggle("speakerless", show.status.speakerless);
  byId("invitation").hidden = invited || !show.status.speakerless;
  if (view() === "desk") desk.update();
}

function draw(milliseconds) {
  requestAnimationFrame(draw);
  const elapsed = Math.min((milliseconds - lastFrame) / 1000, LONGEST_FRAME);
  lastFrame = milliseconds;
  if (!show.state) return;
  show.advance(clock.now());
  if (view() === "desk") desk.draw();
  else stage.draw(show, elapsed);
}

function listen(on) {
  speaker.turn(on);
  link.send("listen", { on });
  byId("listen").ariaPressed = on;
  if (on) dismissInvitation();
}

function dismissInvitation() {
  invited = byId("invitation").hidden = true;
}

function enterView() {
  if (view() === "wall") microphone.close(); // nothing there would show that it is open
  if (view() === "kiosk") kiosk.enter(pads);
}

byId("listen").onclick = () => listen(!speaker.on);
byId("invitation").lastChild.onclick = dismissInvitation;
byId("stage").onclick = () => view() === "wall" && onPlay(); // the wall has no buttons
watchView(enterView);
requestAnimationFrame(draw);
