// The last minute drifts across the sky, high calls above low: a solo is a star, and a clash a jagged streak.
// The past cannot change, so it is painted once, on narrow tiles. Only the newest marks are drawn in every frame.

import { halo } from "./glow.js";
import {
  CLASH,
  PERSON,
  clamp,
  colourOf,
  diamond,
  disc,
  line,
  mix,
  noise,
  shade,
  sheet,
  stamp,
  stroke,
} from "./paint.js";

export const LONGEST_SKY = 64; // seconds
const SHORTEST_SKY = 24;
const PIXELS_A_SECOND = 30;
const RISE = 0.35; // seconds in which a mark appears
const AFTERGLOW = 3; // seconds
const NEIGHBOURHOOD = 8; // seconds before a mark in which others crowd it
const MOST_KINKS = 14;
const TILE = 32; // pixels wide
const LONGEST_LINK = 70; // units, as is the next
const OVERHANG = 16; // how far a mark reaches from its middle

export class Sky {
  #tiles = new Map();
  #subject = {};

  constructor({ right, top, bottom, unit, pixel }) {
    const seconds = clamp(right / PIXELS_A_SECOND, SHORTEST_SKY, LONGEST_SKY);
    Object.assign(this, { right, top, bottom, unit, pixel, speed: right / seconds, tile: TILE * pixel });
  }

  draw(pen, show) {
    const { right, speed, tile, unit, pixel } = this;
    this.#follow(show);
    // Places are measured along the whole performance. The screen's left edge is at `left`, on a whole pixel.
    const left = Math.round((show.now * speed - right) / pixel) * pixel;
    const first = Math.floor(left / tile);
    const known = Math.min(show.now, show.state.time); // after a stall, events may still be on their way
    const unfinished = Math.max(Math.floor(((known - RISE) * speed - LONGEST_LINK * unit) / tile), first);
    for (const index of this.#tiles.keys()) if (index < first || index >= unfinished) this.#tiles.delete(index);
    for (let index = first; index < unfinished; index++) {
      if (!this.#tiles.has(index)) this.#tiles.set(index, this.#painted(show, index * tile));
      const x = index * tile - left;
      stamp(pen, this.#tiles.get(index), x, this.top - OVERHANG * unit, this.#fading(x));
    }
    pen.save();
    pen.beginPath();
    pen.rect(unfinished * tile - left, 0, pen.canvas.width * pixel, pen.canvas.height * pixel);
    pen.clip();
    this.#marks(pen, show, left, unfinished * tile, Infinity);
    pen.restore();
    for (const { time, clash, calls } of show.since(AFTERGLOW)) {
      const [age, [call]] = [show.now - time, calls];
      const alpha = 0.6 * clamp(age / RISE) * (1 - age / AFTERGLOW) ** 2;
      if (!clash) halo(pen, colourOf(show, call), alpha, time * speed - left, this.#heightOf(call), 26 * unit);
    }
  }

  /** Starts afresh for another connection or piece. */
  #follow({ steps, piece }) {
    const choirs = JSON.stringify(piece.choirs);
    if (steps === this.#subject.steps && choirs === this.#subject.choirs) return;
    const registers = Object.values(piece.choirs).flat();
    this.#subject = { steps, choirs, low: Math.min(...registers) - 1, high: Math.max(...registers) + 1 };
    this.#tiles.clear();
  }

  /** A tile has faded away by the time that it has left the screen. */
  #fading(x) {
    const leaving = clamp((x + this.tile) / Math.max(this.right / 7, 3 * this.tile));
    return leaving * Math.min(0.85 + (0.2 * x) / this.right, 1);
  }

  #heightOf({ pitch }) {
    const { low, high } = this.#subject;
    return mix(this.bottom, this.top, clamp(((pitch ?? low) - low) / (high - low)));
  }

  #painted(show, from) {
    const { top, bottom, unit, pixel, tile } = this;
    const pen = sheet(tile, bottom - top + 2 * OVERHANG * unit, { pixel });
    pen.translate(0, -Math.round((top - OVERHANG * unit) / pixel) * pixel);
    this.#marks(pen, show, from, from, from + tile);
    return pen.canvas.transferToImageBitmap();
  }

  /** Draws every mark that touches the places `from` to `to`, with the place `left` at the pen's origin. */
  #marks(pen, show, left, from, to) {
    const { speed, unit } = this;
    const link = LONGEST_LINK * unit;
    const steps = show.since(show.now - (from - link) / speed + NEIGHBOURHOOD);
    const lastOf = new Map();
    let neighbour = 0;
    for (const [index, step] of steps.entries()) {
      const place = step.time * speed;
      if (place > to + link) break;
      while (steps[neighbour].time < step.time - NEIGHBOURHOOD) neighbour++;
      const [point, last] = [[place - left, this.#heightOf(step.calls[0])], lastOf.get(step.choir)];
      lastOf.set(step.choir, step.clash ? null : point);
      if (place < from - OVERHANG * unit) continue;
      const room = clamp(Math.sqrt((NEIGHBOURHOOD * speed) / unit / 7 / (index - neighbour + 1)), 0.62, 1);
      const alpha = clamp((show.now - step.time) / RISE);
      if (step.clash) this.#streak(pen, step, point[0], alpha * room);
      else this.#star(pen, show, step.calls[0], point, last && point[0] - last[0] < link && last, alpha, room);
    }
  }

  #streak(pen, { time, calls }, x, alpha) {
    const { unit } = this;
    const heights = calls.map((call) => this.#heightOf(call));
    const [from, to] = [Math.min(...heights) - 6 * unit, Math.max(...heights) + 6 * unit];
    const kinks = Math.ceil(clamp((to - from) / (16 * unit), 3, MOST_KINKS));
    const sway = (kink) => (kink % 2 ? 2.4 : -2.4) * unit * (1 + 0.7 * noise(time + kink));
    pen.beginPath();
    line(
      pen,
      Array.from({ length: kinks + 1 }, (_, kink) => [x + sway(kink), mix(from, to, kink / kinks)]),
    );
    stroke(pen, CLASH, alpha * 0.8, 1.4 * unit);
  }

  #star(pen, show, call, point, linked, alpha, room) {
    const { unit } = this;
    const colour = colourOf(show, call);
    const radius = call.human ? 3.6 * unit : Math.max((1.1 + 2.2 * call.strength) * unit * room, 1.1);
    if (linked) {
      pen.beginPath();
      line(pen, [linked, point]);
      stroke(pen, colour, alpha * 0.24 * room, Math.max(unit, 0.9));
    }
    halo(pen, colour, alpha * 0.5 * room, ...point, 5 * radius);
    pen.beginPath();
    (call.human ? diamond : disc)(pen, ...point, radius);
    shade(pen, colour, alpha);
    if (!show.isBorrowed(call)) return;
    pen.beginPath();
    diamond(pen, ...point, radius + 3 * unit);
    stroke(pen, PERSON, alpha * 0.7, unit);
  }
}
