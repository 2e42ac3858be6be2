// The desk's timeline: a lane for each member, under a strip that names each press and each new section.

import { CLASH, FAINT, GOLD, INK, SANS } from "./paint.js";
import { blank, clamp, colourOf, diamond, disc, line, mix, rule, shade, stroke, write } from "./paint.js";

const PIXELS_A_SECOND = 56;
const LEAST_SECONDS = 6;
const STRIP = 18; // pixels, as are the next three
const LEAST_NAMED_LANE = 11;
const NAMES = 34; // from the left
const COLUMN = 19; // of numbers. In a crowd they take turns among several, so that each lane keeps its own
const MOST_COLUMNS = 4;

/** `pointed` is an agent whose lane is to stand out. */
export function drawTimeline(canvas, show, pointed) {
  const { pen, width, height } = blank(canvas);
  const [left, right] = [Math.min(132, 0.4 * width), width - 8];
  const seconds = Math.max((right - left) / PIXELS_A_SECOND, LEAST_SECONDS);
  const xOf = (time) => mix(right, left, clamp((show.now - time) / seconds));
  const visible = (past) => past.filter(({ time }) => time > show.now - seconds);
  for (const { time, bar } of visible(show.beats))
    rule(pen, [xOf(time), STRIP], [xOf(time), height], bar ? 0.24 : 0.08);
  pen.textBaseline = "middle";
  const lanes = lanesOf(show, height);
  for (const lane of lanes.values()) drawLane(pen, show, lane, { left, right, pointed });
  for (const choir of Object.keys(show.piece.choirs)) drawChoir(pen, show, choir, lanes, { left, right });
  for (const call of show.since(2 * seconds).flatMap((step) => step.calls)) {
    const lane = lanes.get(call.member);
    if (lane && call.end > show.now - seconds) drawCall(pen, show, call, lane, [xOf(call.time), xOf(call.end)], left);
  }
  drawMarks(pen, visible(show.marks), xOf, height);
}

/** People at the top, then each choir. */
function lanesOf(show, height) {
  const people = show.state.members.filter((member) => member.human);
  const agents = Object.keys(show.piece.choirs).flatMap((choir) => show.agentsOf(choir));
  const room = height - STRIP - 3; // the last number hangs below its lane
  const even = room / (people.length + agents.length);
  const person = even < LEAST_NAMED_LANE ? Math.min(16, room / 2 / people.length) : even;
  const agent = (room - person * people.length) / agents.length;
  let bottom = STRIP;
  return new Map(
    [...people, ...agents].map((member, index) => {
      const size = member.human ? person : agent;
      return [member.name, { member, index, size, y: (bottom += size) - size / 2 }];
    }),
  );
}

const columnsFor = ({ size }) => Math.ceil(LEAST_NAMED_LANE / size);

function drawLane(pen, show, lane, { left, right, pointed }) {
  const { member, index, size, y } = lane;
  const [due, picked, colour] = [
    show.state.expected.includes(member.name),
    member.name === pointed,
    colourOf(show, member),
  ];
  if (picked || member.muted) {
    Object.assign(pen, { fillStyle: picked ? colour : CLASH, globalAlpha: picked ? 0.2 : 0.1 });
    pen.fillRect(left, y - size / 2, right - left, Math.max(size, 1.5));
  }
  if (due) point(pen, y);
  const columns = columnsFor(lane);
  if (!member.human && (columns <= MOST_COLUMNS || picked)) {
    const x = columns === 1 ? NAMES - 8 : left - 6 - COLUMN * (index % Math.min(columns, MOST_COLUMNS));
    Object.assign(pen, { font: `${columns === 1 ? 12 : 10}px ${SANS}`, textAlign: "right" });
    write(pen, member.number, x, y, picked ? INK : colour, picked ? 1 : member.muted ? 0.35 : 0.8);
    if (columns > 1) rule(pen, [x + 2, y], [left, y], picked ? 0.8 : 0.1, colour);
  }
  const name = show.isMine(member.name) ? `you (${member.name})` : member.name;
  if (columns === 1) label(pen, name, NAMES, y, left - 6, due || picked ? INK : FAINT, member.muted ? 0.4 : 1);
}

function drawChoir(pen, show, choir, lanes, { left, right }) {
  const own = show.agentsOf(choir).map(({ name }) => lanes.get(name));
  if (!own.length) return;
  const [{ size }, columns] = [own[0], columnsFor(own[0])];
  const [first, last] = [own[0].y - size / 2, own.at(-1).y + size / 2];
  rule(pen, [0, first], [right, first], 0.16);
  const end = left - 6 - (columns > MOST_COLUMNS ? 0 : COLUMN * columns);
  if (columns > 1 && last - first >= LEAST_NAMED_LANE) {
    label(pen, choir, 12, (first + last) / 2, end, colourOf(show, { choir }), 1);
  }
}

function drawCall(pen, show, call, { y, size }, [x, end], left) {
  const [radius, colour] = [clamp(size * 0.22, 2.4, 4.5), call.clash ? CLASH : colourOf(show, call)];
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(end, y);
  stroke(pen, colour, call.human ? 0.6 : 0.28, radius);
  if (x === left) return;
  pen.beginPath();
  if (!call.clash) {
    (call.human ? diamond : disc)(pen, x, y, radius);
    return shade(pen, colour, 1);
  }
  for (const side of [radius, -radius]) {
    pen.moveTo(x - side, y - radius);
    pen.lineTo(x + side, y + radius);
  }
  stroke(pen, colour, 1, radius * 0.4);
}

/** A label ends at its mark, and gives way to a newer one. A press with no effect, or a late one, is faint. */
function drawMarks(pen, marks, xOf, height) {
  Object.assign(pen, { font: `11px ${SANS}`, textAlign: "right" });
  let free = Infinity;
  for (const { time, type, label, outcome } of marks.toReversed()) {
    const [x, colour] = [xOf(time), outcome ? FAINT : type === "section" ? GOLD : INK];
    rule(pen, [x, x > free ? STRIP : 2], [x, height], 0.5, colour);
    if (x > free) continue;
    write(pen, label, x - 5, STRIP / 2 - 1, colour);
    free = x - 10 - pen.measureText(label).width;
  }
}

/** Shortened to fit between `x` and `end`. */
function label(pen, text, x, y, end, colour, alpha) {
  Object.assign(pen, { font: `12px ${SANS}`, textAlign: "left" });
  const letters = [...text];
  while (letters.length > 2 && pen.measureText(letters.join("")).width > end - x) letters.splice(-2, 2, "…");
  write(pen, letters.join(""), x, y, colour, alpha);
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
