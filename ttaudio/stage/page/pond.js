// The water, seen from its shore: ripples for calls, threads for turns handed on, and cracks for clashes.

import { CLASH, TAU, clamp, colourOf, halo, line, mix, noise, stroke } from "./paint.js";
import { strength } from "./weave.js";

const PERSPECTIVE = 0.2;
const RIPPLE_SECONDS = 3.2;
const MOST_RIPPLES = 48;
const CRACK_SECONDS = 6;
const MOST_CRACKS = 90;
const FLIGHT = 0.16; // seconds in which a spark crosses to the new caller
const TRAIL = 1.1;
const JAGS = 36;

export class Pond {
  /** `box` is where the ring of members should lie. With `still`, nothing travels. */
  constructor({ x, y, across, up, unit }, still) {
    Object.assign(this, { x, y, across, up, unit, still, tilt: up / across, hover: 24 * unit });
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
        const alpha = kept * clamp(age * 25) * (1 - age) ** 2 * 0.62 * 0.55 ** ring;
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
    const [across, up] = [radius * this.across * scale, radius * this.up * scale ** 2];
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
      this.#arc(pen, from, to, 0, 1);
      stroke(pen, to.colour, alpha * 0.6, 1.8 * this.unit * lights.room ** 1.5);
    }
  }

  #sparks(pen, show, lights) {
    for (const { time, from: giver, calls } of show.since(TRAIL)) {
      const [from, to] = [lights.get(giver), lights.get(calls[0].member)];
      if (!from || !to) continue;
      const age = Math.max(show.now - time, 0);
      const [head, tail] = [1 - (1 - clamp(age / FLIGHT)) ** 2, 1 - (1 - age / TRAIL) ** 2.5];
      const [back, front] = this.#arc(pen, from, to, tail, head);
      const light = pen.createLinearGradient(...back, ...front);
      light.addColorStop(0, `${to.colour}00`);
      light.addColorStop(1, to.colour);
      stroke(pen, light, 1 - age / TRAIL, 4.5 * this.unit * lights.room * (1 - age / TRAIL));
      if (head < 1) halo(pen, to.colour, 0.9, ...front, 40 * this.unit * lights.room);
    }
  }

  /** Traces part of the thread between two lights, and returns that part's ends. It arches over the water. */
  #arc(pen, from, to, start, end) {
    const lift = 0.2 * Math.hypot(to.x - from.x, to.y - from.y) * (1 - this.tilt) * (from.x < to.x ? 1.25 : 0.85);
    // The parabola's blossom: at (t, t) it is a point of the curve, and at (s, t) the control point between two.
    const blossom = (s, t) => [
      mix(from.x, to.x, (s + t) / 2),
      mix(from.y, to.y, (s + t) / 2) - lift * (s + t - 2 * s * t),
    ];
    const ends = [blossom(start, start), blossom(end, end)];
    pen.beginPath();
    pen.moveTo(...ends[0]);
    pen.quadraticCurveTo(...blossom(start, end), ...ends[1]);
    return ends;
  }
}
