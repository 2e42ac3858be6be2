// A visitor's tune, as a small diamond. It flies from whoever taught it to the agent who sings it, and circles there.

import { halo } from "./glow.js";
import { PERSON, TAU, clamp, diamond, line, shade, stroke } from "./paint.js";

export const CARRIED = 12; // seconds for which an agent is seen to carry it
const FLIGHT = 0.9; // seconds
const WAKE = 2.4; // seconds for which its path stays lit
const ORBIT = 3.5; // seconds a turn
const MOST = 16;

export function drawTunes(pen, show, pond, lights) {
  const carriers = new Map(); // for each agent, the first call of its latest run of the tune, and the last
  for (const call of show.borrowed) {
    if (call.time < show.now - 2 * CARRIED) continue;
    const run = carriers.get(call.member);
    const goesOn = run && run.last.via === call.via && call.time < run.first.time + CARRIED / 2;
    carriers.set(call.member, { first: goesOn ? run.first : call, last: call });
  }
  for (const { first, last } of [...carriers.values()].slice(-MOST)) {
    const [to, from] = [lights.get(last.member), lights.get(first.via)];
    if (!to) continue;
    const [age, size] = [show.now - first.time, 4.6 * pond.unit * Math.max(lights.room, 0.7)];
    const alpha = to.shown * clamp(age / 0.2) * clamp((CARRIED - show.now + last.time) / 4);
    const angle = (pond.still ? 0 : (TAU * show.now) / ORBIT) + 7 * to.place[0];
    const radius = 30 * pond.unit * lights.room * to.scale;
    const perch = { x: to.x + radius * Math.cos(angle), y: to.y + 0.45 * radius * Math.sin(angle) };
    const flies = from && from !== to && !pond.still;
    const head = flies ? 1 - (1 - clamp(age / FLIGHT)) ** 2 : 1;
    const place = flies ? pond.arc(from, perch, head, head)[0] : [perch.x, perch.y];
    if (flies && age < WAKE) wake(pen, pond, from, perch, head, alpha * (1 - age / WAKE));
    halo(pen, PERSON, 0.5 * alpha, ...place, 6 * size);
    pen.beginPath();
    diamond(pen, ...place, size);
    shade(pen, PERSON, alpha);
  }
}

/** A dotted line, so that it is not taken for a thread. */
function wake(pen, pond, from, to, head, alpha) {
  const [start, bend, end] = pond.arc(from, to, 0, head);
  pen.beginPath();
  line(pen, [start]);
  pen.quadraticCurveTo(...bend, ...end);
  pen.setLineDash([0.1, 9 * pond.unit]);
  stroke(pen, PERSON, alpha, 3 * pond.unit);
  pen.setLineDash([]);
}
