// The last minute drifts across the sky, high calls above low: a solo is a star, and a clash a jagged streak.

import { CLASH, clamp, colourOf, diamond, disc, halo, line, mix, noise, shade, stroke } from "./paint.js";

const SECONDS = { least: 24, most: 64, pixelsEach: 28 };
const RISE = 0.35; // seconds in which a mark appears
const MOST_KINKS = 14;

export function drawSky(pen, show, { left, right, top, bottom, unit }) {
  const seconds = clamp((right - left) / SECONDS.pixelsEach, SECONDS.least, SECONDS.most);
  const registers = Object.values(show.piece.choirs).flat();
  const [low, high] = [Math.min(...registers) - 1, Math.max(...registers) + 1];
  const heightOf = ({ pitch }) => mix(bottom, top, clamp(((pitch ?? low) - low) / (high - low)));
  const steps = show.since(seconds);
  const crowding = clamp(Math.sqrt((right - left) / unit / 7 / (steps.length + 1)), 0.5, 1);
  const lastOf = new Map();
  for (const step of steps) {
    const age = Math.max(show.now - step.time, 0);
    const x = mix(right, left, age / seconds);
    const alpha = clamp(age / RISE) * clamp((1 - age / seconds) * 8) * mix(1, 0.75, age / seconds);
    const [call] = step.calls;
    pen.beginPath();
    if (step.clash) {
      const heights = step.calls.map(heightOf);
      const [from, to] = [Math.min(...heights) - 4 * unit, Math.max(...heights) + 4 * unit];
      const kinks = Math.ceil(clamp((to - from) / (16 * unit), 3, MOST_KINKS));
      const sway = (kink) => (kink % 2 ? 2.4 : -2.4) * unit * (1 + 0.7 * noise(step.time + kink));
      line(
        pen,
        Array.from({ length: kinks + 1 }, (_, kink) => [x + sway(kink), mix(from, to, kink / kinks)]),
      );
      stroke(pen, CLASH, alpha * 0.8 * crowding, 1.4 * unit);
      lastOf.delete(step.choir);
      continue;
    }
    const [y, colour] = [heightOf(call), colourOf(show, call)];
    const radius = (1.1 + 2.2 * call.strength) * unit * crowding;
    const last = lastOf.get(step.choir);
    if (last && x - last[0] < 60 * unit) {
      line(pen, [last, [x, y]]);
      stroke(pen, colour, alpha * 0.17 * crowding, unit);
      pen.beginPath();
    }
    lastOf.set(step.choir, [x, y]);
    (call.human ? diamond : disc)(pen, x, y, call.human ? 3.6 * unit : radius);
    shade(pen, colour, alpha);
    halo(
      pen,
      colour,
      alpha * 0.5 * Math.max(2 * crowding - 1.2, Math.exp(-age)),
      x,
      y,
      radius * (5 + 9 * Math.exp(-age)),
    );
  }
}
