// The sky and the water, between night and dawn. Both are painted once, and blended again only when the light changes.

import { sheet, stamp } from "./paint.js";
import { drawShore } from "./shore.js";

export const HORIZON = 0.37; // of the height, as in stage.css
const SHADES = 64;

// `wash` runs from the top to the bottom, and changes abruptly at the horizon. Each glow is an ellipse there, in shares
// of the width and the height.
const LEVELS = [0, 0.22, HORIZON, HORIZON, 0.47, 0.58, 1];
const FALLOFF = [0, 0.35, 0.7, 1];
const NIGHT = {
  wash: ["#03050d", "#090c20", "#251b3b", "#17132b", "#0b0b1e", "#070917", "#03050c"],
  glows: [{ x: 0.5, across: 0.7, up: 0.2, colours: ["#8a35584f", "#7b30532e", "#6a2a4d12", "#6a2a4d00"] }],
};
const DAWN = {
  wash: ["#030814", "#07162a", "#173c56", "#102d44", "#091d31", "#061322", "#03070f"],
  glows: [
    { x: 0.5, across: 0.75, up: 0.26, colours: ["#2f8a9438", "#2f8a9420", "#2f8a940c", "#2f8a9400"] },
    { x: 0.52, across: 0.42, up: 0.09, colours: ["#ffb46b8c", "#f0a87036", "#f0a8700d", "#f0a87000"] },
  ],
};

export class Backdrop {
  #night;
  #dawn;
  #blend;
  #shade = null;

  constructor(size) {
    [this.#night, this.#dawn] = [NIGHT, DAWN].map((hour) => painted(hour, size));
    this.#blend = sheet(this.#night.width, this.#night.height, { alpha: false });
  }

  /** Covers the whole canvas. `dawn` is from 0 to 1. */
  draw(pen, dawn) {
    const shade = Math.round(dawn * SHADES) / SHADES;
    if (shade !== this.#shade) {
      stamp(this.#blend, this.#night, 0, 0);
      stamp(this.#blend, this.#dawn, 0, 0, (this.#shade = shade));
    }
    stamp(pen, this.#blend.canvas, 0, 0);
  }
}

function painted({ wash, glows }, { width, height, unit, pixel }) {
  const pen = sheet(width, height, { pixel, alpha: false });
  const cover = (gradient, stops, colours, ...box) => {
    stops.forEach((stop, index) => gradient.addColorStop(stop, colours[index]));
    Object.assign(pen, { fillStyle: gradient }).fillRect(...box);
  };
  cover(pen.createLinearGradient(0, 0, 0, height), LEVELS, wash, 0, 0, width + 1, height + 1);
  for (const { x, across, up, colours } of glows) {
    pen.save();
    pen.transform(across * width, 0, 0, up * height, x * width, HORIZON * height);
    cover(pen.createRadialGradient(0, 0, 0, 0, 0, 1), FALLOFF, colours, -1, -1, 2, 2);
    pen.restore();
  }
  drawShore(pen, width, HORIZON * height, unit);
  return pen.canvas.transferToImageBitmap();
}
