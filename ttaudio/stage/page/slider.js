// A slider that a scroll cannot move: a finger must travel along it, and then moves it from where it was.

import { element } from "./dom.js";
import { clamp } from "./paint.js";

const INTENT = 10; // pixels that a finger travels sideways before it counts
const THUMB = 16; // pixels

/** The range input, for keys and screen readers, inside the track that takes the pointer in its place. */
export function slider(properties, onMove) {
  const input = element("input", { type: "range", ...properties, oninput: () => onMove(input.valueAsNumber) });
  const track = element("span", { className: "track" }, input);
  const { min, max } = properties;
  let drag = null;
  const perPixel = () => (max - min) / (track.clientWidth - THUMB);
  const follow = ({ clientX }) => {
    input.value = clamp(drag.value + (clientX - drag.x) * perPixel(), min, max);
    if (input.valueAsNumber !== drag.sent) onMove((drag.sent = input.valueAsNumber));
  };
  track.onpointerdown = (event) => {
    if (input.disabled || event.button) return;
    track.setPointerCapture(event.pointerId);
    const { pointerId, clientX: x, clientY: y } = event;
    drag = { pointerId, x, y, value: input.valueAsNumber, sent: input.valueAsNumber, begun: false };
    if (event.pointerType !== "mouse") return;
    Object.assign(drag, { x: track.getBoundingClientRect().left + THUMB / 2, value: min, begun: true });
    follow(event);
  };
  track.onpointermove = (event) => {
    if (event.pointerId !== drag?.pointerId) return;
    if (drag.begun) return follow(event);
    const [across, down] = [Math.abs(event.clientX - drag.x), Math.abs(event.clientY - drag.y)];
    if (down > INTENT) drag = null;
    else if (across > INTENT) Object.assign(drag, { x: event.clientX, begun: true });
  };
  track.onlostpointercapture = () => (drag = null);
  return { input, track };
}
