// Reads and works the controls. Tempo and key are shown and set as they sound, with the section's share included.

import { byId, setText } from "./dom.js";
import { notify } from "./notice.js";
import { clamp } from "./paint.js";

const TRUST_MS = 600; // a value just set stands until the engine has had time to report it
const SEND_MS = 40; // a dragged slider is sent this often
const ON_A_CHOIR = { choir_level: "level", choir_mute: "mute", manner: "manner" };
// What cannot be undone is asked about first: the question, and the button that says yes.
const QUESTIONS = {
  end: ({ gallery }) => [
    `End the piece? ${gallery ? "It then begins again." : "ttaudio then quits."}`,
    "End the piece",
  ],
  forget_tunes: () => ["Forget every tune that people have played? They cannot be brought back.", "Forget them"],
};

export class Steering {
  #show;
  #link;
  #set = new Map();
  #unsent = new Map();

  constructor(show, link) {
    [this.#show, this.#link] = [show, link];
  }

  /** Undefined until an engine has reported it. */
  value(name, target = null) {
    const set = this.#set.get(`${name} ${target}`);
    if (set && performance.now() < set.at + TRUST_MS) return set.value;
    const { controls, sounding, desks } = this.#show.state;
    if (target !== null) return desks?.[target]?.[ON_A_CHOIR[name]];
    return sounding?.[name] ?? controls[name];
  }

  press(name, value = null, target = null) {
    if (!QUESTIONS[name]) return this.#send(name, value, target);
    const dialog = byId("question");
    const [question, yes] = QUESTIONS[name](this.#show);
    setText(dialog.querySelector("p"), question);
    setText(dialog.querySelector(".grave"), yes);
    dialog.returnValue = "";
    dialog.onclose = () => dialog.returnValue && this.#send(name, value, target);
    if (!dialog.open) dialog.showModal();
  }

  choose({ name, choices }, choice, target) {
    this.#set.set(`${name} ${target}`, { value: choice, at: performance.now() });
    this.#send(name, choices.indexOf(choice), target);
  }

  move({ name, low, high }, wanted, target = null) {
    const [key, value] = [`${name} ${target}`, clamp(wanted, low, high)];
    this.#set.set(key, { value, at: performance.now() });
    if (!this.#unsent.has(key)) {
      setTimeout(() => {
        this.#send(name, this.sounding(name, this.#unsent.get(key), -1), target);
        this.#unsent.delete(key);
      }, SEND_MS);
    }
    this.#unsent.set(key, value);
  }

  /** How a control's value sounds in this section. With a `way` of -1, the value that would sound so. */
  sounding(name, value, way = 1) {
    const { controls, sounding } = this.#show.state ?? {};
    if (name === "tempo" && sounding) return value * (sounding.tempo / controls.tempo) ** way;
    if (name === "key" && sounding) return (value + way * (sounding.key - controls.key) + 12) % 12;
    return value;
  }

  #send(name, value, target) {
    if (this.#link.send("control", { name, value, target })) return;
    notify(`That press was lost. ${this.#show.lost?.reason ?? ""}`, { lasting: true, warning: true });
  }
}
