// The performer's view. Every press comes back as an event, which is put into words and marked on the timeline.

import { Choirs } from "./choirs.js";
import { MAKERS, obeyKeys } from "./controls.js";
import { drawCurve } from "./curve.js";
import { byId, element } from "./dom.js";
import { showDeskFacts } from "./facts.js";
import { notify } from "./notice.js";
import { Programme } from "./programme.js";
import { Steering } from "./steering.js";
import { drawTimeline } from "./timeline.js";
import { view } from "./view.js";
import { reading, title } from "./words.js";

const GROUPS = { trigger: "triggers", switch: "switches", number: "numbers" };
const DRAG = 1; // seconds within which a slider's moves are one mark

export class Desk {
  #show;
  #steering;
  #choirs;
  #programme;
  #made = [];
  #labels = {};

  constructor(show, link) {
    this.#show = show;
    this.#steering = new Steering(show, link);
    this.#choirs = new Choirs(show, this.#steering);
    this.#programme = new Programme(show, link, this.#steering);
    obeyKeys(show, this.#steering);
    byId("show-code").onclick = () => link.send("code", { on: !show.code });
  }

  /** A control goes where the document has a place for it, or else with the others of its kind. */
  build() {
    const { controls, link, marks } = this.#show.desk;
    const groups = Object.entries(GROUPS).map(([kind, className]) => [kind, element("div", { className })]);
    byId("controls").replaceChildren(...groups.map(([, group]) => group));
    this.#made = controls.flatMap((control) => {
      const place = document.querySelector(`[data-control=${control.name}]`);
      const group = !control.target && new Map(groups).get(control.kind);
      if (!place && !group) return [];
      const made = MAKERS[control.kind](control, this.#steering);
      if (place) place.replaceChildren(made.node);
      else group.append(made.node);
      this.#labels[control.name] = made.label;
      return made;
    });
    [byId("visitors").href, byId("kiosk").href] = [link, `${link}#kiosk`];
    for (const event of marks) this.#keep(event);
  }

  update() {
    for (const { update } of this.#made) update();
    this.#choirs.update();
    this.#programme.update(this.#labels);
    byId("show-code").ariaPressed = this.#show.code;
    showDeskFacts(this.#show);
    drawCurve(byId("curve"), this.#show);
  }

  draw() {
    drawTimeline(byId("timeline"), this.#show, this.#choirs.pointed);
  }

  mark(event) {
    const time = Math.max(event.time, this.#show.now); // with no engine, the server's clock stands still
    const { label } = this.#keep({ ...event, time });
    if (event.type === "control" && view() === "desk") {
      notify(event.outcome ? `${label}: ${event.outcome}` : label, { warning: Boolean(event.outcome) });
    }
  }

  refused({ type, name }, reason) {
    if (type === "save") this.#programme.say(reason);
    else if (type === "control" && this.#show.desk) this.mark({ type, name, value: null, time: 0, outcome: reason });
    else notify(reason, { warning: true });
  }

  saved(message) {
    this.#programme.saved(message);
  }

  #keep(event) {
    const { marks } = this.#show;
    const control = event.type === "control" && this.#show.control(event.name);
    const mark = { ...event, label: control ? this.#describe(control, event) : event.name };
    const last = marks.at(-1);
    const dragged = control?.kind === "number" && last?.name === mark.name && last.target === mark.target;
    if (dragged && mark.time < last.time + DRAG) marks.pop();
    else if (control && last?.type === "control" && last.known_at === mark.known_at && !mark.outcome && !last.outcome) {
      mark.label = `${marks.pop().label}, ${mark.label}`; // one press may change another control too
    }
    marks.push(mark);
    return mark;
  }

  #describe(control, { name, value, target }) {
    if (name === "mute") {
      const agent = this.#show.state?.members.find((member) => member.number === value);
      return `${agent?.muted ? "Unmute" : "Mute"} ${agent?.name ?? value}`;
    }
    const sounding = value === null || control.kind === "trigger" ? null : this.#steering.sounding(name, value);
    return [title(name), target, sounding !== null && reading(control, sounding)].filter(Boolean).join(" ");
  }
}
