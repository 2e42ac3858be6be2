// The audience's view: a pond at night. Its horizon warms as the members learn to take turns.

import { orderOf } from "./caption.js";
import { byId } from "./dom.js";
import { Lights } from "./lights.js";
import { blank, clamp, mix } from "./paint.js";
import { Pond } from "./pond.js";
import { drawShore } from "./shore.js";
import { drawSky } from "./sky.js";

const HORIZON = 0.37; // of the height, as in stage.css
const DAWN_SECONDS = 4;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** What every size is a multiple of: 1 on a full-HD projector. */
const unitOf = (width, height) => Math.max(Math.min(width / 1500, height / 1080), 0.62);

export class Stage {
  #lights = new Lights();
  #dawn = null;

  constructor() {
    const shore = byId("shore");
    new ResizeObserver(() => drawShore(shore, HORIZON, unitOf(shore.clientWidth, shore.clientHeight))).observe(shore);
  }

  draw(show, elapsed) {
    const { pen, width, height } = blank(byId("scene"));
    const unit = unitOf(width, height);
    const words = byId("caption").getBoundingClientRect().top;
    const [far, near] = [HORIZON * height + 78 * unit, words - 36 * unit];
    const across = Math.min(0.41 * width, 0.72 * height);
    const up = clamp((near - far) / 2.1, 0.15 * across, 0.95 * across);
    const pond = new Pond({ x: width / 2, y: (far + near) / 2, across, up, unit }, stillness.matches);
    pen.globalCompositeOperation = "lighter";
    drawSky(pen, show, { left: 0, right: 0.955 * width, top: 0.1 * height, bottom: (HORIZON - 0.07) * height, unit });
    this.#lights.update(show, pond, elapsed);
    pond.draw(pen, show, this.#lights);
    this.#lights.draw(pen, show, pond);
    this.#light(show.status.open ? orderOf(show) : 0, elapsed);
  }

  #light(order, elapsed) {
    const wanted = order === null ? (this.#dawn ?? 0) : order ** 2;
    this.#dawn = mix(this.#dawn ?? wanted, wanted, 1 - Math.exp(-elapsed / DAWN_SECONDS));
    byId("dawn").style.opacity = this.#dawn.toFixed(2);
  }
}
