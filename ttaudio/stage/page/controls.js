// The desk's controls and their keys, made from the table that the server sends.

import { byId, element, fill, isTyping, setText } from "./dom.js";
import { clamp } from "./paint.js";

const TRUST_MS = 600; // a value just set stands until the engine has had time to report it
const SEND_MS = 40; // a dragged slider is sent this often
const KINDS = ["trigger", "switch", "number", "agent"];

export class Controls {
  #show;
  #link;
  #updates = [];
  #set = new Map();
  #unsent = new Map();

  constructor(show, link) {
    [this.#show, this.#link] = [show, link];
    addEventListener("keydown", (event) => this.#key(event));
    byId("save").onsubmit = (event) => {
      event.preventDefault();
      link.send("save", { name: event.target.elements.preset.value });
    };
  }

  build() {
    const makers = { trigger: this.#button, switch: this.#button, number: this.#slider, agent: this.#agents };
    const groups = KINDS.map((kind) => this.#show.controls.filter((control) => control.kind === kind));
    fill(byId("controls"), groups, (controls, index) =>
      element(
        "div",
        { className: KINDS[index] },
        ...controls.map((control) => makers[control.kind].call(this, control)),
      ),
    );
  }

  update() {
    for (const update of this.#updates) update();
  }

  #value(name) {
    const set = this.#set.get(name);
    return set && performance.now() < set.at + TRUST_MS ? set.value : this.#show.state.controls[name];
  }

  #send(name, value = null) {
    this.#link.send("control", { name, value });
  }

  #move(name, value) {
    this.#set.set(name, { value, at: performance.now() });
    if (!this.#unsent.has(name)) {
      setTimeout(() => {
        this.#send(name, this.#unsent.get(name));
        this.#unsent.delete(name);
      }, SEND_MS);
    }
    this.#unsent.set(name, value);
  }

  #button({ name, kind, about, keys }) {
    const button = element(
      "button",
      { name, title: about, onclick: () => this.#send(name) },
      title(name),
      shortcut(keys),
    );
    if (kind === "switch") this.#updates.push(() => (button.ariaPressed = Boolean(this.#value(name))));
    return button;
  }

  #slider({ name, about, keys, low: min, high: max, step, unit }) {
    const slider = element("input", { type: "range", name, min, max, step, ariaLabel: about });
    const reading = element("span", { className: "reading" });
    slider.oninput = () => this.#move(name, slider.valueAsNumber);
    this.#updates.push(() => {
      const value = this.#value(name);
      slider.disabled = value === undefined; // no engine has reported yet
      if (slider.disabled) return;
      slider.value = value;
      slider.ariaValueText = name === "key" ? this.#show.keys[value] : `${Number(value.toFixed(1))} ${unit}`.trim();
      setText(reading, slider.ariaValueText);
    });
    return element("label", { title: about }, element("span", {}, title(name), shortcut(keys)), slider, reading);
  }

  #agents({ name, about }) {
    const buttons = element("div", { role: "group", ariaLabel: about });
    this.#updates.push(() => {
      const agents = this.#show.state.members.filter((member) => !member.human);
      fill(
        buttons,
        agents.map((agent) => [agent.number, agent.name]),
        ([number, member]) =>
          element(
            "button",
            { name, title: member, ariaLabel: `${name} ${member}`, onclick: () => this.#send(name, number) },
            number,
          ),
      );
      agents.forEach((agent, index) => (buttons.children[index].ariaPressed = agent.muted));
    });
    return element("div", { title: about }, element("span", {}, title(name)), buttons);
  }

  #key(event) {
    const pressesButton = event.key === " " && event.target.matches("button");
    if (document.body.dataset.view !== "desk" || isTyping(event) || pressesButton || event.key.length > 1) return;
    if (/^Digit/.test(event.code) && !event.shiftKey) return; // a pad, whatever the layout prints there
    const control = this.#show.controls.find(({ keys }) => keys.includes(event.key));
    if (!control) return;
    event.preventDefault();
    const { name, kind, keys, step, low, high } = control;
    if (kind !== "number") return void (event.repeat || this.#send(name));
    const value = this.#value(name) + (event.key === keys[0] ? -step : step);
    if (Number.isFinite(value)) this.#move(name, clamp(value, low, high));
  }
}

const title = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
const shortcut = (keys) => element("kbd", { ariaHidden: true }, keys === " " ? "space" : [...keys].join(" "));
