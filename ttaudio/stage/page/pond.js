// The water, seen from its shore: ripples for calls, threads for turns handed on, and cracks for clashes.

import { halo } from "./glow.js";
import { CLASH, TAU, clamp, colourOf, line, mix, noise, shade, stroke } from "./paint.js";
import { strength } from "./weave.js";

const PERSPECTIVE = 0.2;
const RIPPLE_SECONDS = 3.2;
const MOST_RIPPLES = 48;
const CRACK_SECONDS = 6;
const MOST_CRACKS = 90;
const FLIGHT = 0.16; // seconds in which a spark crosses to the new caller
const TRAIL = 1.1;
const JAGS = 36;
const STEEPEST = 0.45; // on a tall screen the ring opens out, but the water still lies flat

export class Pond {
  /** `box` is where the ring of members should lie. With `still`, nothing travels. */
  constructor({ x, y, across, up, unit }, still) {
    Object.assign(this, { x, y, across, up, unit, still, tilt: Math.min(up / across, STEEPEST), hover: 24 * unit });
  }

  /** A place on the stage, as x and y on the screen and how large things look there. */
  project(right, front) {
    const scale = 1 / (1 + PERSPECTIVE * front);
    return [this.x + this.across * right * scale, this.y - this.up * (front * scale + PERSPECTIVE), scale];
  }

  draw(pen, show, lights) {
    if (!this.still) this.#ripples(pen, show, lights);
    this.#cracks(pen, show, lights);
    this.#threads(pen, show, lights);
    if (!this.still) this.#sparks(pen, show, lights);
  }

  #ripples(pen, show, lights) {
    const calls = show.since(RIPPLE_SECONDS).flatMap((step) => step.calls.slice(0, 3));
    calls.slice(-MOST_RIPPLES).forEach((call, index, drawn) => {
      const light = lights.get(call.member);
      if (!light) return;
      const kept = clamp((MOST_RIPPLES - drawn.length + index) / 16); // the oldest fade to make room
      for (let ring = 0; ring < (call.clash ? 1 : 3); ring++) {
        const age = (show.now - call.time - 0.17 * ring) / (call.clash ? RIPPLE_SECONDS / 2 : RIPPLE_SECONDS - 0.4);
        if (age <= 0 || age >= 1) continue;
        const radius =
          lights.room ** 0.7 * (0.02 + (call.clash ? 0.17 : 0.2 + 0.22 * call.strength) * (1 - (1 - age) ** 2.2));
        const alpha = kept * clamp(age * 25) * (1 - age) ** 2 * 0.72 * 0.55 ** ring;
        pen.beginPath();
        this.#ring(pen, light, radius, call.clash ? call.time + call.number : null);
        stroke(
          pen,
          call.clash ? CLASH : colourOf(show, call),
          alpha,
          mix(2.2, 1, clamp(2 * age)) * this.unit * lights.room ** 0.7 * light.scale,
        );
      }
    });
  }

  /** A ripple: round, or with a seed jagged. */
  #ring(pen, { x, water, scale }, radius, seed) {
    const [across, up] = [radius * this.across * scale, radius * this.across * this.tilt * scale ** 2];
    if (seed === null) return pen.ellipse(x, water, across, up, 0, 0, TAU);
    const corners = Array.from({ length: JAGS + 1 }, (_, corner) => {
      const out = 1 + (corner % 2 ? 0.1 : -0.1) * (1 + noise(seed + (corner % JAGS)));
      return [x + across * out * Math.cos((TAU * corner) / JAGS), water + up * out * Math.sin((TAU * corner) / JAGS)];
    });
    line(pen, corners);
  }

  #cracks(pen, show, lights) {
    const cracks = show.since(CRACK_SECONDS).flatMap(({ time, calls }) => {
      const skip = Math.floor(Math.abs(noise(time)) * Math.max(calls.length - 6, 0));
      const ends = calls.slice(skip, skip + 6).flatMap((call) => lights.get(call.member) ?? []);
      return ends.slice(1).map((to, index) => ({ time, from: ends[index], to }));
    });
    cracks.slice(-MOST_CRACKS).forEach(({ time, from, to }, index, drawn) => {
      const age = show.now - time;
      const kept = clamp((MOST_CRACKS - drawn.length + index) / 30);
      const alpha = clamp(age / 0.15) * (0.45 * (1 - age / CRACK_SECONDS) + 0.4 * Math.exp(-age / 0.6));
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const [length, kinks] = [Math.hypot(dx, dy) || 1, Math.ceil(3 + Math.hypot(dx, dy) / (34 * this.unit))];
      let drift = 0;
      const points = Array.from({ length: kinks + 1 }, (_, kink) => {
        drift = 0.8 * drift + 20 * this.unit * noise(time + kink * 1.3 + from.place[0] * 7);
        const aside = (drift * Math.sin((Math.PI * kink) / kinks) ** 0.5 || 0) / length;
        return [from.x + (dx * kink) / kinks - dy * aside, from.y + (dy * kink) / kinks + dx * aside];
      });
      pen.beginPath();
      line(pen, points);
      stroke(pen, CLASH, kept * alpha * Math.min(from.shown, to.shown), 1.6 * this.unit * lights.room ** 0.5);
    });
  }

  #threads(pen, show, lights) {
    for (const thread of show.weave.threads) {
      const [from, to] = [lights.get(thread.from), lights.get(thread.to)];
      if (!from || !to) continue;
      const weight = mix(thread.before, strength(thread, show.now), clamp((show.now - thread.time) / TRAIL));
      const alpha = Math.min(weight, strength(thread, show.now)) * Math.min(from.shown, to.shown);
      const [start, bend, end] = this.arc(from, to, 0, 1);
      pen.beginPath();
      pen.moveTo(...start);
      pen.quadraticCurveTo(...bend, ...end);
      stroke(pen, to.colour, alpha * 0.68, 1.8 * this.unit * lights.room ** 1.5);
    }
  }

  #sparks(pen, show, lights) {
    for (const { time, from: giver, calls } of show.since(TRAIL)) {
      const [from, to] = [lights.get(giver), lights.get(calls[0].member)];
      if (!from || !to) continue;
      const age = Math.max(show.now - time, 0);
      const [head, tail] = [1 - (1 - clamp(age / FLIGHT)) ** 2, 1 - (1 - age / TRAIL) ** 2.5];
      const [back, bend, front] = this.arc(from, to, tail, head);
      comet(pen, back, bend, front, 2.2 * this.unit * lights.room * (1 - age / TRAIL));
      shade(pen, to.colour, 1 - age / TRAIL);
      if (head < 1) halo(pen, to.colour, 0.9, ...front, 40 * this.unit * lights.room);
    }
  }

  /** Part of the thread between two lights, as its start, control point and end. It arches over the water. */
  arc(from, to, start, end) {
    const lift = 0.2 * Math.hypot(to.x - from.x, to.y - from.y) * (1 - this.tilt) * (from.x < to.x ? 1.25 : 0.85);
    // The parabola's blossom: at (t, t) it is a point of the curve, and at (s, t) the control point between two.
    const blossom = (s, t) => [
      mix(from.x, to.x, (s + t) / 2),
      mix(from.y, to.y, (s + t) / 2) - lift * (s + t - 2 * s * t),
    ];
    return [blossom(start, start), blossom(start, end), blossom(end, end)];
  }
}

/** Traces a curve that widens from nothing at the back. */
function comet(pen, back, bend, front, half) {
  const heading = Math.atan2(front[1] - back[1], front[0] - back[0]);
  const beside = ([x, y], out) => [x - out * Math.sin(heading), y + out * Math.cos(heading)];
  pen.beginPath();
  pen.moveTo(...back);
  pen.quadraticCurveTo(...beside(bend, half / 2), ...beside(front, half));
  pen.lineTo(...beside(front, -half));
  pen.quadraticCurveTo(...beside(bend, -half / 2), ...back);
}
