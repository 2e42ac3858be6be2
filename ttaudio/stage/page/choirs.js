// A strip for each choir: its mute, level and manner, and a mute button for each agent, in the order of their lanes.

import { MAKERS } from "./controls.js";
import { byId, element, fill } from "./dom.js";
import { colourOf } from "./paint.js";

const STRIP = ["choir_mute", "choir_level", "manner"];

export class Choirs {
  pointed = null; // the agent whose button is under the pointer or has the focus, for the timeline to pick out
  #show;
  #steering;
  #updates = [];

  constructor(show, steering) {
    [this.#show, this.#steering] = [show, steering];
  }

  update() {
    fill(byId("choirs"), Object.keys(this.#show.piece.choirs), (choir, index) => {
      if (!index) this.#updates = [];
      return this.#strip(choir);
    });
    for (const update of this.#updates) update();
  }

  #strip(choir) {
    const parts = STRIP.map((name) => this.#show.control(name)).map((control) =>
      MAKERS[control.kind](control, this.#steering, choir),
    );
    const agents = element("div", { className: "agents", role: "group", ariaLabel: `Mute an agent of ${choir}` });
    this.#updates.push(...parts.map(({ update }) => update), () => this.#list(agents, choir));
    const strip = element("div", { className: "strip" }, ...parts.map(({ node }) => node), agents);
    strip.style.setProperty("--gold", colourOf(this.#show, { choir }));
    return strip;
  }

  #list(group, choir) {
    const agents = this.#show.agentsOf(choir);
    fill(
      group,
      agents.map(({ number, name }) => [number, name]),
      ([number, name]) => {
        const button = element("button", { name: "mute", title: name, ariaLabel: `Mute ${name}` }, number);
        button.onclick = () => this.#steering.press("mute", number);
        button.onpointerenter = button.onfocus = () => (this.pointed = name);
        button.onpointerleave = button.onblur = () => (this.pointed = null);
        return button;
      },
    );
    agents.forEach((agent, index) => (group.children[index].ariaPressed = agent.muted));
  }
}
