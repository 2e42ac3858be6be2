// Each member as a light that floats on the pond, with where it is on the screen and how brightly it burns.

import { halo, orb } from "./glow.js";
import {
  CLASH,
  INK,
  SERIF,
  TAU,
  clamp,
  colourOf,
  diamond,
  disc,
  line,
  mix,
  noise,
  shade,
  stroke,
  write,
} from "./paint.js";

const SETTLING = 0.7; // seconds in which a light comes, goes or moves
const ATTACK = 0.05; // gentle enough never to flash
const DECAY = 0.35;
const LONGEST_FLARE = 0.22; // an agent's call may ring on into the next one's turn
const SPIKES = 9;
const POOL = 0.34; // how flat the light on the water lies
const GLINTS = 6;

export class Lights extends Map {
  room = 1; // how large things may be drawn: less in a crowd
  #reach = null;

  /** Follows the members, and lets those who have left fade away. */
  update(show, pond, elapsed) {
    const { members } = show.state;
    const towards = (seconds) => 1 - Math.exp(-elapsed / seconds);
    for (const light of this.values()) light.here = false;
    for (const member of members) {
      if (!this.has(member.name)) this.set(member.name, { shown: 0, presence: 0, flare: 0, jarred: 0 });
      Object.assign(this.get(member.name), {
        member,
        here: true,
        colour: colourOf(show, member),
        mine: show.isMine(member.name),
      });
    }
    const reach = Math.max(0.6, ...members.map(({ place }) => Math.hypot(...place)));
    this.#reach = members.length ? mix(this.#reach ?? reach, reach, towards(4 * SETTLING)) : this.#reach;
    const room = clamp((10 / this.size) ** 0.38, 0.3, 1);
    this.room = mix(this.room, room, towards(SETTLING));
    for (const [name, light] of this) {
      const { member } = light;
      const call = show.latest.get(name);
      const calling = call && show.now < (call.human ? Math.max(call.end, call.time + 0.2) : call.time + LONGEST_FLARE);
      const flare = calling ? (call.clash ? 0.5 : 0.65 + 0.35 * call.strength) : 0;
      light.flare = mix(light.flare, flare, towards(flare > light.flare ? ATTACK : DECAY));
      const jarred = call?.clash && show.now < call.time + 1.5 ? 1 : 0;
      light.jarred = mix(light.jarred, jarred, towards(jarred ? 3 * ATTACK : 0.25));
      light.shown = mix(light.shown, light.here ? 1 : 0, towards(member.human && light.here ? SETTLING / 4 : SETTLING));
      light.presence = mix(light.presence, member.presence, towards(SETTLING));
      light.place = member.place.map((part) => part / this.#reach);
      [light.x, light.water, light.scale] = pond.project(...light.place);
      const bob = pond.still ? 0 : Math.sin(show.now * 0.7 + 5 * light.place[0] + 3 * light.place[1]);
      light.y = light.water - (pond.hover + 2.5 * bob * pond.unit) * light.scale;
      if (!light.here && light.shown < 0.01) this.delete(name);
    }
  }

  draw(pen, show, pond) {
    const now = pond.still ? 0 : show.now;
    const sizeOf = ({ member, scale }) => (member.human ? 13 : 11 * this.room) * pond.unit * scale;
    // Every glow lies behind every lamp.
    for (const light of this.values()) if (!light.member.muted) shine(pen, light, sizeOf(light), now);
    for (const light of this.values()) lamp(pen, light, sizeOf(light) * (1 + 0.3 * light.flare), pond.unit, now);
  }
}

/** A light's colours, each with its alpha: it turns to the colour of a clash and back. */
const tints = ({ colour, jarred, shown }) =>
  [
    [colour, shown * (1 - jarred)],
    [CLASH, shown * jarred],
  ].filter(([, alpha]) => alpha > 0.02);

function shine(pen, light, size, now) {
  const { member, x, y, water, flare, presence } = light;
  const burning = 0.2 + 0.22 * presence + 0.6 * flare;
  const glare = member.human ? 0.5 : 1.1;
  for (const [colour, alpha] of tints(light)) {
    halo(pen, colour, alpha * glare * 0.75 * flare, x, y, 15 * size);
    halo(pen, colour, alpha * glare * (0.2 + 0.32 * presence + 0.45 * flare), x, y, 7.5 * size);
    halo(pen, colour, alpha * burning * 0.5, x, water, 7.5 * size, POOL);
    glimmer(pen, light, colour, alpha * burning, size, now);
  }
}

function lamp(pen, light, radius, unit, now) {
  const { member, x, y, shown, flare, jarred, presence } = light;
  const burning = 0.55 + 0.4 * presence + 0.5 * flare;
  for (const [colour, alpha] of tints(light)) {
    if (colour !== CLASH && !member.human && !member.muted) {
      orb(pen, colour, alpha * burning, x, y, radius);
      continue;
    }
    pen.beginPath();
    if (colour === CLASH) burr(pen, x, y, radius, now * 0.4 + x);
    else (member.human ? diamond : disc)(pen, x, y, radius);
    if (member.muted) stroke(pen, colour, alpha * 0.5, unit);
    else shade(pen, colour, alpha * burning);
  }
  if (member.human) label(pen, light, radius, unit);
  else orb(pen, "#ffffff", shown * flare * (1.4 - 1.1 * jarred), x, y, radius * (1 - 0.4 * jarred));
}

/** The light's broken reflection. */
function glimmer(pen, { x, water }, colour, alpha, size, now) {
  pen.fillStyle = colour;
  for (let row = 0; row < GLINTS; row++) {
    const half = size * (1.25 - 0.14 * row + 0.3 * Math.sin(now * 1.1 + row * 2.4 + x));
    const sway = size * 0.25 * Math.sin(now * 0.9 + row * 1.7 + water);
    pen.globalAlpha = clamp(alpha * 0.65 * (1 - row / (GLINTS + 0.5)));
    pen.fillRect(x + sway - half, water + size * (0.42 + 0.72 * row), 2 * half, size * 0.17);
  }
}

/** A member that has clashed is spiky. */
function burr(pen, x, y, radius, turn) {
  const corners = Array.from({ length: 2 * SPIKES }, (_, corner) => {
    const [angle, out] = [
      turn + (TAU * corner) / (2 * SPIKES),
      radius * (corner % 2 ? 0.68 : 1.45 + 0.3 * noise(corner + 1)),
    ];
    return [x + out * Math.cos(angle), y + out * Math.sin(angle)];
  });
  line(pen, corners);
  pen.closePath();
}

/** This browser's own diamond has a ring around it. */
function label(pen, { member, x, y, shown, mine }, radius, unit) {
  const outer = (mine ? 2.1 : 1.5) * radius;
  if (mine) {
    pen.beginPath();
    disc(pen, x, y, outer);
    stroke(pen, INK, shown * 0.75, 1.8 * unit);
  }
  Object.assign(pen, { font: `italic ${Math.max(22 * unit, mine ? 16 : 13)}px ${SERIF}`, textAlign: "center" });
  const name = mine ? "you" : member.name.replace(/^human-\d+$/, "visitor");
  write(pen, name, x, y - outer - 12 * unit, INK, shown * (mine ? 1 : 0.75));
}
