// What is playing and what comes next: the sections, the pieces, and saving one of your own.

import { byId, element, fill, setText } from "./dom.js";
import { duration } from "./words.js";

export class Programme {
  #show;
  #steering;
  #justSaved = null;

  constructor(show, link, steering) {
    [this.#show, this.#steering] = [show, steering];
    byId("pieces").onsubmit = (event) => {
      event.preventDefault();
      steering.press("piece", null, event.target.elements[0].value);
    };
    const [field, button] = byId("save").elements;
    field.oninput = () => (button.disabled = !field.value.trim());
    field.addEventListener("keydown", ({ key }) => key === "Escape" && field.blur());
    // The field is emptied and left, so that a second click saves nothing and the keys steer again.
    byId("save").onsubmit = (event) => {
      event.preventDefault();
      if (!link.send("save", { name: field.value })) return this.say("Not saved, because ttaudio is not answering.");
      document.activeElement.blur();
      [field.value, button.disabled] = ["", true];
    };
  }

  saved({ name, path }) {
    this.#justSaved = name;
    this.say(`Saved as ${path}. To play it: ttaudio play ${name}`);
  }

  say(text) {
    setText(byId("saved"), text);
  }

  /** `labels` are those of the buttons for the next piece, the next section and the end. */
  update(labels) {
    const { status, state } = this.#show;
    this.#sections();
    this.#pieces();
    setText(labels.section, "Next section");
    setText(labels.next, `Next: ${status.next}`);
    setText(labels.end, state.ending ? "Ending…" : "End…");
  }

  #sections() {
    const { sections = [], section_number: playing, next_section: name, section_left: left } = this.#show.state;
    fill(byId("sections"), sections, (section) =>
      element("button", { onclick: () => this.#steering.press("section", null, section) }, section, element("small")),
    );
    const later = sections.indexOf(name, playing + 1); // a name may be used twice
    const next = later < 0 ? sections.indexOf(name) : later;
    [...byId("sections").children].forEach((button, number) => {
      button.ariaCurrent = number === playing;
      const countdown = number === playing && left !== null && duration(Math.max(Math.ceil(left), 0));
      setText(button.lastChild, countdown || (number === next ? "next" : ""));
    });
  }

  #pieces() {
    const { pieces } = this.#show;
    const [list] = byId("pieces").elements;
    const chosen = pieces.includes(this.#justSaved) ? this.#justSaved : list.value;
    fill(list, pieces, (name) => element("option", { value: name, selected: name === chosen }, name));
    if (chosen === this.#justSaved) this.#justSaved = null;
  }
}
