// Pads and the computer's keys, which play as a human member.

import { byId, element, fill, isTyping, setText } from "./dom.js";
import { view } from "./view.js";

const HOME_ROW = "ASDFGHJK"; // on the desk these letters are controls, and only the digits play
const PARTIALS = [0, 1, 0.28, 0.1, 0.04];
const LOUDNESS = 0.16;

export class Pads {
  #held = new Map(); // by pad: its voice, and the fingers and keys that hold it
  #parts;

  constructor(show, link, speaker, onPress) {
    this.#parts = { show, link, speaker, onPress };
    addEventListener("keydown", (event) => {
      const pad = isTyping(event) || event.repeat ? -1 : padFor(event);
      if (pad >= 0) this.#press(pad, event.code);
    });
    addEventListener("keyup", ({ code }) => this.#lift(code));
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, ({ pointerId }) => this.#lift(pointerId));
    addEventListener("blur", () => this.#lift());
    byId("join").onclick = () => this.open(byId("pads").hidden);
  }

  update() {
    const { show } = this.#parts;
    fill(byId("pads"), [...show.pads.keys()], (pad) => this.#button(pad));
    show.pads.forEach((note, pad) => {
      const [name, shortcut] = byId("pads").children[pad].children;
      setText(name, note.name);
      setText(shortcut, view() === "desk" ? `${pad + 1}` : HOME_ROW[pad]);
    });
  }

  open(open) {
    byId("pads").hidden = !open;
    byId("join").ariaPressed = open;
  }

  #button(pad) {
    const button = element("button", {}, element("span"), element("kbd"));
    button.onpointerdown = ({ pointerId }) => this.#press(pad, pointerId);
    button.oncontextmenu = (event) => event.preventDefault(); // a long touch is a long note
    button.onkeydown = ({ code, repeat }) => void (code === "Enter" && !repeat && this.#press(pad, code));
    return button;
  }

  #press(pad, holder) {
    const { show, link, speaker, onPress } = this.#parts;
    const note = show.pads[pad];
    if (!note) return;
    if (!this.#held.has(pad)) {
      link.send("pad", { pad, down: true });
      const voice = show.piece.voiced ? null : sing(speaker, note.pitch);
      this.#held.set(pad, { voice, holders: new Set() });
      byId("pads").children[pad]?.classList.add("held");
      this.open(true);
      onPress();
    }
    this.#held.get(pad).holders.add(holder);
  }

  /** With no holder, everything is let go. */
  #lift(holder) {
    for (const [pad, { voice, holders }] of this.#held) {
      holders.delete(holder);
      if (holders.size && holder !== undefined) continue;
      this.#parts.link.send("pad", { pad, down: false });
      voice?.stop();
      this.#held.delete(pad);
      byId("pads").children[pad]?.classList.remove("held");
    }
  }
}

/** By the key's place, so that it works on any layout. */
function padFor({ code, shiftKey }) {
  if (shiftKey) return -1;
  if (/^Digit\d$/.test(code)) return Number(code.at(-1)) - 1;
  return view() !== "desk" && /^Key.$/.test(code) ? HOME_ROW.indexOf(code.at(-1)) : -1;
}

/** A soft tone from this browser, for presets that give a person's notes no voice. */
function sing(speaker, pitch) {
  const context = speaker.wake();
  const periodicWave = new PeriodicWave(context, { imag: PARTIALS });
  const tone = new OscillatorNode(context, { periodicWave, frequency: 440 * 2 ** ((pitch - 69) / 12) });
  const level = new GainNode(context, { gain: 0 });
  const began = context.currentTime;
  tone.connect(level).connect(speaker.output);
  level.gain.setTargetAtTime(LOUDNESS, began, 0.006);
  level.gain.setTargetAtTime(LOUDNESS / 2, began + 0.03, 0.3);
  tone.start();
  return {
    stop() {
      const end = Math.max(context.currentTime, began + 0.08);
      level.gain.setTargetAtTime(0, end, 0.09);
      tone.stop(end + 1);
    },
  };
}
