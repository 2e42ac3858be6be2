// The desk's timeline and learning curve.

import {
  CLASH,
  FAINT,
  INK,
  SANS,
  blank,
  clamp,
  colourOf,
  diamond,
  disc,
  line,
  mix,
  shade,
  stroke,
  write,
} from "./paint.js";

const PIXELS_A_SECOND = 56;
const LEAST_SECONDS = 6;
const LEAST_NAMED_LANE = 11; // pixels
const NAMES = 34; // pixels from the left
const CURVE = "#7fe3d6";

/** A lane for each member: people at the top, then each choir from high to low. */
export function drawTimeline(canvas, show) {
  const { pen, width, height } = blank(canvas);
  const people = show.state.members.filter((member) => member.human);
  const members = [
    ...people,
    ...Object.keys(show.piece.choirs).flatMap((choir) =>
      show.state.members.filter((member) => member.choir === choir).reverse(),
    ),
  ];
  const thin = height / members.length < LEAST_NAMED_LANE;
  const personLane = thin ? Math.min(16, height / 2 / people.length) : height / members.length;
  const agentLane = (height - personLane * people.length) / (members.length - people.length);
  const [left, right] = [Math.min(132, 0.34 * width), width - 8];
  const seconds = Math.max((right - left) / PIXELS_A_SECOND, LEAST_SECONDS);
  const xOf = (time) => mix(right, left, clamp((show.now - time) / seconds));
  for (const { time, bar } of show.beats.filter((beat) => beat.time > show.now - seconds)) {
    rule(pen, [xOf(time), 0], [xOf(time), height], bar ? 0.24 : 0.08);
  }
  Object.assign(pen, { font: `12px ${SANS}`, textBaseline: "middle" });
  const lanes = new Map();
  let top = 0;
  for (const member of members) {
    const lane = member.human ? personLane : agentLane;
    const y = top + lane / 2;
    lanes.set(member.name, { y, radius: clamp(lane * 0.22, 2.4, 4.5) });
    const due = show.state.expected.includes(member.name);
    if (due) point(pen, y);
    if (lane >= LEAST_NAMED_LANE) name(pen, member, y, left, due ? INK : FAINT, member.muted ? 0.4 : 1);
    top += lane;
  }
  for (const choir of Object.keys(show.piece.choirs)) {
    const heights = members.filter((member) => member.choir === choir).map((member) => lanes.get(member.name).y);
    if (!heights.length) continue;
    const [first, last] = [heights[0] - agentLane / 2, heights.at(-1) + agentLane / 2];
    if (first > 1) rule(pen, [0, first], [right, first], 0.16);
    if (thin && last - first >= LEAST_NAMED_LANE) {
      name(pen, { name: choir }, (first + last) / 2, left, colourOf(show, { choir }), 1);
    }
  }
  for (const call of show.steps.flatMap((step) => (step.time > show.now - 2 * seconds ? step.calls : []))) {
    if (!lanes.has(call.member) || call.end < show.now - seconds) continue;
    const [{ y, radius }, x, colour] = [
      lanes.get(call.member),
      xOf(call.time),
      call.clash ? CLASH : colourOf(show, call),
    ];
    pen.beginPath();
    line(pen, [
      [x, y],
      [xOf(call.end), y],
    ]);
    stroke(pen, colour, call.human ? 0.6 : 0.28, radius);
    if (x === left) continue;
    pen.beginPath();
    if (call.clash) {
      for (const side of [radius, -radius])
        line(pen, [
          [x - side, y - radius],
          [x + side, y + radius],
        ]);
      stroke(pen, colour, 1, radius * 0.4);
    } else {
      (call.human ? diamond : disc)(pen, x, y, radius);
      shade(pen, colour, 1);
    }
  }
}

function rule(pen, from, to, alpha) {
  pen.beginPath();
  line(pen, [from, to]);
  stroke(pen, FAINT, alpha, 1);
}

/** An agent's number, as on its mute button, has a column of its own. */
function name(pen, { number, name, human }, y, width, colour, alpha) {
  const [letters, room] = [[...name], width - NAMES - 6];
  while (letters.length > 2 && pen.measureText(letters.join("")).width > room) letters.splice(-2, 2, "…");
  pen.textAlign = "right";
  if (number && !human) write(pen, number, NAMES - 8, y, colour, 0.7 * alpha);
  pen.textAlign = "left";
  write(pen, letters.join(""), NAMES, y, colour, alpha);
}

/** Marks whose turn is expected. */
function point(pen, y) {
  pen.beginPath();
  line(pen, [
    [1, y - 4],
    [8, y],
    [1, y + 4],
  ]);
  shade(pen, INK, 1);
}

export function drawCurve(canvas, show) {
  const { pen, width, height } = blank(canvas);
  const [left, right, top, bottom] = [38, width - 6, 8, height - 20];
  const now = show.state.time;
  const minutes = clamp(Math.ceil((now - (show.curve[0]?.[0] ?? now)) / 60), 2, 10);
  Object.assign(pen, { font: `11px ${SANS}`, textBaseline: "middle" });
  for (const share of [0, 0.5, 1]) {
    const y = mix(bottom, top, share);
    rule(pen, [left, y], [right, y], 0.16);
    write(pen, `${share * 100}%`, 0, y, FAINT);
  }
  write(pen, `${minutes} minutes ago`, left, height - 6, FAINT);
  pen.textAlign = "right";
  write(pen, "now", right, height - 6, FAINT);
  const points = [...show.curve, [now, show.state.order]]
    .filter(([time]) => now - time <= 60 * minutes)
    .map(([time, order]) => [mix(right, left, (now - time) / 60 / minutes), mix(bottom, top, order)]);
  pen.beginPath();
  line(pen, points);
  stroke(pen, CURVE, 1, 2);
  pen.lineTo(right, bottom);
  pen.lineTo(points[0][0], bottom);
  shade(pen, CURVE, 0.1);
}
