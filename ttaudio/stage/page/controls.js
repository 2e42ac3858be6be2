// Buttons, sliders and keys, made from the table of controls that the server sends.

import { element, isTyping, setText } from "./dom.js";
import { slider } from "./slider.js";
import { view } from "./view.js";
import { reading, title } from "./words.js";

/** Each maker returns the node, and the function that brings it up to date. */
export const MAKERS = {
  trigger({ name, about, keys }, steering) {
    const onclick = () => steering.press(name);
    const label = element("span", {}, title(name));
    return { node: element("button", { name, title: about, onclick }, label, shortcut(keys)), label, update() {} };
  },

  switch({ name, about, keys }, steering, target = null) {
    const onclick = () => steering.press(name, null, target);
    const label = target === null ? [title(name), shortcut(keys)] : [target];
    const node = element("button", { name, title: about, className: "switch", onclick }, ...label);
    if (target !== null) node.ariaLabel = `${about}: ${target}`;
    return { node, update: () => (node.ariaPressed = Boolean(steering.value(name, target))) };
  },

  number(control, steering, target = null) {
    const { name, about, keys, low: min, high: max, step } = control;
    const ariaLabel = target === null ? about : `${about}: ${target}`;
    const { input, track } = slider({ name, min, max, step, ariaLabel }, (to) => steering.move(control, to, target));
    const shown = element("span", { className: "reading" });
    const label = target === null ? [element("span", {}, title(name), shortcut(keys))] : [];
    const update = () => {
      const value = steering.value(name, target);
      input.disabled = value === undefined;
      if (input.disabled) return;
      input.value = value;
      setText(shown, (input.ariaValueText = reading(control, value)));
    };
    return { node: element("div", { title: about, className: "number" }, ...label, track, shown), update };
  },

  choice(control, steering, target) {
    const { name, about, choices } = control;
    const options = choices.map((choice) => element("option", {}, choice));
    const node = element("select", { name, title: about, ariaLabel: `${about}: ${target}` }, ...options);
    node.onchange = () => steering.choose(control, node.value, target);
    let shown; // it is set only on a change, or it would undo a choice that is being made in its open list
    const update = () => {
      const value = steering.value(name, target);
      if (value !== shown) node.value = shown = value;
    };
    return { node, update };
  },
};

/** The terminal's keys. Space pauses wherever the focus is, so only Enter presses a button. */
export function obeyKeys(show, steering) {
  const isOurs = (event) => view() === "desk" && show.state && !isTyping(event) && event.key.length === 1;
  addEventListener("keyup", (event) => isOurs(event) && event.key === " " && event.preventDefault());
  addEventListener("keydown", (event) => {
    if (!isOurs(event)) return;
    if (/^Digit/.test(event.code) && !event.shiftKey) return; // a pad, whatever the layout prints there
    const control = show.desk.controls.find(({ keys }) => keys.includes(event.key));
    if (!control) return;
    event.preventDefault();
    const { name, kind, keys, step } = control;
    if (kind !== "number") return void (event.repeat || steering.press(name));
    const value = steering.value(name) + (event.key === keys[0] ? -step : step);
    if (Number.isFinite(value)) steering.move(control, value);
  });
}

const shortcut = (keys) => element("kbd", { ariaHidden: true }, keys === " " ? "space" : [...keys].join(" "));
