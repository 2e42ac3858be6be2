// The audience's view: a pond at night. Its horizon warms as the members learn to take turns.

import { Backdrop, HORIZON } from "./backdrop.js";
import { orderOf } from "./caption.js";
import { byId } from "./dom.js";
import { forgetGlows } from "./glow.js";
import { Lights } from "./lights.js";
import { blank, clamp, mix } from "./paint.js";
import { Pond } from "./pond.js";
import { Sky } from "./sky.js";
import { drawTunes } from "./tunes.js";

const UNDER_HEADING = 12; // pixels
const DAWN_SECONDS = 4;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** What every size is a multiple of: 1 on a full-HD projector. */
const unitOf = (width, height) => Math.max(Math.min(width / 1500, height / 1080), 0.62);

export class Stage {
  #lights = new Lights();
  #dawn = null;
  #scenery = null;

  constructor() {
    // A graphics card that is reset loses every picture.
    byId("scene").oncontextrestored = () => {
      this.#scenery = null;
      forgetGlows();
    };
  }

  /** One opaque canvas, painted without blend modes: with no graphics card, layers and blending cost the most. */
  draw(show, elapsed) {
    const { pen, width, height } = blank(byId("scene"), { alpha: false });
    const unit = unitOf(width, height);
    const top = Math.max(0.1 * height, byId("heading").getBoundingClientRect().bottom + UNDER_HEADING);
    const { backdrop, sky } = this.#sceneryFor({ width, height, unit, pixel: pen.pixel, top });
    const words = byId("caption").getBoundingClientRect().top;
    const [far, near] = [HORIZON * height + 78 * unit, words - 36 * unit];
    const across = Math.min(0.41 * width, 0.72 * height);
    const up = clamp((near - far) / 2.1, 0.15 * across, 0.95 * across);
    const pond = new Pond({ x: width / 2, y: (far + near) / 2, across, up, unit }, stillness.matches);
    this.#light(show.status.open ? orderOf(show) : 0, elapsed);
    backdrop.draw(pen, this.#dawn);
    sky.draw(pen, show);
    this.#lights.update(show, pond, elapsed);
    pond.draw(pen, show, this.#lights);
    this.#lights.draw(pen, show, pond);
    drawTunes(pen, show, pond, this.#lights);
  }

  #sceneryFor(size) {
    const name = JSON.stringify(size);
    if (name !== this.#scenery?.name) {
      const band = { right: 0.955 * size.width, bottom: Math.max((HORIZON - 0.07) * size.height, size.top) };
      this.#scenery = { name, backdrop: new Backdrop(size), sky: new Sky({ ...size, ...band }) };
    }
    return this.#scenery;
  }

  #light(order, elapsed) {
    const wanted = order === null ? (this.#dawn ?? 0) : order ** 2;
    this.#dawn = mix(this.#dawn ?? wanted, wanted, 1 - Math.exp(-elapsed / DAWN_SECONDS));
  }
}
